package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// find is not carried out. What it would select is described by wildcards,
// such as ./**/*.pyc, which take in at least as much as it does.

// A selection is what one alternative of a find expression picks.
type selection struct {
	name, path string
	kind       string // of -type
	empty      bool   // only things with nothing in them
	narrowed   bool   // by a test that wildcards cannot express
	pruned     bool
	acts       bool
}

type finder struct {
	in       *invocation
	roots    []string
	words    []string
	shallow  bool // -maxdepth 1
	below    bool // -mindepth 1
	hasActed bool
}

func find(in *invocation) {
	f := &finder{in: in, words: in.cmd.Args[1:]}
	for len(f.words) > 0 && isFindOption(f.words[0]) {
		if strings.HasSuffix(f.take(), "f") { // BSD's way to name a root
			f.roots = append(f.roots, f.take())
		}
	}
	for len(f.words) > 0 && !entry.Like("-*|(|!", f.words[0]) {
		f.roots = append(f.roots, f.take())
	}
	if len(f.roots) == 0 {
		f.roots = []string{"."}
	}
	for _, root := range f.roots {
		in.onPath(root, effect.Effect{Kind: effect.List, Tree: true})
		if slices.Contains(in.cmd.Args, "-L") || slices.Contains(in.cmd.Args, "-follow") {
			f.roots = append(f.roots, linkedFolders(in, root)...)
		}
	}
	depth := func(test string) string {
		return append(f.words[slices.Index(f.words, test)+1:len(f.words):len(f.words)], "")[0]
	}
	f.shallow = slices.Contains(f.words, "-maxdepth") && depth("-maxdepth") == "1"
	f.below = slices.Contains(f.words, "-mindepth") && depth("-mindepth") != "0"
	in.traits.readOnly = true
	in.out.print("")
	if chosen := f.alternatives([]selection{{}}); !f.hasActed {
		f.printAll(chosen)
	}
}

// isFindOption spots what may come before the roots, in GNU's find or in BSD's.
func isFindOption(word string) bool {
	letters, dashed := strings.CutPrefix(word, "-")
	isCluster := dashed && letters != "" && strings.Trim(letters, "EHLPXdfsx") == ""
	return isCluster || entry.Like("-O*|--", word)
}

// linkedFolders returns the links to folders that lie directly in dir.
func linkedFolders(in *invocation, dir string) []string {
	return slices.DeleteFunc(in.disk().expand(dir+"/*"), func(p string) bool {
		return !in.disk().isDir(p) || in.disk().realPath(p) == path.Join(in.disk().realPath(dir), path.Base(p))
	})
}

func (f *finder) take() string {
	if len(f.words) == 0 {
		return ""
	}
	word := f.words[0]
	f.words = f.words[1:]
	return word
}

// alternatives reads "a -o b -o c" up to a closing parenthesis, applied to each of from.
func (f *finder) alternatives(from []selection) (chosen []selection) {
	if !f.in.call.budget.Enter() {
		return nil
	}
	defer f.in.call.budget.Leave()
	now := slices.Clone(from)
	for len(f.words) > 0 && f.in.call.budget.Words(len(chosen)) && f.in.call.budget.Text(len(now)) {
		switch word := f.take(); word {
		case ")":
			return append(chosen, now...)
		case "-o", "-or", ",":
			now = slices.DeleteFunc(now, func(s selection) bool { return s.pruned && !s.acts })
			chosen, now = append(chosen, now...), slices.Clone(from)
		case "(":
			now = f.alternatives(now)
		case "!", "-not":
			f.negated(now)
		default:
			f.primary(word, now)
		}
	}
	return append(chosen, now...)
}

func (f *finder) negated(now []selection) {
	if word := f.take(); word == "(" {
		f.alternatives([]selection{{}})
	} else {
		f.primary(word, slices.Clone(now))
	}
	for i := range now {
		now[i].narrowed = true
	}
}

func (f *finder) primary(word string, now []selection) {
	set := func(change func(*selection)) {
		for i := range now {
			change(&now[i])
		}
	}
	switch word {
	case "-name", "-iname":
		name := f.take()
		if word == "-iname" {
			name = anyCase(name)
		}
		set(func(s *selection) { s.name = name })
	case "-path", "-ipath", "-wholename":
		path := f.take()
		set(func(s *selection) { s.path = path })
	case "-type":
		kind := f.take()
		set(func(s *selection) { s.kind = kind })
	case "-empty":
		set(func(s *selection) { s.empty = true })
	case "-prune":
		set(func(s *selection) { s.pruned = true })
	case "-maxdepth", "-mindepth":
		f.take()
	case "-depth", "-d", "-xdev", "-mount", "-follow", "-a", "-and", "-true":
	case "-delete", "-exec", "-execdir", "-ok", "-okdir", "-print", "-print0", "-printf", "-ls", "-fprint", "-fprintf", "-fls":
		f.hasActed = true
		set(func(s *selection) { s.acts = true })
		f.act(word, now)
	default:
		set(func(s *selection) { s.narrowed = true })
	}
}

