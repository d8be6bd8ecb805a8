package posix

import (
	"maps"
	"slices"

	"mvdan.cc/sh/v3/expand"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/zsh"
)

// maxStates is how many states are kept apart. Past it, what differs between them is unknown.
const maxStates = 4

// A state is one way the shell might be. It is never changed, only copied.
type state struct {
	vars         *table
	functions    map[string][]function // what each name may stand for
	args         []string              // $0, $1 and so on
	dir          string
	pushed       []string // by pushd
	exitsOnError bool     // set -e
	tracing      bool     // set -x
	options      zsh.Options
	absent       string // a file that a test on the way here found missing
	// succeeded does not keep states apart: two that are otherwise equal keep what both have.
	succeeded shell.Safeguards
}

func (s *state) with(name string, value expand.Variable) *state {
	next := *s
	value.Exported = value.Exported || s.vars.get(name).Exported
	next.vars = s.vars.with(name, value)
	return &next
}

func (s *state) withUnknown(name string) *state {
	return s.with(name, text(gap.New(gap.Unknown, "$"+name)))
}

func (s *state) withFunction(name string, f function) *state {
	next := *s
	next.functions = make(map[string][]function, len(s.functions)+1)
	maps.Copy(next.functions, s.functions)
	next.functions[name] = []function{f}
	return &next
}

func (s *state) meanings(name string) []function {
	if defined := s.functions[name]; defined != nil {
		return defined
	}
	return []function{{}}
}

func (s *state) withArgs(args []string) *state {
	next := *s
	next.args = args
	return &next
}

func (s *state) without(file string) *state {
	if s.absent == file {
		return s
	}
	next := *s
	next.absent = file
	return &next
}

func (s *state) after(succeeded shell.Safeguards) *state {
	next := *s
	next.succeeded = succeeded
	return &next
}

func (s *state) in(dir string) *state {
	next := *s.with("OLDPWD", text(s.dir))
	next.dir, next.absent = dir, ""
	return &next
}

func text(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func array(values []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: values}
}

// exported is the environment of a program started from s.
func (s *state) exported(outer shell.Env) shell.Env {
	return func(name string) string {
		if name == "PWD" {
			return s.dir
		}
		inherited := outer(name)
		if value, set := s.vars.lookUp(name); set && (value.Exported || !gap.In(inherited)) {
			return value.String()
		}
		return inherited
	}
}

func (s *state) equal(t *state) bool {
	return s == t || s.dir == t.dir && s.absent == t.absent && s.exitsOnError == t.exitsOnError && slices.Equal(s.args, t.args) &&
		slices.Equal(s.pushed, t.pushed) && s.tracing == t.tracing && s.options == t.options && s.vars.equal(t.vars) &&
		maps.EqualFunc(s.functions, t.functions, slices.Equal)
}

// merge returns a state that stands for both.
func (s *state) merge(t *state) *state {
	next := *s
	next.exitsOnError, next.tracing, next.absent = s.exitsOnError && t.exitsOnError, s.tracing || t.tracing, ""
	if !maps.EqualFunc(s.functions, t.functions, slices.Equal) {
		next.functions = eitherFunctions(s, t)
	}
	if s.dir != t.dir {
		next.dir = gap.New(gap.Unknown, "$PWD")
	}
	if !slices.Equal(s.pushed, t.pushed) {
		next.pushed = nil
	}
	if !slices.Equal(s.args, t.args) {
		next.args = unknownArgs(s.args)
	}
	for name := range s.vars.differences(t.vars) {
		next.vars = next.vars.with(name, text(gap.Derive("$"+name, s.vars.get(name).String(), t.vars.get(name).String())))
	}
	next.succeeded, next.options = s.succeeded.Among(t.succeeded), s.options|t.options
	return &next
}

func eitherFunctions(s, t *state) map[string][]function {
	merged := map[string][]function{}
	for _, functions := range []map[string][]function{s.functions, t.functions} {
		for name := range functions {
			own := s.meanings(name)
			merged[name] = slices.Concat(own, slices.DeleteFunc(slices.Clone(t.meanings(name)), func(f function) bool { return slices.Contains(own, f) }))
		}
	}
	return merged
}

func unknownArgs(args []string) []string {
	unknown := gap.New(gap.Unknown, "$@")
	return []string{first(args), unknown, unknown, unknown}
}

func first(args []string) string {
	if len(args) == 0 {
		return "sh"
	}
	return args[0]
}

// states are all the ways the shell might be at one point. None means that
// the point is never reached.
type states []*state

func (all states) plus(more ...*state) states {
	for _, s := range more {
		switch i := slices.IndexFunc(all, s.equal); {
		case i >= 0 && len(all[i].succeeded) == 0:
		case i >= 0:
			all = slices.Clone(all)
			all[i] = all[i].after(all[i].succeeded.Among(s.succeeded))
		case len(all) < maxStates:
			all = append(slices.Clip(all), s)
		default:
			all = append(slices.Clone(all[:maxStates-1]), all[maxStates-1].merge(s))
		}
	}
	return all
}

// An outcome is where a statement leaves the shell, by exit status.
type outcome struct{ ok, failed states }

func either(s *state) outcome { return outcome{states{s}, states{s}} }

func (o outcome) all() states { return o.ok.plus(o.failed...) }

func (o outcome) not() outcome { return outcome{o.failed, o.ok} }

func (o outcome) plus(p outcome) outcome {
	return outcome{o.ok.plus(p.ok...), o.failed.plus(p.failed...)}
}

// each applies change to every state.
func (o outcome) each(change func(*state) *state) (changed outcome) {
	for _, s := range o.ok {
		changed.ok = changed.ok.plus(change(s))
	}
	for _, s := range o.failed {
		changed.failed = changed.failed.plus(change(s))
	}
	return changed
}

// succeeded returns the safeguards that hold if the statement did not fail.
func (o outcome) succeeded() shell.Safeguards {
	if len(o.ok) == 0 {
		return nil
	}
	common := o.ok[0].succeeded
	for _, s := range o.ok[1:] {
		common = common.Among(s.succeeded)
	}
	return common
}
