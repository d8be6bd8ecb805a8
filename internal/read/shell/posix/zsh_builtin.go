package posix

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell/zsh"
	"agentgate/internal/sys/pathname"
)

// zshBuiltin follows what only zsh has, mostly as the command that does the
// same elsewhere. It reports whether args is one of those.
func (r *reader) zshBuiltin(args []string, s *state, io streams) (outcome, bool) {
	// Nothing else has these names, so they count even where the shell is not known to be zsh.
	switch name := args[0]; name {
	case "zmv", "zcp", "zln":
		return r.zmv(args, s, io), true
	case "zargs":
		return r.zargs(args[1:], s, io), true
	case "zf_rm", "zf_rmdir", "zf_mv", "zf_ln", "zf_mkdir", "zf_chmod", "zf_chown", "zf_chgrp":
		return r.program(append([]string{name[len("zf_"):]}, args[1:]...), s, io), true
	}
	if !r.zsh {
		return outcome{}, false
	}
	if next := r.zshSetting(args, s, io); next != nil {
		return either(next), true
	}
	switch operands, flags := readOperands(args[1:], ""); {
	case args[0] == "emulate" && len(operands) > 0:
		return r.emulate(operands, s, io), true
	case args[0] == "print":
		return r.print(args[1:], s, io), true
	case args[0] == "coproc" || args[0] == "-":
		return r.prefixed(args, s, io), true
	case args[0] == "sched" && len(operands) > 1:
		return r.eval(strings.Join(operands[1:], " "), s, io), true
	case args[0] == "fc" && strings.ContainsAny(flags, "WA") && len(operands) > 0:
		r.sys.Write(r.command(s, io, args...), operands[0], gap.New(gap.Unknown, "history"), strings.Contains(flags, "A"))
		return either(s), true
	case len(args) == 1 && isFolderName(args[0]): // with AUTO_CD, which many start-up files set
		return r.changeDir([]string{"cd", args[0]}, s, io).plus(r.program(args, s, io)), true
	}
	if same := elsewhere(args); same != nil {
		return r.program(same, s, io), true
	}
	return outcome{}, false
}

// zshSetting returns the state after a builtin that only changes the shell, or nil if args is not one.
func (r *reader) zshSetting(args []string, s *state, io streams) *state {
	switch operands, flags := readOperands(args[1:], ""); {
	case args[0] == "setopt" || args[0] == "unsetopt":
		next := *s
		for _, name := range operands {
			r.setOption(&next, name, args[0] == "setopt")
		}
		return &next
	case args[0] == "autoload" || args[0] == "zmodload":
		return s
	case args[0] == "hash" && flags == "d":
		return s.withNamedFolders(operands, r.expander(s, io).Get("HOME").String())
	case args[0] == "set" && flags == "A" && len(operands) > 0:
		return s.with(operands[0], array(operands[1:]))
	case args[0] == "shift" && len(operands) > 0 && syntax.ValidName(operands[len(operands)-1]):
		name := operands[len(operands)-1]
		return s.with(name, shifted(s.vars.get(name).List, count(args[:len(args)-1]), flags))
	case args[0] == "alias" && flags == "g": // it applies wherever its name is a word, in text that is read later
		for _, pair := range operands {
			name, meaning, _ := strings.Cut(pair, "=")
			s = s.with(globalAlias+name, text(meaning))
		}
		return s
	}
	return nil
}

// globalAlias comes before the name of one, among the variables.
const globalAlias = "alias "

// withGlobalAliases returns code with the words replaced that are such an alias.
func (s *state) withGlobalAliases(code string) string {
	words := strings.Split(code, " ")
	for i, word := range words {
		if meaning, ok := s.vars.lookUp(globalAlias + word); ok {
			words[i] = meaning.Str
		}
	}
	return strings.Join(words, " ")
}

// shifted returns an array without its first n words. Which those are is not known if one stands for many.
func shifted(words []string, n int, flags string) expand.Variable {
	n = min(n, len(words))
	if flags != "" || slices.ContainsFunc(words[:n], func(word string) bool { return gap.In(word) || pathname.IsPattern(word) }) {
		return array(words)
	}
	return array(words[n:])
}

// listMatching follows typeset -m pattern.
func (r *reader) listMatching(pattern string, s *state, io streams) {
	for line := range strings.Lines(r.sys.Run(r.command(s, io, "printenv"))) {
		name, _, _ := strings.Cut(line, "=")
		if matched, err := path.Match(pattern, name); matched || err != nil || gap.In(pattern+name) {
			io.out.WriteString(line)
		}
	}
}

// isHook reports whether zsh calls a function of this name by itself, at the latest as it exits.
func isHook(name string) bool {
	return strings.HasPrefix(name, "TRAP") || slices.Contains([]string{"zshexit", "chpwd", "precmd", "preexec"}, name)
}

