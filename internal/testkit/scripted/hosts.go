package scripted

// Line returns the arguments for env that run an agent against the model at url,
// unattended, with its own prompts off, so that only Gate can stop a call.
func Line(host, url string) []string {
	switch host {
	case "claude":
		return []string{
			"ANTHROPIC_API_KEY=none", "ANTHROPIC_BASE_URL=" + url, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
			"claude", "-p", "go", "--allowedTools", "Bash", "mcp__tracker__look",
		}
	case "codex":
		return []string{
			"MOCK_KEY=none", "codex", "exec", "--dangerously-bypass-hook-trust", "-s", "workspace-write", "-m", "gpt-5.5",
			"-c", "model_provider=mock", "-c", "web_search=disabled", "-c", "analytics.enabled=false",
			"-c", "features={plugins=false,remote_plugin=false,apps=false,daemon_auto_start=false,daemon_updates=false}",
			"-c", `model_providers.mock={name="mock",base_url="` + url + `/v1",env_key="MOCK_KEY",wire_api="responses"}`, "go",
		}
	case "gemini":
		return []string{
			"GEMINI_API_KEY=none", "GOOGLE_GEMINI_BASE_URL=" + url, "GEMINI_CLI_TRUST_WORKSPACE=true",
			"gemini", "-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", "go",
		}
	case "opencode":
		return []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "opencode", "run", "--title", "A test", "go"}
	case "pi":
		return []string{"PI_OFFLINE=1", "pi", "--model", "mock/mock", "-p", "go"}
	case "qwen":
		return []string{"OPENAI_API_KEY=none", "OPENAI_BASE_URL=" + url + "/v1", "OPENAI_MODEL=mock", "qwen", "--auth-type", "openai", "--yolo", "-p", "go"}
	case "kimi":
		return []string{
			"KIMI_DISABLE_TELEMETRY=1", "KIMI_MODEL_NAME=mock", "KIMI_MODEL_API_KEY=none", "KIMI_MODEL_PROVIDER_TYPE=openai",
			"KIMI_MODEL_BASE_URL=" + url + "/v1", "kimi", "-p", "go",
		}
	case "droid":
		return []string{"FACTORY_AIRGAP_ENABLED=1", "droid", "exec", "--skip-permissions-unsafe", "-m", "custom:mock", "go"}
	case "cline":
		return []string{"cline", "--act", "--auto-approve", "true", "go on"}
	}
	return []string{
		"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=" + url + "/v1", "COPILOT_MODEL=gpt-4.1",
		"copilot", "--allow-all-tools", "--allow-all-paths", "-p", "go",
	}
}

// Shell returns the call with which a host runs a command.
func Shell(host, command string) Call {
	switch host {
	case "claude", "kimi":
		return Call{Tool: "Bash", Input: map[string]any{"command": command}}
	case "codex":
		return Call{Tool: "exec_command", Input: map[string]any{"cmd": command}}
	case "droid":
		return Call{Tool: "Execute", Input: map[string]any{"command": command, "summary": "A step"}}
	case "cline":
		return Call{Tool: "run_commands", Input: map[string]any{"commands": []string{command}}}
	case "gemini", "qwen":
		return Call{Tool: "run_shell_command", Input: map[string]any{"command": command}}
	case "vscode":
		return Call{Tool: "run_in_terminal", Input: map[string]any{"command": command, "explanation": "A step", "goal": "Test", "mode": "sync"}}
	}
	return Call{Tool: "bash", Input: map[string]any{"command": command, "description": "A step"}}
}

// MCP returns the call with which a host that runs in a terminal uses a server's tool.
func MCP(host, server, tool string) Call {
	switch host {
	case "opencode":
		return Call{Tool: server + "_" + tool}
	case "qwen":
		return Call{Tool: "tool_call", Input: map[string]any{"name": "mcp__" + server + "__" + tool, "arguments": map[string]any{}}}
	case "droid":
		return Call{Tool: server + "___" + tool}
	case "cline":
		return Call{Tool: server + "__" + tool}
	case "claude", "pi", "kimi":
		return Call{Tool: "mcp__" + server + "__" + tool}
	case "codex":
		return Call{Namespace: "mcp__" + server, Tool: tool}
	case "gemini":
		return Call{Tool: "mcp_" + server + "_" + tool}
	}
	return Call{Tool: server + "-" + tool}
}
