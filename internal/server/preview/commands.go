package preview

import (
	"slices"
	"strings"

	"agentgate/internal/catalog"
	"agentgate/internal/effect"
	"agentgate/internal/read/shell/posix"
	"agentgate/redact"
)

const maxCommands = 50

// commands returns the commands of a line as rules see them: expanded, and without the wrappers that start them.
func commands(line string) (found []string) {
	analysis := catalog.New(emptyMachine{}, "")
	analysis.Command(posix.Read, line, emptyMachine{}.Home()+"/project")
	wrappers := map[string]bool{}
	for _, e := range analysis.Effects {
		for via := e.Origin.Via; via != nil; via = via.Via {
			wrappers[strings.Join(via.Args, " ")] = true
		}
	}
	for _, e := range analysis.Effects {
		command := e.Origin.Line()
		if command == "" || wrappers[strings.Join(e.Origin.Args, " ")] {
			continue
		}
		if command = redact.Visible(redact.String(command)); !slices.Contains(found, command) {
			found = append(found, command)
		}
		if len(found) == maxCommands {
			break
		}
	}
	return found
}

// An emptyMachine has no files, so that reading a command looks at nothing on the server.
type emptyMachine struct{}

func (emptyMachine) Home() string                       { return "/home/you" }
func (emptyMachine) Temp() string                       { return "/tmp" }
func (emptyMachine) Getenv(string) string               { return "" }
func (emptyMachine) Environ() []string                  { return nil }
func (emptyMachine) Stat(string) (isDir, exists bool)   { return false, false }
func (emptyMachine) ReadFile(string) (string, bool)     { return "", false }
func (emptyMachine) Resolve(path string) string         { return path }
func (emptyMachine) Glob(string) []string               { return nil }
func (emptyMachine) Secret(string, bool) (string, bool) { return "", false }
func (emptyMachine) GitRoot(string) (string, bool)      { return "", false }
func (emptyMachine) GitBranch(string) string            { return "" }
func (emptyMachine) GitConfig(_, _ string) string       { return "" }
func (emptyMachine) GitPatch(string, []string) string   { return "" }

func (emptyMachine) FirstFile(string, *effect.Filter, func(string) bool) string { return "" }
