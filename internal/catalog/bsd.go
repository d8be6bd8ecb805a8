package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
)

// bsdProgram returns the programs of macOS and the BSDs that need logic.
func bsdProgram(name string) func(*invocation) {
	switch name {
	case "osascript":
		return osascript
	case "ditto":
		return ditto
	case "chflags":
		return changeFlags
	case "apply":
		return applyToEach
	case "open":
		return openFiles
	case "plistbuddy":
		return plistBuddy
	case "genv":
		return env
	}
	return nil
}

// ditto copies the content of folders into another, or packs or unpacks an archive.
func ditto(in *invocation) {
	args := in.cmd.parse("--arch --bom --zlibCompressionLevel")
	paths := args.Words()
	if len(paths) < 2 {
		return
	}
	sources, target := paths[:len(paths)-1], paths[len(paths)-1]
	switch {
	case args.Has("-c"):
		in.cmd.readAs(slices.Concat([]string{"tar", "-cf", target}, sources))
		tar(in)
	case args.Has("-x"):
		in.cmd.readAs([]string{"tar", "-xf", sources[0], "-C", target})
		tar(in)
	default:
		for i, source := range sources {
			if in.disk().isDir(source) {
				sources[i] += "/."
			}
		}
		in.cmd.readAs(slices.Concat([]string{"cp", "-R"}, sources, []string{target}))
		copyFiles(in)
	}
}

func changeFlags(in *invocation) {
	args := in.cmd.parse("")
	for _, p := range args.From(1) {
		in.onPath(p, effect.Effect{Kind: effect.Permit, Tree: args.Has("-R"), Bare: entry.Like("hidden|nohidden", args.Word(0))})
	}
}

// applyToEach is apply, which runs a command once for each argument.
func applyToEach(in *invocation) {
	args := in.cmd.parseInOrder("-a")
	if in.traits.readOnly = args.Has("-d"); in.traits.readOnly {
		return
	}
	code := strings.ReplaceAll(args.Word(0), "%1", `"$1"`)
	if code == args.Word(0) {
		code += ` "$1"`
	}
	for _, item := range args.From(1) {
		in.shell(code, "sh", item)
	}
}

// openFiles is open, which has a terminal run a script as a double click would.
func openFiles(in *invocation) {
	args := in.cmd.parse("-a -b -s --env --stdin --stdout --stderr")
	application := strings.ToLower(args.Value("-a -b"))
	for _, p := range args.Words() {
		byDefault := application == "" && entry.Like("*.command|*.tool", p) && !args.Has("-e -t -R")
		inTerminal := entry.Like("*terminal*|*iterm*", application) && !in.disk().isDir(p)
		if byDefault || inTerminal {
			in.beside().exec([]string{in.disk().abs(p)})
		}
	}
}

func plistBuddy(in *invocation) {
	args := in.cmd.parse("-c")
	commands := args.Values("-c")
	in.traits.readOnly = len(commands) > 0 && !slices.ContainsFunc(commands, func(command string) bool {
		return !strings.HasPrefix(strings.ToLower(command), "print")
	})
	if in.traits.readOnly {
		in.out.derive(in.input(args.Words()))
	} else {
		in.edit(args.Word(0))
	}
}
