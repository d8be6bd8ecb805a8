package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/sys/pathname"
)

// An invocation is one program being started. Its methods are the verbs that
// describe programs: in.delete(path), in.print(text), in.exec(args).
type invocation struct {
	*place
	shell.Command
	name     string           // the program: its base name, in lower case
	named    []string         // Args with name first, made when first needed
	rule     string           // what its effects are filed under
	out      *strings.Builder // what it prints
	readOnly bool             // it changes nothing but what its effects say
	derived  []string         // text that its output is made from, in a way that is not followed
	printed  bool             // out is all that it prints
}

func (p *place) start(c shell.Command) *invocation {
	in := &invocation{place: p, Command: c, out: new(strings.Builder)}
	if len(c.Args) > 0 {
		in.name = programName(c.Args[0])
		in.rule = in.name
	}
	return in
}

func programName(arg string) string {
	name := strings.ToLower(arg[strings.LastIndexAny(arg, `/\`)+1:])
	name = strings.TrimPrefix(name, "=") // zsh's =rm
	switch path.Ext(name) {
	case ".exe", ".cmd", ".com", ".bat":
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

// dispatch works out what the program is, and has it described.
func (in *invocation) dispatch() {
	if !in.resolveName() {
		return
	}
	run := len(in.Effects)
	in.emit(effect.Effect{Kind: effect.Run, Target: in.name})
	added := len(in.Effects) > run

	isFile := in.runAsFile()
	describe := builtin(in.name)
	known, done := in.applyEntry()
	if describe != nil && !done {
		describe(in)
	}
	if !known && describe == nil && !isFile {
		in.derive(in.Stdin)
		in.followDashes()
		in.guessOutput()
	}
	if !done && !in.readOnly && (describe == nil || taskProgram(in.name) != nil) {
		in.noteWords(in.Effects[run:])
	}
	if words := in.Args[1:]; len(words) == 1 && (words[0] == "--version" || words[0] == "--help") && !isFile {
		in.readOnly = true
	}
	if added {
		in.Effects[run].ReadOnly = in.readOnly && !isFile && !in.isLocalFile()
	}
	if !in.printed {
		in.out.WriteString(gap.Derive("$("+in.name+")", in.derived...) + "\n")
	}
}

// resolveName reports whether the program's name can be worked out.
func (in *invocation) resolveName() bool {
	given := in.Args[0]
	if strings.Contains(given, "/") {
		if pathname.IsPattern(in.name) && in.remote == "" {
			if matches := in.machine.Glob(in.abs(given)); len(matches) == 1 {
				in.name = programName(matches[0])
			}
		}
		if original := in.original(given); original != "" {
			in.name = programName(original)
		}
		in.rule = in.name
	}
	if !gap.In(in.name) && (len(in.name) < 2 || !strings.ContainsAny(in.name, "*?")) {
		return true
	}
	if in.visible(in.name) {
		in.unknown("runs a program whose name cannot be worked out (" + gap.Show(given) + ")")
	}
	in.derive(in.Args...)
	in.print(gap.Derive("$(…)", in.Stdin))
	return false
}

// isLocalFile reports whether the name may belong to a file of the project's own.
func (in *invocation) isLocalFile() bool {
	given := in.Args[0]
	return strings.Contains(given, "/") && !slices.Contains([]string{"/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"}, path.Dir(given))
}

// parse splits the arguments. values lists the options that take one.
func (in *invocation) parse(values string) argv.Args {
	return argv.Syntax{Values: values}.Parse(in.Args[1:])
}

// parseInOrder is like parse, but options end at the first operand.
func (in *invocation) parseInOrder(values string) argv.Args {
	return argv.Syntax{Values: values, InOrder: true}.Parse(in.Args[1:])
}

// print adds to the output, and says that the output is known.
func (in *invocation) print(text string) {
	in.out.WriteString(text)
	in.printed = true
}

// derive says that the output is made from texts, in a way that is not followed.
func (in *invocation) derive(texts ...string) { in.derived = append(in.derived, texts...) }

// from returns the invocation as if it had started in dir.
func (in *invocation) from(dir string) *invocation {
	if dir == "" {
		return in
	}
	moved := *in
	moved.Dir = in.abs(dir)
	return &moved
}

func (in *invocation) pinned() *shell.Span { return cmp.Or(in.span, &in.Span) }

func (in *invocation) origin() effect.Origin {
	if in.named == nil && len(in.Args) > 0 {
		in.named = append([]string{in.name}, in.Args[1:]...)
	}
	return effect.Origin{Args: in.named, Local: in.named != nil && in.isLocalFile(), Dir: in.Dir, Via: in.via, Start: in.pinned().Start, End: in.pinned().End}
}

// emit records an effect of this invocation.
func (in *invocation) emit(e effect.Effect) {
	e.Origin, e.Rule = in.origin(), cmp.Or(e.Rule, in.rule)
	if !e.Kind.OnPath() {
		e.Remote = in.remote
	}
	in.add(e)
}

// change records that a remote system or a local service is changed.
func (in *invocation) change(level effect.Level, rule, does, instead string) {
	in.emit(effect.Effect{Kind: effect.Change, Target: in.name, Level: level, Rule: rule, Does: does, Instead: instead})
}

// catastrophe records what no agent has a reason to do to this machine.
func (in *invocation) catastrophe(rule, does string) { in.change(effect.Catastrophic, rule, does, "") }

// contact records a request to a URL or a host.
func (in *invocation) contact(address string) {
	if address != "" {
		in.emit(effect.Effect{Kind: effect.Contact, Target: address})
	}
}

// unseen records that code runs which cannot be read beforehand.
func (in *invocation) unseen(rule, does, instead string) {
	in.emit(effect.Effect{Kind: effect.Unseen, Level: effect.Risky, Rule: rule, Does: does, Instead: instead})
}

// unknown is unseen for code that depends on a value from outside the call.
func (in *invocation) unknown(does string) {
	if !in.lenient {
		in.unseen("unknown-command", does, "Spell the command out.")
	}
}

// inside returns the place where the commands that this one starts are run.
func (in *invocation) inside() *place {
	inner := *in.place
	inner.via = new(in.origin())
	return &inner
}