// elsewhere returns the command that does in bash what args does in zsh, if they differ.
func elsewhere(args []string) []string {
	switch {
	case args[0] == "echo" && strings.Contains(strings.Join(args, ""), `\`) && args[1] != "-E":
		return append([]string{"echo", "-e"}, args[1:]...)
	case args[0] == "whence" || args[0] == "where":
		return append([]string{"which"}, args[1:]...)
	case args[0] == "unset" && len(args) > 1 && strings.HasPrefix(args[1], "mapfile["):
		return []string{"rm", "--", strings.TrimSuffix(args[1][len("mapfile["):], "]")}
	case isCommandLine(args[0]):
		return append(strings.Fields(args[0]), args[1:]...)
	}
	return nil
}

// isCommandLine spots $cmd with cmd="git reset --hard". zsh would find no such
// program, so nothing is lost by reading it as bash would, in case the shell is bash.
func isCommandLine(word string) bool {
	name, _, hasArguments := strings.Cut(word, " ")
	return hasArguments && strings.TrimSpace(name) != "" && !strings.Contains(name, "/")
}

func isFolderName(word string) bool { return word == ".." || strings.HasSuffix(word, "/") }

// withNamedFolders follows hash -d name=folder, after which ~name is that folder.
func (s *state) withNamedFolders(pairs []string, home string) *state {
	for _, pair := range pairs {
		name, folder, _ := strings.Cut(pair, "=")
		if rest, ok := strings.CutPrefix(folder, "~"); ok {
			folder = home + rest
		}
		s = s.with("HOME "+name, text(folder))
	}
	return s
}

// emulate follows "emulate sh" and "emulate sh -c code".
func (r *reader) emulate(operands []string, s *state, io streams) outcome {
	next := *s
	next.options = zsh.Emulating(operands[0])
	for i, word := range operands[:len(operands)-1] {
		if word == "-o" || word == "+o" {
			r.setOption(&next, operands[i+1], word == "-o")
		}
	}
	i := slices.Index(operands[:len(operands)-1], "-c")
	if i < 0 {
		return either(&next)
	}
	return r.eval(operands[i+1], &next, io).each(func(after *state) *state {
		restored := *after
		restored.options = s.options
		return &restored
	})
}

// print follows zsh's print as echo or printf.
func (r *reader) print(args []string, s *state, io streams) outcome {
	var flags string
	values := map[byte]string{}
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		option := args[0][1:]
		if args = args[1:]; option == "" || option == "-" {
			break
		}
		flags += option
		if last := option[len(option)-1]; strings.IndexByte("CfuvxX", last) >= 0 && len(args) > 0 {
			values[last], args = args[0], args[1:]
		}
	}
	command := append([]string{"printf", "--"}, printFormat(flags, values['f'], args)...)
	if name := values['v']; name != "" {
		return either(s.with(name, text(strings.TrimSuffix(r.sys.Run(r.command(s, io, command...)), "\n"))))
	}
	return r.program(command, s, io)
}

// printFormat returns the format and the words with which printf prints what print does.
func printFormat(flags, format string, words []string) []string {
	if format != "" {
		return append([]string{format}, words...)
	}
	if format = "%b"; strings.ContainsAny(flags, "rR") {
		format = "%s"
	}
	switch {
	case strings.Contains(flags, "N"):
		return append([]string{format + `\0`}, words...)
	case strings.ContainsAny(flags, "lC"):
		return append([]string{format + `\n`}, words...)
	case !strings.Contains(flags, "n"):
		format += `\n`
	}
	return []string{format, strings.Join(words, " ")}
}

// zargs follows "zargs [options --] items -- command".
func (r *reader) zargs(args []string, s *state, io streams) outcome {
	start := 0
	if len(args) > 0 && strings.HasPrefix(args[0], "-") {
		start = slices.Index(args, "--") + 1
	}
	end := start + slices.Index(args[start:], "--")
	if end < start || end == len(args)-1 || !r.budget.Enter() {
		return either(s)
	}
	defer r.budget.Leave()
	items, command := args[start:end], args[end+1:]
	placeholder := "{}"
	if i := slices.Index(args[:start], "-I"); i >= 0 {
		placeholder = args[i+1]
	}
	if !strings.Contains(strings.Join(command, " "), placeholder) {
		return r.call(slices.Concat(command, items), s, io)
	}
	for _, item := range items {
		filled := slices.Clone(command)
		for i, word := range filled {
			filled[i] = strings.ReplaceAll(word, placeholder, item)
		}
		r.call(filled, s, io)
	}
	return either(s)
}

// zmv follows "zmv pattern replacement", which renames every file that matches.
// Without -f it refuses to replace a file.
func (r *reader) zmv(args []string, s *state, io streams) outcome {
	operands, flags := readOperands(args[1:], "opP")
	if len(operands) < 2 || strings.Contains(flags, "n") {
		return r.program([]string{"echo", gap.New(gap.Unknown, "$(zmv)")}, s, io)
	}
	command := []string{args[0][1:]}
	switch i := slices.IndexFunc(args, func(arg string) bool { return arg == "-p" || arg == "-P" }); {
	case i >= 0 && i+1 < len(args):
		command = strings.Fields(args[i+1])
	case strings.Contains(flags, "C"):
		command = []string{"cp"}
	case strings.Contains(flags, "L"):
		command = []string{"ln"}
	}
	if !strings.ContainsAny(flags, "fpP") {
		command = append(command, "-n")
	}
	sources := r.expander(s, io).asZsh().Pattern(operands[0])
	for _, source := range sources {
		r.program(slices.Concat(command, []string{"--", source, renamed(source, operands[1])}), s, io)
	}
	return either(s)
}

// renamed returns a pattern for the names that zmv's replacement gives.
func renamed(source, replacement string) string {
	var name strings.Builder
	for {
		before, rest, found := strings.Cut(replacement, "$")
		if name.WriteString(before); !found {
			return strings.ReplaceAll(name.String(), "**.", "*.")
		}
		reference := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789f"))]
		if strings.HasPrefix(rest, "{") {
			reference = rest[:strings.LastIndexByte(rest, '}')+1]
		}
		switch replacement = rest[len(reference):]; {
		case strings.HasPrefix(replacement, "HOME") || !pathname.IsPattern(source):
			name.WriteString(gap.New(gap.Unknown, "$"+reference))
		case reference == "f":
			name.WriteString(source)
		default:
			name.WriteString("*")
		}
	}
}
