package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// The options of Gate's own programs. They are read in the long style, so that -name counts as --name does.
const (
	sandboxValues = "--timeout --write --project --agent --resume --deadline"         // of run and shadow
	setUpValues   = "--wait --binary --plugin --run --to --phone --url --port --mode" // of the commands that have a preview
	setUpFlags    = "--dry-run --list --all --yes --project --takeover --stat --keep --discard --service --no-keychain --managed"
	serverValues  = "--data --database --listen --url --tls-cert --tls-key --retention"
)

// gateItself describes Gate's own commands. An agent may look, and may not steer.
func gateItself(in *invocation) {
	args := argv.Syntax{Style: argv.Long, InOrder: true}.Parse(in.cmd.Args[1:])
	command, rest := args.Word(0), args.From(1)
	switch {
	case wantsGateHelp(args) || entry.Like("check|doctor|audit|report|scan|help|version|completion", command):
		in.traits.readOnly = true
	case gap.In(command):
		in.unknown("runs one of Gate's commands that cannot be worked out")
	case command == "allow" && len(rest) > 0 && !slices.ContainsFunc(rest, func(word string) bool { return !entry.Like("--list|--suggest|--json", word) }):
		in.traits.readOnly = true
	case command == "setup" && onlyPreviews(command, rest):
	case entry.Like("setup|allow|away|back|approve|kill|resume|mode|trust|login|logout|link|key", command):
		usesControl(in, command)
	case entry.Like("run|shadow|mcp", command):
		own := argv.Syntax{Style: argv.Long, Values: sandboxValues, InOrder: true}.Parse(rest)
		if command == "shadow" && own.Has("--accept --reject") {
			in.tamper(effect.Risky, "gate.shadow", "settles a shadow's changes, which is for the person to do", "Ask the person to run it.")
		}
		in.exec(own.From(0))
	case command == "redact":
		in.traits.readOnly = true
		if text := in.input(rest); holdsSecret(text) { // which may be written back over the original
			in.out.add(gap.Replace(in.byLines(text), "[REDACTED]"))
		}
	case command != "" && !onlyPreviews(command, rest):
		in.tamper(effect.Risky, "gate."+command, "changes Gate's own set-up or records with gate "+command, "Ask the person to run it.")
	}
}

// gateServer differs from gate in that its options may come before its command.
func gateServer(in *invocation) {
	args := argv.Syntax{Style: argv.Long, Values: serverValues}.Parse(in.cmd.Args[1:])
	explains := entry.Like("help|version|completion", args.Word(0)) && !args.Operands[0].Doubtful
	if in.traits.readOnly = explains || wantsGateHelp(args); in.traits.readOnly {
		return
	}
	// Any word may be the command, since one before it may be the value of an option that is not listed.
	for _, word := range args.Words() {
		switch {
		case entry.Like("link|key|user|token|backup|restore", word): // a backup holds the key
			usesControl(in, word)
			return
		case gap.In(word):
			in.unknown("runs one of Gate's commands that cannot be worked out")
		}
	}
}

func usesControl(in *invocation, command string) {
	in.tamper(effect.Catastrophic, "gate.control", "uses "+in.cmd.name+" "+command+", a control that is the person's alone", "Ask the person to run it.")
}

// wantsGateHelp accepts only a request that is no other option's value, and that nothing after it takes back.
func wantsGateHelp(args argv.Args) bool {
	isOption := func(word string) bool { return strings.HasPrefix(word, "-") || gap.In(word) }
	i := slices.IndexFunc(args.Raw, isOption)
	if i < 0 || !entry.Like("-h|-help|--help", args.Raw[i]) {
		return false
	}
	if i == 0 {
		return !slices.ContainsFunc(args.Raw[1:], isOption)
	}
	return i == 1 && len(args.Raw) == 2
}

// onlyPreviews reports whether a command is sure to do no more than show what it would do, or what there is.
func onlyPreviews(command string, rest []string) bool {
	var preview string
	switch command {
	case "setup", "install", "uninstall":
		preview = "--dry-run"
	case "undo", "review", "rewind":
		preview = "--list"
	default:
		return false
	}
	args := argv.Syntax{Style: argv.Long, Values: setUpValues}.Parse(rest)
	// An option that is not known may take the next word as its value, and a word that is not known may be an option.
	allKnown := len(args.Find(setUpValues+" "+setUpFlags)) == len(args.Options) &&
		!slices.ContainsFunc(args.Words(), func(word string) bool { return gap.In(word) || pathname.IsPattern(word) })
	return allKnown && args.Strictly().Has(preview)
}
