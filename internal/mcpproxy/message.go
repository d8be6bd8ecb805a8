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

// readLine returns the next line with its ending. Of one that is over limit it returns the outline, and errTooLong.
func readLine(in *bufio.Reader, limit int) (line []byte, err error) {
	var top outline
	for size := 0; ; {
		part, err := in.ReadSlice('\n')
		size, line = size+len(part), append(line, part...)
		if size > limit {
			top.add(line)
			line = line[:0]
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case size > limit:
			return top.text, errTooLong
		case size > 0: // the last line may have no ending
			return line, nil
		default:
			return nil, err
		}
	}
}

// An outline is a message with its inner objects and lists emptied. It has the
// id wherever that stands, and the TypeScript SDK writes it last.
type outline struct {
	text            []byte
	depth           int
	quoted, escaped bool
}

const maxOutline = 64 << 10

func (o *outline) add(part []byte) {
	for _, c := range part {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.quoted:
			o.quoted, o.escaped = c != '"', c == '\\'
		case c == '"':
			o.quoted = true
		case c == '{' || c == '[':
			o.depth++
		case c == '}' || c == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < maxOutline {
			o.text = append(o.text, c)
		}
	}
}

// checkLine refuses a client's line that a server might read as another message than Gate does.
func checkLine(line string) (code int, _ error) {
	switch {
	case !json.Valid([]byte(line)) || !utf8.ValidString(line):
		return parseError, errors.New("the message is not valid JSON")
	case strings.Contains(strings.TrimRight(line, "\r\n"), "\r"):
		return invalidRequest, errors.New("the message has a line break inside it")
	}
	message := gjson.Parse(line)
	if !message.IsArray() {
		return invalidRequest, checkMessage(message)
	}
	for _, part := range message.ForEach {
		if err := checkMessage(part); err != nil || isToolCall(part) {
			return invalidRequest, cmp.Or(err, errors.New("a tool call must not be part of a batch"))
		}
	}
	return 0, nil
}

func checkMessage(message gjson.Result) error {
	switch method := message.Get("method"); {
	case !message.IsObject():
		return errors.New("the message is not a JSON object")
	case method.Type != gjson.String && method.Type != gjson.Null: // JavaScript would take a list of one text for that text
		return errors.New("the method is not text")
	case isToolCall(message):
		if arguments := message.Get("params.arguments"); arguments.Type != gjson.Null && !arguments.IsObject() { // a server may still find an object in a text
			return errors.New("a tool's arguments must be a JSON object")
		}
		return cmp.Or(checkKeys(message, "id", "method", "params"), checkKeys(message.Get("params"), "name", "arguments"))
	}
	return checkKeys(message, "id", "method", "params")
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

// outcomeOf returns the key under which a response has its outcome, or "" for any other message.
func outcomeOf(message gjson.Result) string {
	for _, key := range []string{"result", "error"} {
		if message.Get(key).Exists() && !message.Get("method").Exists() {
			return key
		}
	}
	return ""
}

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

// withNote adds a note for the agent to the content of a result, or to the message of an error.
func withNote(outcome gjson.Result, note string) json.RawMessage {
	var fields map[string]json.RawMessage
	var content []json.RawMessage
	switch message := outcome.Get("message"); {
	case note == "" || json.Unmarshal([]byte(outcome.Raw), &fields) != nil:
		return raw(outcome, "{}")
	case json.Unmarshal(fields["content"], &content) == nil:
		fields["content"] = encode(append(content, textPart(note)))
	case message.Type == gjson.String:
		fields["message"] = encode(message.Str + "\n\n" + note)
	}
	return encode(fields)
}
