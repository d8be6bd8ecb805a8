package catalog

import (
	"slices"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// gateItself describes Gate's own commands. An agent may look, and may not steer.
func gateItself(in *invocation) {
	args := in.parseInOrder("--data --listen --database")
	command := args.Word(0)
	rest := args.From(1)
	help := args.Has("-h --help") || len(rest) == 1 && (rest[0] == "--help" || rest[0] == "-h")
	switch {
	case help || slices.Contains([]string{"check", "doctor", "audit", "scan", "help", "version", "completion"}, command):
		in.readOnly = true
	case gap.In(command):
		in.unknown("runs one of Gate's commands that cannot be worked out")
	case slices.Contains([]string{"approve", "kill", "resume", "mode", "trust", "login", "logout", "link", "key"}, command):
		in.emit(effect.Effect{
			Kind: effect.Change, Target: "gate", Level: effect.Catastrophic, Rule: "gate.control",
			Does: "uses " + in.name + " " + command + ", a control that is the person's alone", Instead: "Ask the person to run it.",
		})
	case command == "run" || command == "shadow":
		inner := *in
		inner.Args = args.From(0)
		own := inner.parseInOrder("--timeout --write --project --agent --resume")
		if command == "shadow" && own.Has("--accept --reject") {
			in.change(effect.Risky, "gate.shadow", "settles a shadow's changes, which is for the person to do", "Ask the person to run it.")
		}
		in.exec(own.From(0))
	case command == "redact":
		in.readOnly = true
		in.input(rest)
	case in.name == "gate" && command != "" && !slices.Contains(rest, "--dry-run") && !slices.Contains(rest, "--list"):
		in.change(effect.Risky, "gate."+command, "changes Gate's own set-up or records with gate "+command, "Ask the person to run it.")
	}
}
