package mcpproxy

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// maxMessage is the longest line that either side may send. The hook takes no more.
const maxMessage = 30 << 20

// The error codes of JSON-RPC.
const (
	parseError     = -32700
	invalidRequest = -32600
	internalError  = -32603
)

var errTooLong = errors.New("the message is over 30 MiB")

// readLine returns the next line with its ending. Of one that is too long it returns the start, and errTooLong.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for size := 0; ; {
		part, err := in.ReadSlice('\n')
		if size += len(part); size <= maxMessage {
			line = append(line, part...)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > maxMessage:
			return line, errTooLong
		case size > 0: // the last line may have no ending
			return line, nil
		default:
			return nil, err
		}
	}
}

// checkRequest refuses a line that a server might read as another message than Gate does.
func checkRequest(line string) (code int, _ error) {
	message := gjson.Parse(line)
	switch {
	case !json.Valid([]byte(line)) || !utf8.ValidString(line):
		return parseError, errors.New("the message is not valid JSON")
	case strings.Contains(strings.TrimRight(line, "\r\n"), "\r"):
		return invalidRequest, errors.New("the message has a line break inside it")
	case message.IsArray():
		for _, part := range message.Array() {
			if _, err := checkRequest(part.Raw); err != nil || isToolCall(part) {
				return invalidRequest, cmp.Or(err, errors.New("a tool call must not be part of a batch"))
			}
		}
		return 0, nil
	case !message.IsObject():
		return invalidRequest, errors.New("the message is not a JSON object")
	case isToolCall(message):
		return invalidRequest, cmp.Or(checkKeys(message, "id", "method", "params"), checkKeys(message.Get("params"), "name", "arguments"))
	}
	return invalidRequest, checkKeys(message, "id", "method", "params")
}

// checkKeys fails if one of the keys is there twice or in other letters, as some parsers accept it.
func checkKeys(object gjson.Result, keys ...string) error {
	seen := map[string]bool{}
	for key := range object.ForEach {
		i := slices.IndexFunc(keys, func(known string) bool { return strings.EqualFold(known, key.Str) })
		if i >= 0 && (seen[keys[i]] || key.Str != keys[i]) {
			return fmt.Errorf("the message must have %q once, in lower case", keys[i])
		}
		seen[key.Str] = true
	}
	return nil
}

func isToolCall(message gjson.Result) bool { return message.Get("method").Str == "tools/call" }

// idOf gives a request's id in one spelling, or "" for a notification.
func idOf(id gjson.Result) string {
	switch id.Type {
	case gjson.String:
		return strconv.Quote(id.Str)
	case gjson.Number:
		return id.String()
	}
	return ""
}

func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // plain values, and raw JSON that has been checked
	return out.Bytes()
}

func raw(value gjson.Result, otherwise string) json.RawMessage {
	if !json.Valid([]byte(value.Raw)) {
		return json.RawMessage(otherwise)
	}
	return json.RawMessage(value.Raw)
}

func failure(id gjson.Result, code int, err error) []byte {
	return encode(map[string]any{"jsonrpc": "2.0", "id": raw(id, "null"), "error": map[string]any{"code": code, "message": "Gate: " + err.Error()}})
}

// refusal is a tool's result and not an error of the protocol, so that the model reads the reason.
func refusal(id gjson.Result, reason string) []byte {
	result := map[string]any{"resultType": "complete", "isError": true, "content": []any{textPart(reason)}}
	return encode(map[string]any{"jsonrpc": "2.0", "id": raw(id, "null"), "result": result})
}

func textPart(text string) json.RawMessage {
	return encode(map[string]any{"type": "text", "text": text})
}

// withResult returns a response with another result, to whose content a note for the agent is added.
func withResult(response, result gjson.Result, note string) []byte {
	var fields map[string]json.RawMessage
	var content []json.RawMessage
	if note != "" && json.Unmarshal([]byte(result.Raw), &fields) == nil && json.Unmarshal(fields["content"], &content) == nil {
		fields["content"] = encode(append(content, textPart(note)))
		result = gjson.ParseBytes(encode(fields))
	}
	return encode(map[string]any{"jsonrpc": "2.0", "id": raw(response.Get("id"), "null"), "result": raw(result, "{}")})
}