func (f *finder) act(action string, now []selection) {
	switch action {
	case "-delete":
		f.in.traits.readOnly = false
		for _, s := range now {
			// -delete removes a folder only once it is empty.
			if s.kind != "d" && s.kind != "l" {
				for _, p := range f.patterns(s) {
					f.in.delete(p, s.name == "")
				}
			}
			for _, root := range f.roots { // links and empty files hold no work, but elsewhere they may matter
				if s.kind == "l" || s.empty && s.kind != "d" {
					f.in.onPath(root, effect.Effect{Kind: effect.Edit, Does: "deletes links or empty files in"})
				}
			}
		}
	case "-exec", "-execdir", "-ok", "-okdir":
		end := slices.IndexFunc(f.words, func(word string) bool { return word == ";" || word == "+" })
		if end < 0 {
			end = len(f.words)
		}
		command := f.words[:end]
		f.words = f.words[min(end+1, len(f.words)):]
		for _, s := range now {
			for _, p := range f.patterns(s) {
				f.in.exec(replaced(command, "{}", p))
			}
		}
	case "-fprint", "-fprintf", "-fls":
		f.in.traits.readOnly = false
		f.in.overwrite(f.take())
	case "-printf":
		f.take()
		f.in.out.print(gap.New(gap.Unknown, "$(find)") + "\n")
	default:
		f.printAll(now)
	}
}

func (f *finder) printAll(chosen []selection) {
	for _, s := range chosen {
		for _, p := range f.patterns(s) {
			f.in.out.print(p + "\n")
		}
	}
}

// patterns returns wildcards for what a selection picks.
func (f *finder) patterns(s selection) (patterns []string) {
	for _, root := range f.roots {
		if !s.empty && f.in.call.budget.Step() {
			patterns = append(patterns, f.pattern(root, s))
		}
	}
	return patterns
}

func (f *finder) pattern(root string, s selection) string {
	folder, everything := strings.TrimSuffix(root, "/"), "*"
	if s.narrowed {
		everything = "?*" // the same names, but not a promise that they all go
	}
	switch {
	case f.in.disk().exists(root) && !f.in.disk().isDir(root):
		return root
	case s.name != "" && f.shallow:
		return folder + "/" + s.name
	case s.name != "":
		return folder + "/**/" + s.name
	case s.path != "":
		return pathPattern(folder, s.path)
	case f.shallow && (f.below || s.narrowed || s.kind == "f"):
		return folder + "/" + everything
	}
	return folder + "/**/" + everything
}

// pathPattern converts the argument of -path, where * crosses folders.
func pathPattern(folder, pattern string) string {
	if rest, ok := strings.CutPrefix(pattern, "*"); ok {
		pattern = folder + "/**/*" + rest
	}
	return strings.ReplaceAll(strings.ReplaceAll(pattern, "/**/*/", "/**/"), "/*", "/**/*")
}

func anyCase(name string) string {
	if strings.Contains(name, "[") {
		return name
	}
	var pattern strings.Builder
	for _, r := range name {
		if lower, upper := strings.ToLower(string(r)), strings.ToUpper(string(r)); lower != upper {
			pattern.WriteString("[" + lower + upper + "]")
		} else {
			pattern.WriteRune(r)
		}
	}
	return pattern.String()
}

func replaced(args []string, old, with string) []string {
	args = slices.Clone(args)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], old, with)
	}
	return args
}

func fd(in *invocation) {
	own, command := in.cmd.Args, []string(nil)
	if i := slices.IndexFunc(own, func(arg string) bool { return entry.Like("-x|-X|--exec|--exec-batch", arg) }); i > 0 {
		own, command = own[:i], slices.DeleteFunc(slices.Clone(own[i+1:]), func(arg string) bool { return arg == ";" })
	}
	args := argv.Syntax{Values: "-e --extension -t --type -d --max-depth -E --exclude -S --size --changed-within --changed-before"}.Parse(own[1:])
	name := args.Word(0)
	if !args.Has("-g --glob") {
		name = strings.NewReplacer(`\.`, ".", ".*", "*").Replace(name)
		if name = strings.TrimSuffix(strings.TrimPrefix("*"+name+"*", "*^"), "$*"); strings.ContainsAny(name, `()|+\^$`) || name == "*.*" || name == "**" {
			name = "?*"
		}
	}
	in.traits.readOnly = true
	for _, root := range append(args.Words()[min(1, len(args.Operands)):], ".")[:max(1, len(args.Operands)-1)] {
		in.onPath(root, effect.Effect{Kind: effect.List, Tree: true})
		for _, extension := range append(args.Values("-e --extension"), "")[:max(1, len(args.Values("-e --extension")))] {
			found := strings.TrimSuffix(root, "/") + "/**/" + name + strings.TrimSuffix("."+extension, ".")
			switch {
			case len(command) == 0:
				in.out.print(found + "\n")
			case strings.Contains(strings.Join(command, ""), "{}"):
				in.exec(replaced(command, "{}", found))
			default:
				in.exec(append(slices.Clip(command), found))
			}
		}
	}
}
