package catalog

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"agentgate/internal/catalog/entry"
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
	in.traits.readOnly = true
	in.out.print("")
}

func echo(in *invocation) {
	words, flags := in.cmd.Args[1:], ""
	for len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' && strings.Trim(words[0][1:], "neE") == "" {
		flags, words = flags+words[0], words[1:]
	}
	text := strings.Join(words, " ")
	if strings.Contains(flags, "e") {
		text, _, _ = formatted("%b", []string{text})
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	in.traits.readOnly = true
	in.out.print(text)
}

func printf(in *invocation) {
	silent(in)
	words := in.cmd.parseInOrder("").Words()
	if len(words) == 0 {
		return
	}
	for format, rest := words[0], words[1:]; in.call.budget.Step(); {
		text, used, err := formatted(format, rest)
		if err != nil {
			in.out.print(gap.Derive("$(printf)", words...))
			return
		}
		in.out.print(text)
		if rest = rest[used:]; used == 0 || len(rest) == 0 || !in.call.budget.Text(len(text)) {
			return
		}
	}
}

// formatted applies printf's format once, and returns how many arguments that used.
func formatted(format string, args []string) (text string, used int, err error) {
	text = gap.Unescape(func(texts []string) (text string) {
		text, used, err = expand.Format(nil, texts[0], texts[1:])
		return text
	}, append([]string{format}, args...)...)
	return text, used, err
}

func cat(in *invocation) {
	in.traits.readOnly = true
	in.out.print(in.input(in.cmd.parse("").Words()))
}

func tee(in *invocation) {
	args, text := in.cmd.parse(""), in.cmd.Stdin
	if text == "" {
		text = gap.New(gap.Unknown, "input")
	}
	for _, p := range args.Words() {
		if args.Has("-a --append") {
			in.appendTo(p, text)
		} else {
			if in.cmd.name != "sponge" { // which reads all before it writes
				emptiesOwnInput(in, p)
			}
			in.write(p, text)
		}
	}
	in.out.print(in.cmd.Stdin)
}

// someLines passes all of its input on, which takes in whatever it would print.
func someLines(in *invocation) {
	args := in.cmd.parse("-n --lines -c --bytes -o --output -k --key -t -T -S")
	if strings.HasSuffix(in.cmd.name, "sort") || strings.HasSuffix(in.cmd.name, "uniq") {
		args = in.cmd.parse("-o --output -k --key -t -T -S")
	}
	paths, output := args.Words(), args.Value("-o --output")
	if strings.HasSuffix(in.cmd.name, "uniq") && len(paths) == 2 {
		paths, output = paths[:1], paths[1]
	}
	text := in.input(paths)
	if entry.Like("*head|*tail", in.cmd.name) && len(paths) < 2 && holdsSecret(text) {
		text = headOrTail(in, text)
	}
	if in.traits.readOnly = output == ""; !in.traits.readOnly {
		in.write(output, cmp.Or(text, gap.New(gap.Unknown, "input")))
		text = ""
	}
	in.out.print(text)
}

func translate(in *invocation) {
	in.traits.readOnly = true
	args := in.cmd.parse("")
	separators := !slices.ContainsFunc(args.Words(), func(set string) bool {
		return !slices.Contains([]string{`\n`, `\0`, `\r`, `\r\n`, " ", "\n"}, set)
	})
	switch {
	case separators && args.Has("-d"):
		in.out.print(strings.TrimSpace(in.cmd.Stdin))
	case separators:
		in.out.print(in.cmd.Stdin)
	default:
		in.out.derive(in.cmd.Stdin)
	}
}

func reverse(in *invocation) {
	in.traits.readOnly = true
	text := in.input(in.cmd.parse("").Words())
	if gap.In(text) {
		in.out.derive(text)
		return
	}
	for line := range strings.Lines(text) {
		runes := []rune(strings.TrimSuffix(line, "\n"))
		slices.Reverse(runes)
		in.out.print(string(runes) + "\n")
	}
}

func cut(in *invocation) {
	in.traits.readOnly = true
	args := in.cmd.parse("-d --delimiter -f --fields -c --characters -b --bytes")
	text := in.input(args.Words())
	if namesOnly := args.Value("-d --delimiter") == "=" && args.Value("-f --fields") == "1"; namesOnly {
		text = withoutValues(text)
	}
	if holdsSecret(text) {
		text = cutLines(in, args, text)
	}
	in.out.derive(text)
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
	in.traits.readOnly = true
	args := in.cmd.parse("-w --wrap -l -s -c -g -o --output")
	text := in.input(args.Words()[:min(1, len(args.Operands))])
	if output := args.Value("-o --output"); output != "" && in.cmd.name != "xxd" {
		in.traits.readOnly = false
		defer func() { in.write(output, gap.Derive(output, text)) }()
	}
	if !args.Has("-d -D --decode -r") {
		in.out.derive(text)
		return
	}
	packed := strings.Join(strings.Fields(text), "")
	plain, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(packed, "="))
	if in.cmd.name == "xxd" {
		plain, err = hex.DecodeString(packed)
	}
	// What decodes is followed, so that its worst is seen, but it was hidden all the same.
	hidden := gap.Derive(in.cmd.name, text, gap.New(gap.Decoded, in.cmd.name))
	if err != nil || gap.In(text) {
		plain = nil
	}
	in.out.print(gap.Inert(string(plain)) + hidden)
}

func ls(in *invocation) {
	in.traits.readOnly = true
	args := in.cmd.parse("-I --ignore -w")
	paths := args.Words()
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, p := range paths {
		in.list(p)
		switch {
		case args.Has("-l -R -s -i -n -g -o") || gap.In(p):
			in.out.print(gap.New(gap.Unknown, "$(ls)") + "\n")
		case in.disk().isDir(p) && !args.Has("-d"):
			in.out.print(namesIn(p) + "\n")
		default:
			in.out.print(p + "\n")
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
	in.traits.readOnly = true
	args := in.cmd.parse("-s --relative-to")
	name := args.Word(0)
	switch program := strings.TrimPrefix(in.cmd.name, "g"); {
	case program == "pwd":
		name = in.cmd.Dir
	case program == "whoami":
		name = in.cmd.Env("USER")
	case name == "" || args.Has("--relative-to") || program == "readlink" && !args.Has("-f -e -m") || gap.In(path.Base(name)):
		name = gap.Derive("$("+program+")", name)
	case program == "which":
		name = gap.New(gap.Unknown, "$(which)") + "/" + name
	case program == "dirname":
		name = path.Dir(name)
	case program == "basename":
		name = strings.TrimSuffix(path.Base(name), args.Word(1))
	default:
		name = in.disk().realPath(name)
	}
	in.out.print(name + "\n")
}
