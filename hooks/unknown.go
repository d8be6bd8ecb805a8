package hooks

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// tool describes an MCP tool, or one that no dialect lists. Hosts add and rename
// terminal tools, so a command or a patch among its arguments is judged too.
func (a *arguments) tool(server, name string) []gate.Action {
	actions := one(gate.Action{Kind: gate.UseTool, Server: server, Name: name, Input: cmp.Or(a.Get("@ugly").Raw, "{}")})
	if a.isPatch() {
		return append(actions, a.patch()...)
	}
	actions = append(actions, commands(a.Result)...)
	// Deep in an MCP tool's arguments a command is data, such as a container's in a manifest.
	if !a.external {
		for _, value := range a.ForEach {
			actions = append(actions, commands(value)...)
		}
	}
	return actions
}

// mcp is like tool, for one that is known to be a server's, whose output is untrusted.
func (a *arguments) mcp(server, name string) []gate.Action {
	a.external = true
	return a.tool(server, name)
}

// uploading is like tool, for one that sends a file to the model's maker, as reading it would.
func (a *arguments) uploading(name, path string) []gate.Action {
	actions := a.tool("", name)
	if path != "" {
		actions = append(actions, gate.Action{Kind: gate.ReadFile, Path: path})
	}
	return actions
}

func commands(from gjson.Result) (actions []gate.Action) {
	if !from.IsObject() {
		return nil
	}
	dir := cmp.Or(from.Get("cwd").Str, from.Get("workdir").Str, from.Get("working_directory").Str)
	args := shellWords(from.Get("args"), alwaysQuoted)
	for key, value := range from.ForEach {
		lines := commandsIn(key.Str, value)
		if lines != nil && value.Type == gjson.String {
			lines[0], args = lines[0]+args, ""
		}
		for _, line := range lines {
			actions = append(actions, gate.Action{Kind: gate.RunCommand, Command: line, Dir: dir})
		}
	}
	return actions
}

// commandsIn returns the command lines in a field, if its name says that it holds any.
func commandsIn(key string, value gjson.Result) []string {
	switch strings.ToLower(key) {
	case "command", "cmd", "command_line", "commandline", "shell_command", "shellcommand":
		if value.IsArray() {
			return []string{strings.TrimSpace(shellWords(value, alwaysQuoted))}
		}
		if value.Str != "" {
			return []string{value.Str}
		}
	case "commands":
		var lines []string
		for _, line := range value.Array() {
			if line := cmp.Or(line.Str, line.Get("command").Str); line != "" {
				lines = append(lines, line)
			}
		}
		return lines
	}
	return nil
}

// The characters that make shellWords quote a word.
const (
	alwaysQuoted = " \t\r\n'\"\\$`;&|<>(){}*?[#"
	spaceQuoted  = " \t" // for a list that a shell gets as it is, operators and all
)

// shellWords spells a JSON list as the arguments of a command, each after a space.
func shellWords(list gjson.Result, special string) string {
	if !list.IsArray() {
		return ""
	}
	var line strings.Builder
	for _, value := range list.ForEach {
		word := value.String()
		if word == "" || strings.ContainsAny(word, special) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line.WriteString(" " + word)
	}
	return line.String()
}
