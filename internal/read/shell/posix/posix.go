// Package posix follows a bash or zsh script without running it.
//
// It cannot know whether a program succeeds, so it keeps every state that the
// shell might be in, and follows each statement from each of them.
package posix

import (
	"fmt"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/read/shell"
)

// A reader follows one shell process, with its subshells and sourced files.
type reader struct {
	sys    shell.System
	budget *shell.Budget
	outer  shell.Env
	err    error // the first syntax error in evaluated text

	aliases map[string]string
	outputs map[string]bool // what command substitutions gave, which may be approximate
	environ environ
	choice  choice
	guessed bool // the statement in hand used a variable whose value is not known

	span       shell.Span // of the statement in hand
	pinned     bool       // the statement comes from other text, so span stays put
	forks      int        // pipelines and background jobs around it
	conditions int        // tests around it, where "set -e" does not apply
	calls      []*frame   // functions and sourced files around it
	loop       *loop
	process    *process
	pipes      int // process substitutions so far
	consumers  []consumer
}

// A choice lets a command be followed once for each arm of $(test && echo a || echo b).
type choice struct {
	arms        map[string][]string // what each arm prints, by what they print together
	taken, open int                 // the arm in hand, and how many there are
}

// A process is the shell or one subshell: where exit leads, and what runs then.
type process struct {
	exited states
	traps  []trap
}

type trap struct {
	code string
	span shell.Span
}

// streams are a statement's standard input and output.
type streams struct {
	in  *input
	out *strings.Builder
}

// An input is consumed line by line by read, and only looked at by programs.
type input struct {
	text  string
	given bool // something is piped in, even if it is empty
}

// Read is a shell.Reader.
func Read(script string, c shell.Command, sys shell.System) (shell.Result, error) {
	r := &reader{sys: sys, budget: sys.Budget(), outer: c.Env}
	stmts, err := parse(script)
	io := streams{&input{c.Stdin, c.Stdin != ""}, new(strings.Builder)}
	end := r.subshell(stmts, &state{dir: c.Dir, args: c.Args}, io)
	result := shell.Result{Output: io.out.String(), Dir: c.Dir}
	if len(end) > 0 {
		result.Dir = end[0].dir
	}
	if err == nil {
		err = r.err
	}
	return result, err
}

// parse reads script as bash or else as zsh. A shell runs what comes before a
// syntax error, so those statements are returned with it.
func parse(script string) ([]*syntax.Stmt, error) {
	stmts, err := parseAs(syntax.LangBash, script)
	if err != nil {
		if zsh, zshErr := parseAs(syntax.LangZsh, script); zshErr == nil {
			return zsh, nil
		}
		return stmts, fmt.Errorf("the command cannot be parsed (%w)", err)
	}
	return stmts, nil
}

func parseAs(lang syntax.LangVariant, script string) (stmts []*syntax.Stmt, failure error) {
	for stmt, err := range syntax.NewParser(syntax.Variant(lang)).StmtsSeq(strings.NewReader(script)) {
		if err != nil {
			failure = err
			break
		}
		stmts = append(stmts, stmt)
	}
	for _, stmt := range stmts {
		syntax.Walk(stmt, simplify)
	}
	return stmts, failure
}

// subshell follows statements in a process of their own, then its traps.
func (r *reader) subshell(stmts []*syntax.Stmt, s *state, io streams) states {
	outer, outerLoop := r.process, r.loop
	r.process, r.loop = &process{}, nil
	defer func() { r.process, r.loop = outer, outerLoop }()

	end := r.list(stmts, states{s}, io).all()
	for _, s := range end {
		r.runTraps(s, io)
	}
	if len(end) == 0 {
		return r.process.exited
	}
	return end
}

// runTraps follows the traps set so far, as the process ends in s.
func (r *reader) runTraps(s *state, io streams) {
	traps, span := r.process.traps, r.span
	for _, trap := range traps {
		r.process.traps, r.span = nil, trap.span // an exit inside a trap runs none again
		r.eval(trap.code, s, io)
	}
	r.process.traps, r.span = traps, span
}

// eval follows text in the current shell, if the system can see what it is.
func (r *reader) eval(text string, s *state, io streams) outcome {
	result := either(s)
	r.sys.Eval(r.command(s, io, "eval"), text, func(text string) { result = r.inline(text, s, io) })
	return result
}

func (r *reader) inline(text string, s *state, io streams) outcome {
	if !r.budget.Text(len(text)) {
		return outcome{}
	}
	stmts, err := parse(text)
	if r.err == nil {
		r.err = err
	}
	defer r.pin(true)()
	return r.list(stmts, states{s}, io)
}

// pin sets whether statements keep the current span, and returns its undoing.
func (r *reader) pin(pinned bool) func() {
	was := r.pinned
	r.pinned = was || pinned
	return func() { r.pinned = was }
}

// command describes a program started from s.
func (r *reader) command(s *state, io streams, args ...string) shell.Command {
	return shell.Command{Args: args, Dir: s.dir, Stdin: io.in.text, Env: s.exported(r.outer), Vars: r.environ.of(s), Span: r.span, Absent: s.absent}
}
