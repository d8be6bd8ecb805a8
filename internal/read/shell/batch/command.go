package batch

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

const (
	fileCommands = "del erase rd rmdir md mkdir copy move ren rename type dir mklink"
	ownCommands  = "echo set cd chdir pushd popd call start " + fileCommands
)

// simple follows one command. The name of one of cmd's own may run into what follows, as in cd.. or rd/s.
func (r *reader) simple(line, stdin string) string {
	end := strings.IndexAny(line+" ", blanks+`/\.,;=(:"`)
	name, rest := strings.ToLower(line[:end]), line[end:]
	if !listed(ownCommands, name) || strings.HasPrefix(rest, ".") && !listed("echo cd", name) {
		return r.program(Split(line), stdin)
	}
	switch name {
	case "echo":
		if listed("on off", strings.TrimSpace(rest)) {
			return ""
		}
		return rest[min(1, len(rest)):] + "\n"
	case "set":
		return r.set(strings.TrimLeft(rest, blanks), stdin)
	case "cd", "chdir", "pushd":
		if name == "pushd" {
			r.pushed = append(r.pushed, r.dirs)
		}
		if rest = strings.TrimSpace(rest); strings.HasPrefix(strings.ToLower(rest), "/d ") {
			rest = rest[len("/d "):]
		}
		r.changeDir(r.path(strings.TrimSpace(unquote(rest))))
	case "popd":
		if n := len(r.pushed); n > 0 {
			r.dirs, r.pushed = r.pushed[n-1], r.pushed[:n-1]
		}
	case "call":
		return r.call(strings.TrimLeft(rest, blanks), stdin)
	case "start":
		r.start(strings.TrimLeft(rest, blanks))
	case "type": // another program on Unix, so it goes by the cmdlet's name
		args := []string{"Get-Content"}
		for _, p := range r.fileArguments(rest) {
			args = append(args, "-Path", p)
		}
		return r.run("", args...)
	default:
		name = strings.NewReplacer("rmdir", "rd", "mkdir", "md").Replace(name) // the long names are other programs on Unix
		return r.run(stdin, append([]string{name}, r.fileArguments(rest)...)...)
	}
	return ""
}

// fileArguments splits a run of switches, such as /s/q, and converts paths.
func (r *reader) fileArguments(rest string) (args []string) {
	for _, word := range split(rest, blanks+",;=", false) {
		switches := strings.Split(word, "/")
		if switches[0] != "" || slices.ContainsFunc(switches[1:], func(s string) bool { return !IsSwitch("/" + s) }) {
			args = append(args, r.path(word))
			continue
		}
		for _, name := range switches[1:] {
			args = append(args, "/"+name)
		}
	}
	return args
}

// IsSwitch tells a switch of cmd's own commands, such as /s or /a:h, from a path with slashes.
func IsSwitch(word string) bool {
	name, _, _ := strings.Cut(strings.TrimPrefix(word, "/"), ":")
	return strings.HasPrefix(word, "/") && (len(name) == 1 && name != "*" && name != "." || listed("-y ad a-d ah ar as on od os", name))
}

func (r *reader) program(words []string, stdin string) string {
	if len(words) == 0 || listed("goto exit setlocal endlocal title cls color pause shift ver chcp prompt )", words[0]) {
		return ""
	}
	if len(words) == 1 && len(words[0]) == 2 && pathname.IsWindows(words[0]) {
		r.changeDir(words[0] + "/")
		return ""
	}
	words[0] = r.path(words[0])
	if isBatchFile(words[0]) {
		if output, found := r.source(words, stdin); found {
			return output
		}
	}
	if !strings.Contains(words[0], "/") && strings.HasSuffix(strings.ToLower(words[0]), ".exe") {
		// cmd looks in the current folder first, where the call may have downloaded it.
		r.sys.Source(r.command(r.dirs[0], stdin, words...), words[0], func(string) {})
	}
	if base := words[0][strings.LastIndexByte(words[0], '/')+1:]; !listed("cmd powershell pwsh", strings.TrimSuffix(strings.ToLower(base), ".exe")) {
		for i, word := range words {
			if !strings.ContainsAny(word, "\"'|^$;{}[]+") && (!strings.Contains(word, " ") || pathname.IsWindows(word) || word[0] == '/') {
				words[i] = r.path(word)
			}
		}
	}
	return r.run(stdin, words...)
}

