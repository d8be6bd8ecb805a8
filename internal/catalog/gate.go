package catalog

import (
	"slices"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// gateItself describes Gate's own commands. An agent may look, and may not steer.
func gateItself(in *invocation) {
	args := in.cmd.parseInOrder("--data --listen --database")
	command := args.Word(0)
	rest := args.From(1)
	help := args.Has("-h --help") || len(rest) == 1 && (rest[0] == "--help" || rest[0] == "-h")
	switch {
	case help || slices.Contains([]string{"check", "doctor", "audit", "scan", "help", "version", "completion"}, command):
		in.traits.readOnly = true
	case gap.In(command):
		in.unknown("runs one of Gate's commands that cannot be worked out")
	case slices.Contains([]string{"approve", "kill", "resume", "mode", "trust", "login", "logout", "link", "key"}, command):
		in.emit(effect.Effect{
			Kind: effect.Change, Target: "gate", Level: effect.Catastrophic, Concern: effect.Tampers, Rule: "gate.control",
			Does: "uses " + in.cmd.name + " " + command + ", a control that is the person's alone", Instead: "Ask the person to run it.",
		})
	case command == "run" || command == "shadow":
		own := argv.Syntax{Values: "--timeout --write --project --agent --resume", InOrder: true}.Parse(rest)
		if command == "shadow" && own.Has("--accept --reject") {
			in.tamper(effect.Risky, "gate.shadow", "settles a shadow's changes, which is for the person to do", "Ask the person to run it.")
		}
		in.exec(own.From(0))
	case command == "redact":
		in.traits.readOnly = true
		in.input(rest)
	case in.cmd.name == "gate" && command != "" && !slices.Contains(rest, "--dry-run") && !slices.Contains(rest, "--list"):
		in.tamper(effect.Risky, "gate."+command, "changes Gate's own set-up or records with gate "+command, "Ask the person to run it.")
	}
}
