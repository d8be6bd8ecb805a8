// Package scripted lets a test stand in for the model of a real agent host. It speaks
// each host's protocol, and knows how to start the hosts that run in a terminal.
package scripted

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A Call is the model's use of a tool. The zero Call says "done", and so ends the agent's turn.
type Call struct {
	Namespace string // for Codex, the MCP server
	Tool      string
	Input     map[string]any
}

// Serves reports whether a request asks the model for its next turn, in a protocol that Answer speaks.
func Serves(r *http.Request) bool { return protocol(r) != nil }

// Answer streams a call in the protocol of a request that Serves accepts.
func Answer(w http.ResponseWriter, r *http.Request, c Call) {
	input := []byte("{}")
	if c.Input != nil {
		input, _ = json.Marshal(c.Input) // tests give only text and numbers
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range protocol(r)(strconv.FormatInt(time.Now().UnixNano(), 36), c, string(input)) {
		if name := gjson.Get(event, "type").Str; name != "" {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", event)
	}
}

// News returns, as JSON, what a request tells the model that has happened since it last spoke.
func News(body []byte) string {
	var news []string
	for _, list := range gjson.GetManyBytes(body, "messages", "input", "contents") {
		for _, item := range list.Array() {
			news = append(news, item.Raw)
			if role := item.Get("role").Str; role == "assistant" || role == "model" || item.Get("type").Str == "function_call" {
				news = nil
			}
		}
	}
	return strings.Join(news, "\n")
}

func protocol(r *http.Request) func(id string, c Call, input string) (events []string) {
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/responses"):
		return responses
	case strings.HasSuffix(path, "/chat/completions"):
		return completions
	case strings.HasSuffix(path, "/messages"):
		return messages
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return generateContent
	}
	return nil
}

func responses(id string, c Call, input string) []string {
	item := `{"type":"message","role":"assistant","id":"m","content":[{"type":"output_text","text":"done"}]}`
	if c.Tool != "" {
		item = fmt.Sprintf(`{"type":"function_call","call_id":%q,"name":%q,"arguments":%q}`, id, c.Tool, input)
	}
	if c.Namespace != "" {
		item = fmt.Sprintf(`{"namespace":%q,%s`, c.Namespace, item[1:])
	}
	return []string{
		`{"type":"response.created","response":{"id":"` + id + `"}}`,
		`{"type":"response.output_item.done","item":` + item + `}`,
		`{"type":"response.completed","response":{"id":"` + id + `","usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}}}`,
	}
}

func completions(id string, c Call, input string) []string {
	delta, finish := `"content":"done"`, "stop"
	if c.Tool != "" {
		delta = fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%q}}]`, id, c.Tool, input)
		finish = "tool_calls"
	}
	const chunk = `{"id":%q,"object":"chat.completion.chunk","created":1,"model":"gpt-4.1","choices":[{"index":0,"delta":{%s},"finish_reason":%s}]%s}`
	return []string{
		fmt.Sprintf(chunk, id, `"role":"assistant",`+delta, "null", ""),
		fmt.Sprintf(chunk, id, "", strconv.Quote(finish), `,"usage":{"prompt_tokens":1,"completion_tokens":1,"total_tokens":2}`),
		"[DONE]",
	}
}

func messages(id string, c Call, input string) []string {
	block, delta, stop := `{"type":"text","text":""}`, `{"type":"text_delta","text":"done"}`, "end_turn"
	if c.Tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, id, c.Tool)
		delta, stop = fmt.Sprintf(`{"type":"input_json_delta","partial_json":%q}`, input), "tool_use"
	}
	const usage = `"usage":{"input_tokens":1,"output_tokens":1}`
	return []string{
		`{"type":"message_start","message":{"id":"msg_` + id + `","type":"message","role":"assistant","model":"mock","content":[],` + usage + `}}`,
		`{"type":"content_block_start","index":0,"content_block":` + block + `}`,
		`{"type":"content_block_delta","index":0,"delta":` + delta + `}`,
		`{"type":"content_block_stop","index":0}`,
		`{"type":"message_delta","delta":{"stop_reason":"` + stop + `"},` + usage + `}`,
		`{"type":"message_stop"}`,
	}
}

func generateContent(_ string, c Call, input string) []string {
	part := `{"text":"done"}`
	if c.Tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, c.Tool, input)
	}
	return []string{`{"candidates":[{"content":{"role":"model","parts":[` + part + `]},"finishReason":"STOP"}]}`}
}
