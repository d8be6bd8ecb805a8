package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/zsh"
)

// A function with no body says that the name is not one.
type function struct {
	body   *syntax.Stmt
	pinned bool // it was defined in other text than the script
}

// A frame is a function call or a sourced file in progress.
type frame struct {
	args     []string     // with the function's or file's name first
	body     *syntax.Stmt // of the function
	sourced  bool
	forks    int
	locals   []string
	returned states
}

// eachChoice follows a command, and again for each further arm that its substitutions have.
func (r *reader) eachChoice(follow func() outcome) (result outcome) {
	c, outer := &r.choice, r.choice
	for c.taken, c.open = 0, 1; c.taken < c.open; c.taken++ {
		result = result.plus(follow())
	}
	c.taken, c.open = outer.taken, outer.open
	return result
}

// simple follows a command made of assignments and words.
func (r *reader) simple(cmd *syntax.CallExpr, s *state, io streams) outcome {
	e := r.expander(s, io)
	e.chooses = true
	if len(cmd.Args) > 0 && cmd.Args[0].Lit() == "rm" { // most start-up files turn it on, and no file is named ^keep
		e.assumed = zsh.ExtendedGlob
	}
	args := e.fields(cmd.Args...)
	before := e.s
	for _, assign := range cmd.Assigns {
		e.assign(assign, len(args) > 0)
	}
	if s.tracing {
		e.trace(cmd, args)
	}
	if len(args) == 0 {
		return either(e.s)
	}
	result := r.call(args, e.s, io)
	if len(cmd.Assigns) == 0 {
		return result
	}
	names := make([]string, len(cmd.Assigns))
	for i, assign := range cmd.Assigns {
		names[i] = assign.Name.Value
	}
	return result.each(func(after *state) *state { return after.restore(names, before) })
}

// trace shows a command as set -x does.
func (e *expander) trace(cmd *syntax.CallExpr, args []string) {
	words := slices.Clone(args)
	for _, assign := range cmd.Assigns {
		words = append(words, e.s.vars.get(assign.Name.Value).String())
	}
	e.sys.Show(e.command(e.s, e.io), strings.Join(words, " "))
}

// call follows an alias, a function, a builtin or a program, as a shell looks for them.
func (r *reader) call(args []string, s *state, io streams) (result outcome) {
	if meaning, ok := r.aliases[args[0]]; ok {
		delete(r.aliases, args[0])
		result = r.eval(meaning+` "$@"`, s.withArgs(args), io).each(func(after *state) *state { return after.withArgs(s.args) })
		r.aliases[args[0]] = meaning // and go on, since a script does not expand aliases
	}
	for _, f := range s.meanings(args[0]) {
		if f.body == nil {
			result = result.plus(r.builtinOrProgram(args, s, io))
		} else {
			result = result.plus(r.invoke(f, args, s, io))
		}
	}
	return result
}

func (r *reader) program(args []string, s *state, io streams) outcome {
	io.in.settle() // a substitution among the arguments may have read it
	c := r.command(s, io, args...)
	c.Attempts = new(shell.Safeguards)
	output := r.sys.Run(c)
	if !slices.Contains([]string{"echo", "printf", "true", "test", "[", "mkdir", "touch", "date"}, args[0]) { // which read nothing
		io.in.offered = true
	}
	if r.budget.Text(len(output)) {
		io.out.WriteString(output)
	}
	return r.attempted(*c.Attempts, s)
}

// attempted is the outcome of a command whose safeguards hold if it succeeds.
func (r *reader) attempted(safeguards shell.Safeguards, s *state) outcome {
	if len(safeguards) == 0 || !r.budget.Text(len(s.succeeded)) {
		return either(s)
	}
	done := s.after(s.succeeded.With(safeguards))
	if s.exitsOnError && r.conditions == 0 {
		return either(done)
	}
	return outcome{states{done}, states{s.after(s.succeeded.Without(safeguards))}}
}

func (r *reader) define(decl *syntax.FuncDecl, s *state, io streams) outcome {
	f := function{decl.Body, r.pinned}
	if decl.Name == nil && len(decl.Names) == 0 { // zsh runs a nameless function at once
		return r.invoke(f, append([]string{""}, r.expander(s, io).fields(decl.Args...)...), s, io)
	}
	for _, name := range append(decl.Names, decl.Name) {
		if name != nil && r.budget.Text(len(s.functions)) {
			s = s.withFunction(name.Value, f)
		}
		if name != nil && r.zsh && isHook(name.Value) {
			r.process.traps = append(r.process.traps, trap{name.Value, r.span})
		}
	}
	return either(s)
}

func (r *reader) invoke(f function, args []string, s *state, io streams) outcome {
	active := 0
	for _, outer := range r.calls {
		if outer.body != f.body {
			continue
		}
		if r.forks > outer.forks && slices.Equal(outer.args, args) && !gap.In(strings.Join(args, "")) {
			r.sys.ForkBomb(r.command(s, io, args...))
			return either(s)
		}
		active++
	}
	if active > 1 { // the second call, with arguments unknown, stands for all deeper ones
		return either(s)
	}
	params := append([]string{first(s.args)}, args[1:]...)
	if active == 1 && len(args) > 1 && !slices.Equal(params, s.args) {
		for i := range params[1:] {
			params[i+1] += gap.New(gap.Unknown, "…")
		}
	}
	defer r.pin(f.pinned)()
	r.inGroup = true // the call's redirections are opened before the body runs
	return r.enter(&frame{args: args, body: f.body}, s, func() outcome { return r.statement(f.body, s.withArgs(params), io) })
}

func (r *reader) source(args []string, s *state, io streams) outcome {
	result := either(s)
	if len(args) < 2 {
		return result
	}
	r.unset.allowFor(args[1])
	inside := s
	if len(args) > 2 {
		inside = s.withArgs(append([]string{first(s.args)}, args[2:]...))
	}
	r.sys.Source(r.command(s, io, args...), args[1], func(script string) {
		err := r.err // start-up files are full of what Gate cannot parse, so it reads around that
		result = r.enter(&frame{args: args[1:], sourced: true}, s, func() outcome { return r.inline(script, parseAround, inside, io) })
		r.err = err
	})
	if len(result.all()) == 0 { // it may have been misread as always exiting
		return either(s)
	}
	return result
}

// enter follows body in a frame, then gives back the caller's arguments and locals.
func (r *reader) enter(f *frame, caller *state, body func() outcome) outcome {
	f.forks = r.forks
	r.calls = append(r.calls, f)
	result := body().plus(outcome{f.returned, f.returned})
	r.calls = r.calls[:len(r.calls)-1]
	return result.each(func(s *state) *state { return s.withArgs(caller.args).restore(f.locals, caller) })
}

// sourceFile is the value of $BASH_SOURCE.
func (e *expander) sourceFile() string {
	for _, f := range slices.Backward(e.calls) {
		if f.sourced {
			return f.args[0]
		}
	}
	return first(e.s.args)
}

// restore gives the named variables the values that they have in earlier.
func (s *state) restore(names []string, earlier *state) *state {
	next := *s
	for _, name := range names {
		if value, ok := earlier.vars.lookUp(name); ok {
			next.vars = next.vars.with(name, value)
		} else {
			next.vars = next.vars.without(name)
		}
	}
	return &next
}
