package catalog

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect/gap"
)

// The functions here work out the secrets in what a program prints of its own settings.

// peek returns a file that the program opens by itself, with gaps for its secrets.
func (in *invocation) peek(p string) string {
	file, remote := in.disk().follow(in.cmd.expandTilde(p))
	if remote != "" || gap.In(file) {
		return ""
	}
	text, ok := in.call.machine.ReadFile(file)
	if !ok {
		return ""
	}
	if name, ok := in.call.machine.Secret(file, false); ok && !gjson.Valid(text) {
		return in.hideSettings(name, text)
	}
	return in.hideCredentials(file, text)
}

// mcpServers returns the settings of one of Claude Code's servers, or with no name the addresses and commands of all.
func mcpServers(in *invocation, name string) string {
	var shown strings.Builder
	add := func(_, settings gjson.Result) bool {
		for server, fields := range settings.Get("mcpServers").ForEach {
			if name == "" {
				shown.WriteString(fields.Get("url").Raw + fields.Get("args").Raw)
			} else if server.Str == name || gap.In(name) {
				shown.WriteString(fields.Raw)
			}
		}
		return true
	}
	for _, file := range []string{"~/.claude.json", ".mcp.json"} {
		settings := gjson.Parse(in.peek(file))
		add(settings, settings)
		settings.Get("projects").ForEach(add)
	}
	return shown.String()
}

// composeModel returns a Compose project's files, with the files and variables that they take values from.
func composeModel(in *invocation, m entry.Match) string {
	files := m.Pick("-f --file")
	if len(files) == 0 {
		files = []string{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml", "compose.override.yaml", "compose.override.yml", "docker-compose.override.yml"}
	}
	var model strings.Builder
	for _, file := range files {
		text := in.peek(file)
		model.WriteString(text)
		beside := in.from(file + "/..")
		if strings.Contains(text, "env_file") {
			for word := range strings.FieldsFuncSeq(yamlBlock([]string{"env_file"}, text), func(r rune) bool { return strings.ContainsRune(" \r\n[],\"'", r) }) {
				model.WriteString(beside.peek(word))
			}
		}
		if strings.Contains(text, "$") {
			model.WriteString(interpolated(text, beside.peek(cmp.Or(strings.Join(m.Pick("--env-file"), ""), ".env"))+"\n"+in.environ()))
		}
	}
	return model.String()
}

// interpolated returns those of the assignments whose variables text uses.
func interpolated(text, assignments string) string {
	var used strings.Builder
	for line := range strings.Lines(assignments) {
		name, _, ok := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		if ok && (strings.Contains(text, "${"+name+"}") || strings.Contains(text, "${"+name+":") || strings.Contains(text, "$"+name)) {
			used.WriteString(line)
		}
	}
	return used.String()
}

// showsRemotes covers a token in a remote's address, which git remote -v and git config --list print.
func (g *gitCommand) showsRemotes() {
	if root, ok := g.in.call.machine.GitRoot(g.in.cmd.Dir); ok && g.in.place.remote == "" {
		if settings := g.in.peek(root + "/.git/config"); holdsSecret(settings) {
			g.in.out.derive(settings)
		}
	}
}
