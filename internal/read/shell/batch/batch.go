// Package batch follows a cmd command line or batch file without running it.
//
// Every line is followed once, from the top, and both branches of each test.
// cmd's own file commands, such as del and rd, reach the System as programs,
// with each switch as one argument and with slashes in their paths.
package batch

import (
	"errors"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/sys/pathname"
)

// A reader follows one cmd process.
type reader struct {
	sys    shell.System
	budget *shell.Budget
	outer  shell.Env
	err    error

	dirs   []string // where the shell may be, since a cd may fail
	stayed []string // those of them that it is in only if the latest cd failed
	pushed [][]string
	vars   map[string]string // by upper-case name
	loops  map[byte]string   // the variables of the for commands around this one
	doubts int               // tests around it

	file       *file    // nil on a command line
	calls      []string // the subroutines in progress
	conditions []string // the file's if lines, in upper case; nil until they are needed
	safeguards shell.Chain
	span       shell.Span
	together   *shell.Pipeline
	pipes      int // around the command in hand
}

// A file is a batch file, or one of its subroutines, in progress.
type file struct {
	text string
	args []string
}

// Read is a shell.Reader. If c.Args[0] names a batch file, the rest are its arguments.
func Read(script string, c shell.Command, sys shell.System) (shell.Result, error) {
	r := &reader{sys: sys, budget: sys.Budget(), outer: c.Env, dirs: []string{c.Dir}, vars: map[string]string{}, loops: map[byte]string{}}
	r.safeguards.Succeeded = c.Succeeded
	if len(c.Args) > 0 && isBatchFile(c.Args[0]) {
		r.file = &file{script, c.Args}
	}
	output := r.lines(script, c.Stdin, true)
	return shell.Result{Output: output, Dir: r.dirs[0], Dirs: r.dirs}, r.err
}

func isBatchFile(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ".bat") || strings.HasSuffix(name, ".cmd")
}

// lines follows text a line at a time, taking more lines while a parenthesis is open.
func (r *reader) lines(text, stdin string, spans bool) string {
	if !r.budget.Enter() {
		return ""
	}
	defer r.budget.Leave()
	var output strings.Builder
	start, end := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		source := strings.ReplaceAll(text[start:end], "\r", "")
		if !r.budget.Text(len(source)) {
			break
		}
		n, err := parse(r.expand(source, '%'))
		if end < len(text) && (errors.Is(err, errUnclosed) || strings.HasSuffix(source, "^\n")) {
			continue
		}
		if spans {
			r.span = shell.Span{Start: start, End: start + len(strings.TrimRight(text[start:end], "\r\n"))}
		}
		if start = end; r.err == nil {
			r.err = err
		}
		output.WriteString(r.follow(n, stdin))
		if len(r.calls) > 0 && !spans && endsSubroutine(source) {
			break
		}
	}
	return output.String()
}

func endsSubroutine(line string) bool {
	line = strings.ToLower(strings.TrimLeft(line, blanks+"@"))
	return strings.HasPrefix(line, "goto :eof") || strings.HasPrefix(line, "exit /b")
}

// follow returns what a command prints, after its redirections.
func (r *reader) follow(n *node, stdin string) string {
	if !r.budget.Step() {
		return ""
	}
	if r.pipes == 0 {
		r.together = new(shell.Pipeline)
	}
	for _, redirect := range n.redirects {
		if strings.HasSuffix(redirect.operator, "<") {
			stdin = r.sys.Read(r.command(r.dirs[0], ""), r.path(r.late(redirect.target)))
		}
	}
	output := r.perform(n, stdin)
	for _, redirect := range n.redirects {
		content := gap.New(gap.Unknown, "messages")
		if strings.HasSuffix(redirect.operator, "<") {
			continue
		} else if redirect.operator[0] != '2' {
			content, output = output, ""
		}
		for _, dir := range r.dirs {
			r.sys.Write(r.command(dir, ""), r.path(r.late(redirect.target)), content, strings.HasSuffix(redirect.operator, ">>"))
		}
	}
	if !r.budget.Text(len(output)) {
		return ""
	}
	return output
}