// source follows a batch file in this process, as cmd does.
func (r *reader) source(words []string, stdin string) (output string, found bool) {
	if r.file != nil && r.abs(r.dirs[0], words[0]) == r.abs(r.dirs[0], r.file.args[0]) {
		return "", true // all of it is being followed already
	}
	r.sys.Source(r.command(r.dirs[0], stdin, words...), words[0], func(text string) {
		outer, calls, err := r.file, r.calls, r.err
		r.file, r.calls = &file{text, words}, nil
		output, found = r.lines(text, stdin, false), true
		r.file, r.calls, r.err = outer, calls, err
	})
	return output, found
}

// call follows another batch file or a subroutine. A subroutine that calls
// itself is followed twice, which stands for all deeper calls.
func (r *reader) call(rest, stdin string) string {
	if !r.budget.Enter() {
		return ""
	}
	defer r.budget.Leave()
	if !strings.HasPrefix(rest, ":") {
		return r.simple(r.expand(rest, '%'), stdin)
	}
	outer, words, at := r.file, Split(rest), 0
	label := strings.ToLower(words[0])
	first := slices.Index(r.calls, label)
	if twice := first >= 0 && slices.Contains(r.calls[first+1:], label); twice || outer == nil {
		return ""
	}
	for line := range strings.Lines(outer.text) {
		if at += len(line); strings.EqualFold(strings.TrimSpace(line), words[0]) {
			r.file = &file{outer.text, append(outer.args[:1:1], words[1:]...)}
			r.calls = append(r.calls, label)
			defer func() { r.file, r.calls = outer, r.calls[:len(r.calls)-1] }()
			return r.lines(outer.text[at:], stdin, false)
		}
	}
	return ""
}

func (r *reader) start(rest string) {
	words, dirs := Split(rest), r.dirs
	if strings.HasPrefix(rest, `"`) { // the window's title
		words = words[1:]
	}
	for len(words) > 0 && (words[0] == "" || words[0][0] == '/' && strings.Count(words[0], "/") == 1) {
		if strings.EqualFold(words[0], "/d") && len(words) > 1 {
			r.changeDir(r.path(words[1]))
			words = words[1:]
		}
		words = words[1:]
	}
	if len(words) > 0 && listed(fileCommands, words[0]) {
		words = append([]string{"cmd", "/c"}, words...)
	}
	if len(words) > 0 && !strings.Contains(words[0], "://") {
		r.program(words, "")
	}
	r.dirs, r.stayed = dirs, nil
}

// changeDir follows cd, which leaves the shell where it was if the folder is not there.
func (r *reader) changeDir(p string) {
	if p == "" {
		return
	}
	before := r.dirs
	var stayed []string
	r.dirs = nil
	for _, dir := range before {
		r.mayBeIn([]string{r.abs(dir, p)})
		if !gap.In(p) && !r.sys.IsDir(r.command(dir, ""), p) {
			stayed = append(stayed, dir)
		}
	}
	r.stayed = slices.DeleteFunc(stayed, func(dir string) bool { return slices.Contains(r.dirs, dir) })
	r.mayBeIn(r.stayed)
}

func (r *reader) set(rest, stdin string) string {
	option := strings.ToLower(rest[:min(2, len(rest))])
	if option == "/p" || option == "/a" {
		rest = strings.TrimLeft(rest[2:], blanks)
	}
	if end := strings.LastIndexByte(rest, '"'); end > 0 && rest[0] == '"' {
		rest = rest[1:end]
	}
	name, value, assigned := strings.Cut(rest, "=")
	if name = strings.ToUpper(name); !assigned {
		return r.list(strings.TrimSpace(name))
	}
	switch old, was := r.vars[name]; {
	case option == "/p" || option == "/a":
		value = gap.Derive("%"+name+"%", stdin)
	case r.doubts > 0 && was && old != value:
		value = gap.Derive("%"+name+"%", old, value)
	}
	r.vars[name] = value
	return ""
}

// list prints the variables whose names begin with prefix.
func (r *reader) list(prefix string) string {
	var listing strings.Builder
	for line := range strings.Lines(r.run("", "printenv")) {
		if strings.HasPrefix(strings.ToUpper(line), prefix) || gap.Index(line) == 0 {
			listing.WriteString(line)
		}
	}
	if prefix != "" {
		listing.WriteString(r.variable(prefix) + "\n")
	}
	return listing.String()
}
