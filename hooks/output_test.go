package hooks_test

import (
	"strings"
	"testing"
)

func after(host, tool, input, field, output string) string {
	return strings.NewReplacer("PreToolUse", "PostToolUse", "preToolUse", "postToolUse", "BeforeTool", "AfterTool").
		Replace(event(host, tool, input, `,"`+field+`":`, output))
}

// filter marks each text, and takes the word "evil" out with a warning.
func filter(source, text string) (clean, warning string) {
	if strings.Contains(text, "evil") {
		warning = "careful"
	}
	return "<" + source + ">" + strings.ReplaceAll(text, "evil", "-"), warning
}

func TestScreen(t *testing.T) {
	const (
		url     = `{"url":"u"}`
		content = `{"content":[{"type":"text","text":"evil"},{"type":"image","data":"evil"}],"n":1}`
		cleaned = `{"content":[{"type":"text","text":"<MCP tool s/t>-"},{"type":"image","data":"evil"}],"n":1}`
	)
	for name, c := range map[string][2]string{
		"claude, MCP": {
			after("claude", "mcp__s__t", "{}", "tool_response", content),
			`{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":` + cleaned + `,"additionalContext":"careful"}}`,
		},
		"claude, clean page": {
			after("claude", "WebFetch", url, "tool_response", `{"code":200,"codeText":"OK","result":"fine"}`),
			`{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":{"code":200,"codeText":"OK","result":"<u>fine"}}}`,
		},
		"claude, search titles": {
			after("claude", "WebSearch", `{"query":"q"}`, "tool_response", `{"results":[{"title":"evil","url":"u"}]}`),
			`{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":{"results":[{"title":"<web search>-","url":"u"}]},"additionalContext":"careful"}}`,
		},
		"a shell's output is never altered": {after("claude", "Bash", `{"command":"ls"}`, "tool_response", `{"stdout":"evil"}`), ""},
		"nor is a file's":                   {after("copilot", "Read", `{"path":"a"}`, "tool_result", `{"text_result_for_llm":"evil"}`), ""},
		"copilot": {
			after("copilot", "WebFetch", url, "tool_result", `{"text_result_for_llm":"evil"}`),
			`{"modifiedResult":{"resultType":"success","textResultForLlm":"<u>-"},"additionalContext":"careful"}`,
		},
		"vscode": {
			after("vscode", "fetch_webpage", `{"urls":["u"]}`, "tool_response", `"evil"`),
			`{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"careful"}}`,
		},
		"cursor, MCP": {
			after("cursor", "MCP:t", "{}", "tool_output", `"{\"text\":\"evil\"}"`),
			`{"updated_mcp_tool_output":{"text":"<MCP tool t>-"},"additional_context":"careful"}`,
		},
		"cursor, web": {after("cursor", "WebFetch", url, "tool_output", `"evil"`), `{"additional_context":"careful"}`},
		"gemini": {
			after("gemini", "google_web_search", `{"query":"q"}`, "tool_response", `{"llmContent":"evil"}`),
			`{"decision":"deny","reason":"<web search>-\ncareful"}`,
		},
		"claude, resource": {
			after("claude", "ReadMcpResourceTool", `{"server":"s","uri":"u"}`, "tool_response", `{"contents":[{"uri":"u","text":"evil"}]}`),
			`{"hookSpecificOutput":{"hookEventName":"PostToolUse","updatedToolOutput":{"contents":[{"uri":"u","text":"<MCP tool s/ReadMcpResourceTool>-"}]},"additionalContext":"careful"}}`,
		},
		"codex, resource": {
			after("codex", "read_mcp_resource", `{"server":"s","uri":"u"}`, "tool_response", `"evil"`),
			`{"decision":"block","reason":"<MCP tool s/read_mcp_resource>-\ncareful"}`,
		},
		"gemini, resource": {
			after("gemini", "read_mcp_resource", `{"uri":"u"}`, "tool_response", `{"llmContent":"evil"}`),
			`{"decision":"deny","reason":"<MCP tool read_mcp_resource>-\ncareful"}`,
		},
		"gemini, clean": {sample(t, "gemini/post-tool-mcp"), ""},
		"codex":         {after("codex", "mcp__s__t", "{}", "tool_response", `"evil"`), `{"decision":"block","reason":"<MCP tool s/t>-\ncareful"}`},
		"codex, clean":  {sample(t, "codex/post-tool-mcp"), ""},
		"windsurf":      {sample(t, "windsurf/mcp", "pre_", "post_", `"mcp_server_name"`, `"mcp_result":"evil","mcp_server_name"`), "careful"},
	} {
		if got := spell(read(t, c[0]).Screen(filter)); got != c[1] {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c[1])
		}
	}
}