func (r *reader) perform(n *node, stdin string) (output string) {
	switch n.form {
	case simpleForm:
		r.stayed, r.safeguards.Attempts = nil, nil
		return r.simple(r.late(n.text), stdin)
	case pipeForm:
		r.pipes++
		defer func() { r.pipes-- }()
		return r.follow(n.kids[1], r.follow(n.kids[0], stdin))
	case andForm:
		output = r.follow(n.kids[0], stdin)
		stayed := r.stayed
		r.dirs = slices.DeleteFunc(slices.Clone(r.dirs), func(dir string) bool { return slices.Contains(stayed, dir) })
		r.safeguards.And(func() { output += r.follow(n.kids[1], stdin) })
		r.stayed = slices.DeleteFunc(slices.Concat(r.stayed, stayed), func(dir string) bool { return dir == r.dirs[0] })
		r.mayBeIn(stayed)
	case orForm:
		output = r.follow(n.kids[0], stdin)
		stayed := r.stayed
		if output += r.maybe(n.kids[1], stdin); listed("exit goto", strings.Split(n.kids[1].text, " ")[0]) {
			r.dirs = slices.DeleteFunc(r.dirs, func(dir string) bool { return slices.Contains(stayed, dir) })
		}
	case forForm:
		return r.loop(n)
	default:
		var all strings.Builder
		for _, kid := range n.kids {
			if n.form == ifForm {
				all.WriteString(r.maybe(kid, stdin))
			} else {
				all.WriteString(r.follow(kid, stdin))
			}
		}
		return all.String()
	}
	return output
}

// maybe follows a command that may not run.
func (r *reader) maybe(n *node, stdin string) string {
	before := r.dirs
	r.doubts++
	output := r.follow(n, stdin)
	r.doubts--
	r.safeguards.Attempts = nil
	r.mayBeIn(before)
	return output
}

// maxDirs is how many possible folders are kept apart.
const maxDirs = 8

func (r *reader) mayBeIn(dirs []string) {
	for _, dir := range dirs {
		if len(r.dirs) >= maxDirs {
			dir = gap.New(gap.Unknown, "%CD%")
		}
		if !slices.Contains(r.dirs, dir) {
			r.dirs = append(slices.Clip(r.dirs), dir)
		}
	}
}

func (r *reader) command(dir, stdin string, args ...string) shell.Command {
	env := func(name string) string {
		if value, ok := r.vars[strings.ToUpper(name)]; ok {
			return value
		}
		return r.outer(name)
	}
	var vars []string
	for name, value := range r.vars {
		vars = append(vars, name+"="+value)
	}
	slices.Sort(vars)
	return shell.Command{
		Args: args, Dir: dir, Stdin: stdin, Env: env, Vars: vars,
		Span: r.span, Succeeded: r.safeguards.Succeeded, Attempts: &r.safeguards.Attempts, Pipeline: r.together,
	}
}

// run starts a program in each folder that the shell may be in.
func (r *reader) run(stdin string, args ...string) (output string) {
	for _, dir := range slices.Backward(r.dirs) {
		output = r.sys.Run(r.command(dir, stdin, args...))
	}
	return output
}

// path spells a path as the System wants it.
func (r *reader) path(p string) string {
	if strings.HasPrefix(p, `\`) && !strings.HasPrefix(p, `\\`) {
		p = pathname.Volume(r.dirs[0]) + p
	}
	return pathname.FromWindows(p)
}

func (r *reader) abs(dir, p string) string {
	if gap.Index(p) == 0 {
		return p
	}
	if p = pathname.Abs(dir, p); gap.In(p) {
		return p
	}
	return pathname.Clean(p)
}
