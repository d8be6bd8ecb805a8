// Package posix follows a bash or zsh script without running it.
//
// It cannot know whether a program succeeds, so it keeps every state that the
// shell might be in, and follows each statement from each of them.
package posix

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/zsh"
)

// A reader follows one shell process, with its subshells and sourced files.
type reader struct {
	sys     shell.System
	budget  *shell.Budget
	outer   shell.Env
	options zsh.Options // that zsh starts with
	zsh     bool
	err     error // the first syntax error in evaluated text

	exportsAll bool // set -a is on

	// A script may end with something that is not shell, such as an archive.
	exited   bool // the latest process to end did so by exit, on every way through it
	replaced bool // exec has started another program

	keepsFiles bool // the command just followed was exec without a program

	aliases map[string]string
	outputs map[string]bool // what command substitutions gave, which may be approximate
	environ environ
	choice  choice
	unset   unsetGuards
	guessed bool // the statement in hand used a variable whose value is not known

	span       shell.Span // of the statement in hand
	pinned     bool       // the statement comes from other text, so span stays put
	forks      int        // pipelines and background jobs around it
	conditions int        // tests around it, where "set -e" does not apply
	calls      []*frame   // functions and sourced files around it
	loop       *loop
	process    *process
	together   *shell.Pipeline
	inGroup    bool         // the statement in hand is a group, a loop or the like
	stage      *syntax.Stmt // the stage of a pipeline in hand
	piped      *syntax.Stmt // the same, if another follows it
	pipes      int          // process substitutions so far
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

	from    []string // the files that it is made from, while they may still be unread
	offered bool     // a command has had the chance to read it all, so later statements come after that
}

// settle forgets the input's files once they have been read.
func (in *input) settle() {
	if in.offered {
		in.from = nil
	}
}

// Read is a shell.Reader for bash, and for a shell that may be any of its kin.
func Read(script string, c shell.Command, sys shell.System) (shell.Result, error) {
	stmts, err := parseAs(syntax.LangBash, script, false)
	if err == nil {
		return (&reader{sys: sys}).follow(script, stmts, nil, c)
	}
	// Bash runs what comes before the error. But the shell may be zsh, which runs it all.
	result, err := (&reader{sys: sys}).follow(script, stmts, unparsed(script, err), c)
	if stmts, zshErr := parseZsh(script, true); zshErr == nil {
		result, later := (&reader{sys: sys, zsh: true}).follow(script, stmts, nil, c)
		return result, cmp.Or(proseError(script), later)
	}
	return result, err
}

// Zsh returns a shell.Reader for zsh, started with the given options.
func Zsh(options zsh.Options) shell.Reader {
	return func(script string, c shell.Command, sys shell.System) (shell.Result, error) {
		stmts, err := parse(script, true)
		result, err := (&reader{sys: sys, zsh: true, options: options}).follow(script, stmts, err, c)
		return result, cmp.Or(proseError(script), err)
	}
}

// follow follows the statements of a script. If err is set, they are those before it.
func (r *reader) follow(script string, stmts []*syntax.Stmt, err error, c shell.Command) (shell.Result, error) {
	r.budget, r.outer = r.sys.Budget(), c.Env
	r.together, r.inGroup = c.Pipeline, true
	if !utf8.ValidString(script) { // the parser has seen other offsets
		r.span, r.pinned = shell.Span{End: len(script)}, true
	}
	io := streams{&input{text: c.Stdin, given: c.Stdin != "", from: c.StdinFrom}, new(strings.Builder)}
	end := r.subshell(stmts, &state{dir: c.Dir, args: c.Args, succeeded: c.Succeeded, options: r.options}, io)
	c.Attempt(end.succeeded().Without(c.Succeeded)...)
	result := shell.Result{Output: io.out.String(), Dir: c.Dir, Unread: err != nil && !r.exited && !r.replaced}
	for _, s := range end.all() {
		result.MayEndIn(s.dir)
		result.Vars = append(result.Vars, r.environ.of(s)...)
	}
	return result, cmp.Or(err, r.err)
}

// subshell follows statements in a process of their own, then its traps.
func (r *reader) subshell(stmts []*syntax.Stmt, s *state, io streams) outcome {
	outer, outerLoop := r.process, r.loop
	r.process, r.loop = &process{}, nil
	defer func() { r.process, r.loop = outer, outerLoop }()

	end := r.list(stmts, states{s}, io)
	all := end.all()
	for _, s := range all {
		r.runTraps(s, io)
	}
	if r.exited = len(all) == 0; r.exited {
		return outcome{r.process.exited, r.process.exited}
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
	r.unset.allowFor(text)
	r.sys.Eval(r.command(s, io, "eval"), text, func(text string) { result = r.inline(text, parse, s, io) })
	return result
}

func (r *reader) inline(text string, parse parser, s *state, io streams) outcome {
	if !r.budget.Text(len(text)) {
		return outcome{}
	}
	stmts, err := parse(text, r.zsh)
	r.err = cmp.Or(r.err, err)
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
	return shell.Command{
		Args: args, Dir: s.dir, Stdin: io.in.text, StdinFrom: io.in.from, Env: s.exported(r.outer), Vars: r.environ.of(s),
		Span: r.span, Absent: s.absent, Succeeded: s.succeeded, Pipeline: r.together,
	}
}
