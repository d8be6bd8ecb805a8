package posix

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell/zsh"
	"agentgate/internal/sys/pathname"
)

// builtinOrProgram follows the builtins that change the shell itself. The
// others, such as echo, are programs like any other.
func (r *reader) builtinOrProgram(args []string, s *state, io streams) outcome {
	if result, ok := r.zshBuiltin(args, s, io); ok {
		return result
	}
	switch args[0] {
	case "cd", "chdir", "pushd", "popd":
		return r.changeDir(args, s, io)
	case "eval":
		operands, _ := readOperands(args[1:], "")
		return r.eval(s.withGlobalAliases(strings.Join(operands, " ")), s, io)
	case "source", ".":
		return r.source(args, s, io)
	case "command", "builtin", "exec", "noglob", "nocorrect":
		return r.prefixed(args, s, io)
	case "exit", "return":
		return r.leave(args, s, io)
	case "break", "continue":
		return r.jump(args, s)
	case "test":
		return r.expander(s, io).test(args[1:]...)
	case "[":
		return r.expander(s, io).test(args[1:max(1, len(args)-1)]...)
	case "trap":
		if operands, _ := readOperands(args[1:], ""); len(operands) > 1 && operands[0] != "-" {
			r.process.traps = append(r.process.traps, trap{operands[0], r.span})
		}
		return either(s)
	case "alias":
		r.alias(args[1:])
		return either(s)
	}
	return r.variableBuiltin(args, s, io)
}

func (r *reader) variableBuiltin(args []string, s *state, io streams) outcome {
	switch args[0] {
	case "read":
		return r.read(args, s, io)
	case "mapfile", "readarray":
		return r.readArray(args, s, io)
	case "set":
		return r.set(args, s, io)
	case "shift":
		return shift(args, s)
	case "unset":
		return unset(args, s)
	case "export", "declare", "typeset", "local", "readonly": // quoted, or after "command"
		e := r.expander(s, io)
		for _, arg := range args[1:] {
			if e.assignText(arg, args[0] == "export"); args[1] == "-p" && syntax.ValidName(arg) {
				io.out.WriteString(arg + "=" + e.Get(arg).String() + "\n")
			}
		}
		s = e.s
	case "getopts":
		return either(s.withUnknown(args[min(2, len(args)-1)]).withUnknown("OPTARG"))
	case "printf":
		if len(args) > 2 && args[1] == "-v" {
			return either(s.with(args[2], text(r.sys.Run(r.command(s, io, append([]string{"printf"}, args[3:]...)...)))))
		}
	}
	return r.program(args, s, io)
}

func unset(args []string, s *state) outcome {
	names, flags := readOperands(args[1:], "")
	for _, name := range names {
		if s.functions[name] != nil && flags != "v" && (flags == "f" || !s.vars.get(name).Set) {
			s = s.withFunction(name, function{})
		}
		if flags != "f" {
			s = s.with(name, expand.Variable{})
		}
	}
	return either(s)
}

func (r *reader) prefixed(args []string, s *state, io streams) outcome {
	rest, flags := readOperands(args[1:], "a")
	r.keepsFiles = args[0] == "exec" && len(rest) == 0
	switch {
	case len(rest) == 0 || !r.budget.Enter():
		return either(s)
	case args[0] == "command" && strings.ContainsAny(flags, "vV"):
		rest = append([]string{"which"}, rest...)
	}
	defer r.budget.Leave()
	r.replaced = r.replaced || args[0] == "exec"
	return r.builtinOrProgram(rest, s, io)
}

func (r *reader) leave(args []string, s *state, io streams) outcome {
	switch {
	case args[0] == "exit":
		r.process.exited = r.process.exited.plus(s)
		r.runTraps(s, io)
	case len(r.calls) == 0: // return outside a function is an error, and the script goes on
		return either(s)
	default:
		f := r.calls[len(r.calls)-1]
		f.returned = f.returned.plus(s)
	}
	return outcome{}
}

func (r *reader) alias(pairs []string) {
	for _, pair := range pairs {
		if name, meaning, ok := strings.Cut(pair, "="); ok {
			if r.aliases == nil {
				r.aliases = map[string]string{}
			}
			r.aliases[name] = meaning
		}
	}
}

