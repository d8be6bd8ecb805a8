package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"agentgate/internal/sys/plaintext"
)

// callTool calls one MCP tool as Pushary's own hook does, with no handshake.
func (s server) callTool(ctx context.Context, name string, arguments, result any, retries int) error {
	body := encode(map[string]any{
		"jsonrpc": "2.0", "id": 1, "method": "tools/call",
		"params": map[string]any{"name": name, "arguments": arguments},
	})
	reply, err := s.fetch(ctx, request{method: http.MethodPost, path: "/api/mcp/mcp", body: body, retries: retries})
	if err != nil {
		return err
	}
	if err := decodeResult(reply, result); err != nil {
		return fmt.Errorf("%s, to %s: %w", s.host, name, err)
	}
	return nil
}

var errGarbled = errors.New("the reply is not in Pushary's protocol")

// decodeResult unwraps a tool's result, which is JSON inside a JSON string.
func decodeResult(reply []byte, result any) error {
	var envelope struct {
		Error  *struct{ Message string }
		Result struct {
			IsError bool
			Content []struct{ Text string }
		}
	}
	err := json.Unmarshal(reply, &envelope)
	content := envelope.Result.Content
	switch {
	case err == nil && envelope.Error != nil:
		return fmt.Errorf("refused: %q", envelope.Error.Message)
	case err != nil || len(content) == 0:
		return errGarbled
	case envelope.Result.IsError:
		return fmt.Errorf("refused: %q", content[0].Text)
	case json.Unmarshal([]byte(content[0].Text), result) != nil:
		return errGarbled
	}
	return nil
}

// lastEvent returns the data of the last event in a stream that is a JSON-RPC reply.
func lastEvent(stream []byte) (last []byte) {
	stream = bytes.ReplaceAll([]byte(plaintext.Decode(stream)), []byte("\r\n"), []byte("\n"))
	for event := range bytes.SplitSeq(stream, []byte("\n\n")) {
		var data []byte
		for line := range bytes.Lines(event) {
			if rest, ok := bytes.CutPrefix(line, []byte("data:")); ok {
				data = append(data, rest...)
			}
		}
		var message struct{ Method string } // a notification has one, and a reply does not
		if json.Unmarshal(data, &message) == nil && message.Method == "" {
			last = data
		}
	}
	return last
}

// encode spells plain data as JSON. Escaping HTML would make a command up to
// six times as long, and servers count bytes.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // maps of strings and numbers cannot fail
	return out.Bytes()
}
