package catalog

import (
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// dispatch works out what the program is, and has it described.
func dispatch(in *invocation) {
	if !resolveName(in) {
		return
	}
	in.place.aim = newAim(in)
	run := len(in.call.Effects)
	added := in.emit(effect.Effect{Kind: effect.Run, Target: in.cmd.name})

	isFile := runAsFile(in)
	describe := builtin(in.cmd.name)
	known, done := applyEntry(in)
	if describe != nil && !done {
		describe(in)
	}
	if !known && describe == nil && !isFile {
		in.out.derive(in.cmd.Stdin)
		guessOutput(in)
	}
	if !done && !isFile && !in.traits.readOnly {
		guess(in, in.call.Effects[run:])
		noteMount(in)
		endsTerminal(in)
	}
	if !done && !in.traits.readOnly && (describe == nil || taskProgram(in.cmd.name) != nil) {
		noteWords(in, in.call.Effects[run:])
	}
	steersGate(in, in.call.Effects[run:])
	loadsSettings(in)
	if words := in.cmd.Args[1:]; len(words) == 1 && (words[0] == "--version" || words[0] == "--help") && !isFile {
		in.traits.readOnly = true
	}
	in.place.aim.finish(in.traits.readOnly && !isFile, in.call.Effects[run:])
	if added {
		in.call.Effects[run].ReadOnly = in.traits.readOnly && !isFile && !in.cmd.isLocalFile()
	}
	in.out.finish(in.cmd.name)
}

// resolveName reports whether the program's name can be worked out.
func resolveName(in *invocation) bool {
	given := in.cmd.Args[0]
	if strings.Contains(given, "/") {
		if pathname.IsPattern(in.cmd.name) && in.place.remote == "" {
			if matches := in.call.machine.Glob(in.disk().abs(given)); len(matches) == 1 {
				in.cmd.name = programName(matches[0])
			}
		}
		if original := in.disk().original(given); original != "" {
			in.cmd.name = programName(original)
		}
		in.rule = in.cmd.name
	}
	if !gap.In(in.cmd.name) && (len(in.cmd.name) < 2 || !strings.ContainsAny(in.cmd.name, "*?")) {
		return true
	}
	if in.visible(in.cmd.name) {
		in.unknown("runs a program whose name cannot be worked out (" + gap.Show(given) + ")")
	}
	in.out.derive(in.cmd.Args...)
	in.out.print(gap.Derive("$(…)", in.cmd.Stdin))
	return false
}
