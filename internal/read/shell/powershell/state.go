package powershell

import (
	"maps"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// A state is one way that the shell might be. Whether a command succeeds
// cannot be known, so a statement may leave several.
type state struct {
	dir    string
	pushed []string
	vars   map[string]*value // by lower-case name
	jump   string            // break, continue, return or exit, while one is under way
	failed bool              // the latest Set-Location found no such folder
}

// maxStates is how many states are kept apart before they are merged into one.
const maxStates = 16

// snapshot returns a copy of the current state.
func (r *reader) snapshot() *state {
	r.budget.Text(16 * len(r.vars))
	s := *r.state
	s.vars = maps.Clone(s.vars)
	return &s
}

// fromEach follows step from every state that is still going.
func (r *reader) fromEach(step func()) {
	var ends []*state
	for _, s := range append([]*state{r.state}, r.forks...) {
		if r.state, r.forks = s, nil; s.jump == "" && r.budget.Step() {
			step()
		}
		ends = append(append(ends, r.state), r.forks...)
	}
	r.settle(ends)
}

// maybe follows each of steps as an alternative, of which one is taken.
func (r *reader) maybe(steps ...func()) {
	start, ends := r.state, r.forks
	for _, step := range steps {
		r.state, r.forks = start, nil
		r.state = r.snapshot()
		step()
		ends = append(append(ends, r.state), r.forks...)
	}
	r.settle(ends)
}

// settle makes ends the possible states, with one that is still going in front.
func (r *reader) settle(ends []*state) {
	var going, jumped []*state
	for _, s := range ends {
		group := &going
		if s.jump != "" {
			group = &jumped
		}
		if len(ends) == 1 || r.budget.Text(len(s.vars)*len(*group)) && !slices.ContainsFunc(*group, s.same) {
			*group = append(*group, s)
		}
	}
	if len(going) > maxStates {
		going = append(going[:maxStates/2], merged(going[maxStates/2:]))
	}
	if len(jumped) > maxStates {
		jumped = append(jumped[:maxStates/2], merged(jumped[maxStates/2:]))
	}
	if all := slices.Concat(going, jumped); len(all) > 0 {
		r.state, r.forks = all[0], all[1:]
	}
}

func (s *state) same(other *state) bool {
	return s.dir == other.dir && s.jump == other.jump && s.failed == other.failed && slices.Equal(s.pushed, other.pushed) &&
		maps.EqualFunc(s.vars, other.vars, sameValue)
}

func sameValue(a, b *value) bool {
	return a == b || a != nil && b != nil && a.kind == b.kind && a.text == b.text && a.rough == b.rough && slices.Equal(a.items, b.items)
}

// merged returns one state in which whatever differs between states is a gap.
func merged(states []*state) *state {
	s := states[0]
	for _, other := range states[1:] {
		if s.dir != other.dir {
			s.dir = gap.New(gap.Unknown, "$PWD")
		}
		if s.jump != other.jump {
			s.jump = "continue" // the jump that skips least
		}
		for name, v := range other.vars {
			if !sameValue(s.vars[name], v) {
				s.vars[name] = derived("$"+name, s.vars[name], v)
			}
		}
	}
	return s
}

// inEvery changes all the possible states.
func (r *reader) inEvery(change func(*state)) {
	change(r.state)
	for _, s := range r.forks {
		change(s)
	}
}

// land ends the named jumps.
func (r *reader) land(jumps string) {
	r.inEvery(func(s *state) {
		if listed(jumps, s.jump) {
			s.jump = ""
		}
	})
	r.settle(append([]*state{r.state}, r.forks...))
}

// unscoped returns a variable's key, and whether its name reaches beyond the current scope.
func unscoped(name string) (key string, global bool) {
	name = strings.ToLower(name)
	if scope, rest, ok := strings.Cut(name, ":"); ok && listed("global script local private using variable", scope) {
		return rest, scope == "global" || scope == "script"
	}
	return name, strings.HasPrefix(name, "env:")
}

func (r *reader) set(name string, v *value) {
	key, global := unscoped(name)
	// PowerShell refuses to set these, and goes on with the value they had.
	if listed("home null true false pid host pshome", key) || !r.budget.Text(v.size()) {
		return
	}
	if global {
		r.globals[key] = true
	}
	r.inEvery(func(s *state) { s.vars[key] = v })
}

// variable returns a variable's value. One that nothing sets may be empty, unless the script has tested it.
func (r *reader) variable(name string) *value {
	v := r.lookUp(name)
	if !v.is(textKind) || len(gap.UnsetIn(v.text)) == 0 {
		return v
	}
	return text(gap.Settle(v.text, func(label string) bool {
		label = strings.ToLower(label)
		if r.testing && gap.IfUnset(v.text) == "" {
			r.tested[label] = true
		}
		return r.tested[label]
	}))
}

func (r *reader) lookUp(name string) *value {
	key, _ := unscoped(name)
	if v, ok := r.vars[key]; ok {
		return v
	}
	if env, ok := strings.CutPrefix(key, "env:"); ok {
		if env == "homepath" {
			return text(strings.TrimPrefix(r.outer("HOME"), pathname.Volume(r.outer("HOME"))))
		}
		if env == "homedrive" {
			return text(pathname.Volume(r.outer("HOME")))
		}
		return rough(r.outer(strings.ToUpper(env)))
	}
	switch key {
	case "null":
		return nil
	case "true", "false":
		return boolean(key == "true")
	case "home":
		return rough(r.outer("HOME"))
	case "pwd":
		return file(r.dir)
	case "pshome":
		return rough("C:/Program Files/PowerShell/7")
	case "profile":
		return file(r.outer("HOME") + "/Documents/PowerShell/Microsoft.PowerShell_profile.ps1")
	case "psitem":
		return r.variable("_")
	case "executioncontext":
		return &value{kind: objectKind, text: key}
	}
	return text(gap.Unset("$" + name))
}

// locateScript sets the variables by which a script finds its own folder.
func (r *reader) locateScript(p string) {
	p = r.abs(pathname.FromWindows(p))
	r.set("psscriptroot", rough(pathname.Dir(p)))
	r.set("pscommandpath", rough(p))
	r.set("myinvocation", table(text("MyCommand"), table(text("Path"), rough(p), text("Definition"), rough(p))))
}

// changeDir follows Set-Location, which leaves the shell where it was if the folder is not there.
func (r *reader) changeDir(p string, stops bool) {
	move := func() { r.dir = r.abs(p) }
	if provider(p) != "" {
		r.dir = gap.New(gap.Unknown, p)
		return
	}
	if stops || strings.EqualFold(r.vars["erroractionpreference"].String(), "stop") || gap.In(p) || r.sys.IsDir(r.command(nil), p) {
		move()
		return
	}
	r.maybe(move, func() { r.failed = true })
}