// changeDir follows cd, pushd and popd. Each may fail and leave the shell where it was.
func (r *reader) changeDir(args []string, s *state, io streams) outcome {
	e := r.expander(s, io)
	operands, flags := readOperands(args[1:], "")
	if strings.Contains(flags, "n") { // pushd -n changes only the stack
		return either(s)
	}
	var dir string
	switch {
	case args[0] == "popd" && len(s.pushed) > 0:
		dir = s.pushed[len(s.pushed)-1]
	case len(operands) == 0 && args[0] != "cd":
		dir = gap.New(gap.Unknown, args[0])
	case len(operands) == 0:
		dir = e.Get("HOME").String()
	case len(operands) == 2 && r.zsh: // cd old new
		dir = strings.Replace(s.dir, operands[0], operands[1], 1)
	case operands[0] == "-":
		dir = e.Get("OLDPWD").String()
	default:
		dir = r.alongCDPath(operands[0], s, io)
	}
	if gap.Index(dir) != 0 {
		dir = pathname.Abs(s.dir, dir)
	}
	if !gap.In(dir) {
		dir = pathname.Clean(dir) // cd takes ".." by the text, not through links
	}
	there := s.in(dir)
	switch args[0] {
	case "pushd":
		there.pushed = append(slices.Clip(s.pushed), s.dir)
	case "popd":
		there.pushed = s.pushed[:max(0, len(s.pushed)-1)]
	}
	if s.exitsOnError && r.conditions == 0 || len(operands) < 2 && r.sys.IsDir(r.command(s, io, args...), dir) {
		// Still fail into the new folder, so that "cd x || y" has y followed.
		return either(there)
	}
	return outcome{states{there}, states{s}}
}

// alongCDPath returns where cd finds dir, if the script has set CDPATH, or else dir itself.
func (r *reader) alongCDPath(dir string, s *state, io streams) string {
	if top, _, _ := strings.Cut(dir, "/"); top == "." || top == ".." || pathname.IsAbs(dir) || !s.vars.get("CDPATH").Set {
		return dir
	}
	for parent := range strings.SplitSeq(s.vars.get("CDPATH").String(), ":") {
		found := pathname.Abs(s.dir, cmp.Or(parent, ".")+"/"+dir)
		if r.budget.Step() && !gap.In(found) && r.sys.IsDir(r.command(s, io, "cd", dir), pathname.Clean(found)) {
			return found
		}
	}
	return dir
}

func (r *reader) set(args []string, s *state, io streams) outcome {
	if len(args) == 1 {
		return r.program([]string{"printenv"}, s, io)
	}
	next := *s
	for i := 1; i < len(args); i++ {
		arg := args[i]
		if arg == "--" || !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "+") {
			if arg == "--" {
				i++
			}
			next.args = append([]string{first(s.args)}, args[i:]...)
			break
		}
		on := arg[0] == '-'
		if strings.HasSuffix(arg, "o") && i+1 < len(args) {
			i++
			r.setOption(&next, args[i], on)
		}
		for _, option := range [][2]string{{"a", "allexport"}, {"e", "errexit"}, {"u", "nounset"}, {"x", "xtrace"}} {
			if strings.Contains(arg, option[0]) {
				r.setOption(&next, option[1], on)
			}
		}
	}
	return either(&next)
}

// setOption changes s, which is a copy of the caller's.
func (r *reader) setOption(s *state, given string, on bool) {
	s.options = s.options.Set(given, on)
	switch name, on := zsh.Name(given, on); name {
	case "allexport":
		r.exportsAll = on
	case "errexit":
		s.exitsOnError = on
	case "xtrace":
		s.tracing = on
	case "unset":
		r.unset.strict = !on
	}
}

func shift(args []string, s *state) outcome {
	if gap.In(strings.Join(args, "")) {
		return either(s.withArgs(unknownArgs(s.args)))
	}
	n := count(args)
	if n >= len(s.args) {
		return either(s)
	}
	return either(s.withArgs(append([]string{s.args[0]}, s.args[1+n:]...)))
}

// count returns the number given to shift or break, which is 1 if there is none.
func count(args []string) int {
	if n, err := strconv.Atoi(args[len(args)-1]); err == nil && n >= 0 {
		return n
	}
	return 1
}
