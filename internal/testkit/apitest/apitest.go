// Package apitest calls a running server as a machine or a person would, for tests.
package apitest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
)

// Object is a JSON object.
type Object = map[string]any

// A Client shows one set of headers to one server.
type Client struct {
	URL    string
	Header http.Header
	HTTP   *http.Client // nil for the default
}

// A Reply is a response whose body has been read.
type Reply struct {
	Status int
	Header http.Header
	Body   Object // nil unless it was JSON
}

// With returns a client that sends one more header.
func (c Client) With(name, value string) Client {
	if c.Header = c.Header.Clone(); c.Header == nil {
		c.Header = http.Header{}
	}
	c.Header.Set(name, value)
	return c
}

// Machine returns a client that shows a key.
func (c Client) Machine(key string) Client { return c.With("Authorization", "Bearer "+key) }

// SignIn spends a token, and returns a client that shows the cookie.
func (c Client) SignIn(t testing.TB, token, name string) Client {
	t.Helper()
	reply, err := c.Try("POST", "/api/v1/session", Object{"token": token, "name": name})
	if err != nil {
		t.Fatal(err)
	}
	cookie, err := http.ParseSetCookie(reply.Header.Get("Set-Cookie"))
	if err != nil {
		t.Fatalf("signing in: %d %v", reply.Status, reply.Body)
	}
	return c.With("Cookie", cookie.Name+"="+cookie.Value)
}

// Try sends a request. A string is sent as it is, and any other body as JSON.
func (c Client) Try(method, path string, body any) (Reply, error) {
	var data []byte
	if text, ok := body.(string); ok {
		data = []byte(text)
	} else if body != nil {
		data, _ = json.Marshal(body) // plain data
	}
	req, err := http.NewRequest(method, c.URL+path, bytes.NewReader(data))
	if err != nil {
		return Reply{}, err
	}
	req.Header = c.With("Content-Type", "application/json").With("Accept", "application/json, text/event-stream").Header
	req.Host = cmp.Or(c.Header.Get("Host"), req.Host)
	resp, err := cmp.Or(c.HTTP, http.DefaultClient).Do(req)
	if err != nil {
		return Reply{}, err
	}
	defer resp.Body.Close()
	reply := Reply{Status: resp.StatusCode, Header: resp.Header}
	if resp.Header.Get("Content-Type") == "application/json" {
		err = json.NewDecoder(resp.Body).Decode(&reply.Body)
	}
	return reply, err
}

// Want sends a request, and fails the test unless the reply has that status.
func (c Client) Want(t testing.TB, status int, method, path string, body any) Object {
	t.Helper()
	reply, err := c.Try(method, path, body)
	if err != nil || reply.Status != status {
		t.Fatalf("%s %s: got %d %v, error %v; want %d", method, path, reply.Status, reply.Body, err, status)
	}
	return reply.Body
}

// Must is Want for success.
func (c Client) Must(t testing.TB, method, path string, body any) Object {
	t.Helper()
	return c.Want(t, http.StatusOK, method, path, body)
}

// TryTool calls a tool as Pushary's script does, with no handshake.
func (c Client) TryTool(name string, arguments any) (result Object, err error) {
	reply, err := c.Try("POST", "/api/mcp/mcp", Object{
		"jsonrpc": "2.0", "id": 1766688000000, "method": "tools/call", "params": Object{"name": name, "arguments": arguments},
	})
	if err != nil {
		return nil, err
	}
	outer, ok := reply.Body["result"].(Object)
	if !ok {
		return nil, fmt.Errorf("%s: %d %v", name, reply.Status, reply.Body)
	}
	err = json.Unmarshal([]byte(outer["content"].([]any)[0].(Object)["text"].(string)), &result)
	return result, err
}

// Tool is TryTool for a call that must succeed.
func (c Client) Tool(t testing.TB, name string, arguments any) Object {
	t.Helper()
	result, err := c.TryTool(name, arguments)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Ask asks about a command without waiting, and returns the question's id.
func (c Client) Ask(t testing.TB, session, command string) string {
	t.Helper()
	return c.Tool(t, "ask_user", Question(session, command))["correlationId"].(string)
}

// Question returns the arguments of ask_user as Pushary's script sends them.
func Question(session, command string) Object {
	return Object{
		"question": "Allow this command?\n\n" + command, "type": "confirm", "context": "VS Code agent wants to run this in app",
		"agentName": "VS Code - app", "sessionId": session, "machineId": "0a1b2c3d", "toolName": "Bash", "actionBody": command, "wait": false,
	}
}

// AnswerPath returns the route that answers a question.
func AnswerPath(id string) string { return "/api/v1/questions/" + id + "/answer" }

// Has fails the test unless got has each field of want, compared as JSON.
func Has(t testing.TB, got any, want Object) {
	t.Helper()
	for name, value := range want {
		a, _ := json.Marshal(got.(Object)[name])
		b, _ := json.Marshal(value)
		if !bytes.Equal(a, b) {
			t.Fatalf("%s is %s, want %s, in %v", name, a, b, got)
		}
	}
}
