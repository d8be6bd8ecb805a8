package catalog

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"agentgate/internal/effect/gap"
)

// textProgram lists the programs whose output is worth knowing, because it may
// go on to be a path, a command or a secret on its way out.
func textProgram(name string) func(*invocation) {
	switch name {
	case "echo", "print":
		return echo
	case "printf":
		return printf
	case "cat":
		return cat
	case "tee", "sponge":
		return tee
	case "head", "tail", "sort", "uniq":
		return someLines
	case "tr":
		return translate
	case "rev":
		return reverse
	case "cut":
		return cut
	case "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack":
		return grep
	case "sed":
		return sed
	case "base64", "base32", "xxd":
		return decode
	case "ls":
		return ls
	case "pwd", "dirname", "basename", "realpath", "readlink", "which", "whoami":
		return nameOf
	case "true", "false", ":", "sleep", "wait", "test", "[":
		return silent
	}
	return nil
}

func silent(in *invocation) {
	in.readOnly = true
	in.print("")
}

func echo(in *invocation) {
	words, flags := in.Args[1:], ""
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' && strings.Trim(words[0][1:], "neE") == "" {
		flags, words = flags+words[0], words[1:]
	}
	text := strings.Join(words, " ")
	if strings.Contains(flags, "e") {
		text, _, _ = expand.Format(nil, "%b", []string{text})
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	in.readOnly = true
	in.print(text)
}

func printf(in *invocation) {
	silent(in)
	words := in.parseInOrder("").Words()
	if len(words) == 0 {
		return
	}
	for format, rest := words[0], words[1:]; in.budget.Step(); {
		text, used, err := expand.Format(nil, format, append([]string{}, rest...))
		if err != nil {
			in.print(gap.Derive("$(printf)", words...))
			return
		}
		in.print(text)
		if rest = rest[used:]; used == 0 || len(rest) == 0 || !in.budget.Text(len(text)) {
			return
		}
	}
}

func cat(in *invocation) {
	in.readOnly = true
	in.print(in.input(in.parse("").Words()))
}

func tee(in *invocation) {
	args, text := in.parse(""), in.Stdin
	if text == "" {
		text = gap.New(gap.Unknown, "input")
	}
	for _, p := range args.Words() {
		if args.Has("-a --append") {
			in.appendTo(p, text)
		} else {
			in.write(p, text)
		}
	}
	in.print(in.Stdin)
}

// someLines passes all of its input on, which takes in whatever it would print.
func someLines(in *invocation) {
	args := in.parse("-n --lines -c --bytes -o --output -k --key -t -T -S")
	if strings.HasSuffix(in.name, "sort") || strings.HasSuffix(in.name, "uniq") {
		args = in.parse("-o --output -k --key -t -T -S")
	}
	paths, output := args.Words(), args.Value("-o --output")
	if strings.HasSuffix(in.name, "uniq") && len(paths) == 2 {
		paths, output = paths[:1], paths[1]
	}
	text := in.input(paths)
	if in.readOnly = output == ""; !in.readOnly {
		in.write(output, cmp.Or(text, gap.New(gap.Unknown, "input")))
		text = ""
	}
	in.print(text)
}

func translate(in *invocation) {
	in.readOnly = true
	args := in.parse("")
	separators := !slices.ContainsFunc(args.Words(), func(set string) bool {
		return !slices.Contains([]string{`\n`, `\0`, `\r`, `\r\n`, " ", "\n"}, set)
	})
	switch {
	case separators && args.Has("-d"):
		in.print(strings.TrimSpace(in.Stdin))
	case separators:
		in.print(in.Stdin)
	default:
		in.derive(in.Stdin)
	}
}

func reverse(in *invocation) {
	in.readOnly = true
	text := in.input(in.parse("").Words())
	if gap.In(text) {
		in.derive(text)
		return
	}
	for line := range strings.Lines(text) {
		runes := []rune(strings.TrimSuffix(line, "\n"))
		slices.Reverse(runes)
		in.print(string(runes) + "\n")
	}
}

func cut(in *invocation) {
	in.readOnly = true
	args := in.parse("-d --delimiter -f --fields -c --characters -b --bytes")
	text := in.input(args.Words())
	if namesOnly := args.Value("-d --delimiter") == "=" && args.Value("-f --fields") == "1"; namesOnly {
		text = withoutValues(text)
	}
	in.derive(text)
}

// withoutValues is what is left of NAME=value lines once the values are cut
// off. A secret that is not such a list, as a private key is not, stays one.
func withoutValues(text string) string {
	if secret, ok := gap.Find(text, gap.Secret); ok && isList(text, secret) {
		return gap.New(gap.Unknown, "names")
	}
	return text
}

func isList(text, secret string) bool {
	if strings.HasPrefix(secret, "$") {
		return strings.Contains(text, "="+gap.New(gap.Secret, secret))
	}
	return strings.Contains(secret, "env") || strings.HasSuffix(secret, ".vars") || strings.HasSuffix(secret, "credentials")
}

func decode(in *invocation) {
	in.readOnly = true
	args := in.parse("-w --wrap -l -s -c -g -o --output")
	text := in.input(args.Words()[:min(1, len(args.Operands))])
	if output := args.Value("-o --output"); output != "" && in.name != "xxd" {
		in.readOnly = false
		defer func() { in.write(output, gap.Derive(output, text)) }()
	}
	if !args.Has("-d -D --decode -r") {
		in.derive(text)
		return
	}
	packed := strings.Join(strings.Fields(text), "")
	plain, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(packed, "="))
	if in.name == "xxd" {
		plain, err = hex.DecodeString(packed)
	}
	// What decodes is followed, so that its worst is seen, but it was hidden all the same.
	hidden := gap.Derive(in.name, text, gap.New(gap.Decoded, in.name))
	if err != nil || gap.In(text) {
		plain = nil
	}
	in.print(string(plain) + hidden)
}

func ls(in *invocation) {
	in.readOnly = true
	args := in.parse("-I --ignore -w")
	paths := args.Words()
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, p := range paths {
		in.list(p)
		switch {
		case args.Has("-l -R -s -i -n -g -o") || gap.In(p):
			in.print(gap.New(gap.Unknown, "$(ls)") + "\n")
		case in.isDir(p) && !args.Has("-d"):
			in.print(namesIn(p) + "\n")
		default:
			in.print(p + "\n")
		}
	}
}

func namesIn(folder string) string {
	if folder == "." {
		return "*"
	}
	return gap.New(gap.Unknown, "$(ls)")
}

// nameOf describes the programs that print a name worked out from their argument.
func nameOf(in *invocation) {
	in.readOnly = true
	args := in.parse("-s --relative-to")
	name := args.Word(0)
	switch program := strings.TrimPrefix(in.name, "g"); {
	case program == "pwd":
		name = in.Dir
	case program == "whoami":
		name = in.Env("USER")
	case name == "" || args.Has("--relative-to") || program == "readlink" && !args.Has("-f -e -m") || gap.In(path.Base(name)):
		name = gap.Derive("$("+program+")", name)
	case program == "which":
		name = gap.New(gap.Unknown, "$(which)") + "/" + name
	case program == "dirname":
		name = path.Dir(name)
	case program == "basename":
		name = strings.TrimSuffix(path.Base(name), args.Word(1))
	default:
		name = in.realPath(name)
	}
	in.print(name + "\n")
}

func (in *invocation) realPath(p string) string {
	target, remote := in.follow(p)
	if remote != "" || gap.In(target) {
		return target
	}
	return in.machine.Resolve(target)
}
