package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
)

// guessOutput takes an unknown program to replace the file, if there is one, that its output option names.
func guessOutput(in *invocation) {
	const names = "-o --output --out --outfile --out-file --output-file"
	args := in.cmd.parse(names)
	for _, option := range args.Find(names) {
		given, p := args.Raw[option.At], option.Value
		if option.Name == "-o" && len(given) > len("-ao") && !strings.HasPrefix(given, "-o") { // a word such as -info
			continue
		}
		if isDir, exists := in.disk().stat(p); exists && !isDir && !strings.HasPrefix(p, "/dev/") {
			in.overwrite(p)
		}
	}
}

// noteWords records what a program's bare words suggest. They are no ground for
// a question, except to a person who keeps an allowlist or asks about the notable.
func noteWords(in *invocation, known []effect.Effect) {
	for _, arg := range in.cmd.Args[1:] {
		if strings.HasPrefix(arg, "-") {
			_, arg, _ = strings.Cut(arg, "=")
		}
		if entry.Like("http://*|https://*|git+*://*|ftp://*|ws://*|wss://*", arg) && !strings.Contains(arg, " ") {
			in.contact(arg)
		}
	}
	if slices.ContainsFunc(known, func(e effect.Effect) bool { return e.Level > effect.Routine }) {
		return
	}
	args := in.cmd.parse("")
	for i, word := range append([]string{in.cmd.name}, args.Words()[:min(2, len(args.Operands))]...) {
		isFile := i > 0 && strings.ContainsAny(word, "./")
		for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune(":-_.", r) }) {
			if !isFile && entry.Like("deploy|publish|release|migrate|drop|truncate|destroy|delete|purge|rm", part) {
				in.change(effect.Notable, "verb", "runs "+in.cmd.name+", which by its words may "+part+" something", "")
				return
			}
		}
	}
	if args.Has("--force") {
		in.change(effect.Notable, "verb", "runs "+in.cmd.name+" with --force", "")
	}
}
