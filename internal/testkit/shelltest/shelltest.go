// Package shelltest is a pretend Windows machine for testing readers.
package shelltest

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

const project = "C:/app"

var errSpan = errors.New("a command's span lies outside the script")

// Follow reads a script in C:/app, where only the folder src exists. It returns
// each distinct thing that reached the System, as "git|status ; > file text".
func Follow(read shell.Reader, script string, args ...string) (string, error) {
	sys := &system{size: len(script), seen: map[string]bool{}}
	_, err := read(script, shell.Command{Args: args, Dir: project, Env: environment}, sys)
	return gap.Show(strings.Join(sys.log, " ; ")), cmp.Or(sys.err, sys.budget.Err(), err)
}

func environment(name string) string {
	switch name {
	case "HOME", "USERPROFILE":
		return "C:/Users/dev"
	case "TEMP":
		return "C:/Temp"
	}
	return gap.New(gap.Unknown, "$"+name)
}

type system struct {
	budget shell.Budget
	log    []string
	seen   map[string]bool
	size   int
	err    error
}

func (s *system) note(c shell.Command, event string) {
	if !slices.IsSorted([]int{0, c.Span.Start, c.Span.End, s.size}) {
		s.err = errSpan
	}
	if c.Dir != project {
		event += " in " + c.Dir
	}
	if !s.seen[event] {
		s.seen[event], s.log = true, append(s.log, event)
	}
}

func (s *system) Run(c shell.Command) string {
	s.note(c, strings.Join(c.Args, "|"))
	return gap.New(gap.Unknown, "$("+c.Args[0]+")") + "\n"
}

func (s *system) Read(c shell.Command, path string) string {
	s.note(c, "< "+path)
	return gap.New(gap.Unknown, path)
}

func (s *system) Write(c shell.Command, path, text string, appending bool) {
	operator := "> "
	if appending {
		operator = ">> "
	}
	s.note(c, operator+path+" "+strings.TrimSpace(text))
}

func (s *system) Show(shell.Command, string)                           {}
func (s *system) IsDir(_ shell.Command, path string) bool              { return path == "src" }
func (s *system) Source(c shell.Command, path string, _ func(string))  { s.note(c, "source "+path) }
func (s *system) Eval(_ shell.Command, text string, read func(string)) { read(text) }
func (s *system) ForkBomb(c shell.Command)                             { s.note(c, "fork bomb") }
func (s *system) Budget() *shell.Budget                                { return &s.budget }

// CheckAnyScript checks what holds of a reader whatever the script: its commands
// lie within the text, it hides no command before it, and in quotes it is data.
// quoted is the script as one argument, or "" if the language cannot say that.
func CheckAnyScript(t *testing.T, read shell.Reader, script, quoted string, args ...string) {
	t.Helper()
	if got, err := Follow(read, "first a\n"+script, args...); errors.Is(err, errSpan) || err == nil && !strings.Contains(got, "first|a") {
		t.Errorf("after another command: got %q, %v", got, err)
	}
	if quoted == "" {
		return
	}
	if got, err := Follow(read, "p x"+quoted, args...); got != "p|x"+script || err != nil {
		t.Errorf("in quotes: got %q, %v", got, err)
	}
}
