package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentgate/internal/server/store"
)

// A tool is one of the calls that a machine can make.
type tool struct {
	call     func(ctx context.Context, m store.Machine, arguments json.RawMessage) (object, error)
	register func(*mcp.Server, string)
}

type machineKey struct{}

// newTool offers one function both ways: through the MCP SDK, and directly.
func newTool[Args any](s *Server, description string, run func(context.Context, store.Machine, Args) (object, error)) tool {
	return tool{
		call: func(ctx context.Context, m store.Machine, arguments json.RawMessage) (object, error) {
			var args Args
			if err := describeJSON(json.Unmarshal(arguments, &args)); err != nil {
				return nil, err
			}
			return run(ctx, m, args)
		},
		register: func(server *mcp.Server, name string) {
			mcp.AddTool(server, &mcp.Tool{Name: name, Description: description, InputSchema: openSchema[Args]()},
				func(ctx context.Context, _ *mcp.CallToolRequest, args Args) (*mcp.CallToolResult, object, error) {
					result, err := run(ctx, ctx.Value(machineKey{}).(store.Machine), args)
					if err != nil && ctx.Err() == nil {
						err = s.explain(err, name)
					}
					return nil, result, err
				})
		},
	}
}

// openSchema lets arguments that only Pushary's own server knows pass unread.
func openSchema[Args any]() *jsonschema.Schema {
	schema, err := jsonschema.For[Args](nil)
	if err != nil {
		panic(err) // the types are this package's own
	}
	schema.AdditionalProperties = nil
	return schema
}

func (s *Server) tools() map[string]tool {
	return map[string]tool{
		"ask_user":          newTool(s, "Ask the person a question on their phone, and by default wait for the answer.", s.askUser),
		"wait_for_answer":   newTool(s, "Wait for the answer to a question that ask_user left pending.", s.waitForAnswer),
		"cancel_question":   newTool(s, "Withdraw a question that no longer needs an answer.", s.cancelQuestion),
		"send_notification": newTool(s, "Tell the person something on their phone, such as that a task is done.", s.sendNotification),
	}
}

// mcp serves two kinds of client on one URL. An MCP client shakes hands, and
// then names its protocol version in a header. A hook sends a bare tools/call,
// and is answered without the cost of a session: thousands may be waiting.
func (s *Server) mcp() machineRoute {
	tools := s.tools()
	server := mcp.NewServer(&mcp.Implementation{Name: "gate", Version: "1"}, nil)
	for name, t := range tools {
		t.register(server, name)
	}
	sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, PropagateRequestCancellation: true,
		// It would refuse a proxy on loopback, and a rebound page has no key.
		DisableLocalhostProtection: true,
	})
	return func(w http.ResponseWriter, r *http.Request, m store.Machine) error {
		body, err := readBody(w, r)
		if err != nil {
			return err
		}
		var call bareCall
		if r.Method == http.MethodPost && r.Header.Get("Mcp-Protocol-Version") == "" &&
			json.Unmarshal(body, &call) == nil && call.Method == "tools/call" && call.ID != nil {
			return reply(w, s.callTool(r.Context(), tools, m, call))
		}
		r = r.WithContext(context.WithValue(r.Context(), machineKey{}, m))
		r.Body = io.NopCloser(bytes.NewReader(body))
		sdk.ServeHTTP(w, r)
		return nil
	}
}

type bareCall struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"params"`
}

// callTool reports a failure as a JSON-RPC error, because hooks do not read isError.
func (s *Server) callTool(ctx context.Context, tools map[string]tool, m store.Machine, call bareCall) object {
	var result object
	var err error
	if t, ok := tools[call.Params.Name]; ok {
		result, err = t.call(ctx, m, call.Params.Arguments)
	} else {
		err = badRequest("there is no tool named %.60q", call.Params.Name)
	}
	if err == nil {
		text, _ := json.Marshal(result) // plain data
		return object{"jsonrpc": "2.0", "id": call.ID, "result": object{"content": []object{{"type": "text", "text": string(text)}}}}
	}
	if ctx.Err() != nil {
		return nil // nobody is listening
	}
	refused, code := s.explain(err, "tools/call"), jsonrpc.CodeInvalidParams
	if refused.status == http.StatusInternalServerError {
		code = jsonrpc.CodeInternalError
	}
	return object{"jsonrpc": "2.0", "id": call.ID, "error": object{"code": code, "message": refused.reason}}
}
