package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/taskfile"
	"agentgate/internal/sys/pathname"
)

// A task is as safe or as risky as the commands behind its name.
func taskProgram(name string) func(*invocation) {
	switch name {
	case "npm", "pnpm", "yarn", "bun":
		return packageManager
	case "npm-run-all", "run-s", "run-p", "turbo":
		return severalScripts
	case "make", "gmake":
		return makeTargets
	case "just":
		return justRecipes
	case "composer":
		return composerScript
	}
	return nil
}

func packageManager(in *invocation) {
	syntax := argv.Syntax{Values: "--prefix -C --dir --cwd -w --workspace -F --filter --loglevel --registry"}
	if in.cmd.name == "pnpm" {
		syntax.Values = strings.Replace(syntax.Values, " -w ", " ", 1)
	}
	args := syntax.Parse(in.cmd.Args[1:])
	at, workspaces := in.from(args.Value("--prefix -C --dir --cwd")), args.Values("-w --workspace -F --filter")
	first := 0
	if in.cmd.name == "yarn" && args.Word(0) == "workspace" {
		workspaces, first = []string{args.Word(1)}, 2
	}
	name, explicit := args.Word(first), entry.Like("run|run-script|rum|urn", args.Word(first))
	switch {
	case explicit:
		first++
		name = args.Word(first)
	case name == "pkg" && args.Word(1) == "set":
		for _, field := range args.Words()[2:] {
			key, code, _ := strings.Cut(field, "=")
			in.call.defined[key] = code
		}
		return
	case entry.Like("install|i|ci", name) && len(args.Operands) == 1 && !args.Has("--ignore-scripts"):
		packageScripts(at, "install", nil)
		return
	case entry.Like("t|test", name) && in.cmd.name != "bun":
		name = "test"
	case in.cmd.name == "npm" && !entry.Like("start|stop|restart", name), in.cmd.name != "npm" && isManagerCommand(name):
		return
	}
	if name == "" {
		return
	}
	extra := slices.DeleteFunc(slices.Clone(args.Raw[args.Operands[first].At+1:]), func(arg string) bool { return arg == "--" })
	if in.cmd.name == "npm" {
		extra = args.Words()[first+1:]
	}
	found := false
	for _, dir := range packageFolders(at, workspaces, args.Has("-r --recursive --workspaces")) {
		found = packageScripts(at.from(dir), name, extra) || found
	}
	switch {
	case found || in.cmd.name == "npm":
	case in.cmd.name == "bun" && path.Ext(name) != "":
		at.exec(append([]string{"node", name}, extra...))
	default: // with no such script, the others run a program of that name
		at.exec(append([]string{name}, extra...))
	}
}

func isManagerCommand(name string) bool {
	return entry.Like("install|i|add|remove|rm|uninstall|un|update|up|upgrade|link|unlink|list|ls|why|info|audit|outdated|prune|pack|"+
		"publish|init|create|config|cache|store|env|set|exec|dlx|x|import|patch|rebuild|dedupe|version|npm|pm|test", name)
}

// packageFolders returns the folders of the named workspaces, or of all, or else the one in hand.
func packageFolders(in *invocation, names []string, all bool) []string {
	if len(names) == 0 && !all {
		return []string{""}
	}
	top, patterns := in.cmd.Dir, []string{"*", "packages/*", "apps/*", "services/*", "libs/*"}
	if in.place.remote != "" {
		top = in.place.project
	}
	if !all {
		patterns = append(patterns, ".") // a filter may name the top package too
	}
	var dirs []string
	for _, pattern := range patterns {
		for _, manifest := range in.call.machine.Glob(pathname.Clean(top + "/" + pattern + "/package.json")) {
			text, _ := in.call.machine.ReadFile(manifest)
			dir, own := path.Dir(manifest), gjson.Get(text, "name").Str
			if all || slices.ContainsFunc(names, func(name string) bool {
				return entry.Like(strings.Trim(name, ".^"), own) || path.Base(name) == path.Base(dir) || name == path.Base(own)
			}) {
				if rel, ok := pathname.Rel(top, dir); ok && in.place.remote != "" {
					dir = rel
				}
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// packageScripts follows a script of the nearest package.json, with its pre and post scripts.
func packageScripts(in *invocation, name string, extra []string) (found bool) {
	if gap.In(name) {
		in.unknown("runs a package script whose name cannot be worked out")
	}
	if code, ok := in.call.defined["scripts."+name]; ok {
		in.call.once("scripts."+name, func() { in.shell(code+` "$@"`, append([]string{name}, extra...)...) })
	}
	dir := pathname.Clean(in.cmd.Dir)
	for !in.disk().hasCode(dir + "/package.json") {
		if pathname.IsRoot(dir) || !pathname.IsAbs(dir) || in.place.remote != "" {
			return false
		}
		dir = pathname.Dir(dir)
	}
	// A package manager prints lines of its own round the script's.
	in.beside().from(dir).withCode("package.json", func(inner *invocation, text string) {
		gjson.Get(text, "scripts").ForEach(func(key, code gjson.Result) bool {
			switch {
			case key.Str == name || strings.Contains(name, "*") && entry.Like(name, key.Str):
				found = true
				inner.shell(gap.Inert(code.Str)+` "$@"`, append([]string{gap.Inert(key.Str)}, extra...)...)
			case key.Str == "pre"+name || key.Str == "post"+name:
				inner.shell(gap.Inert(code.Str))
			}
			return true
		})
	})
	return found
}

func severalScripts(in *invocation) {
	for _, name := range in.cmd.parse("--filter -F").Words() {
		packageScripts(in, name, nil)
		for _, dir := range packageFolders(in, nil, in.cmd.name == "turbo") {
			packageScripts(in.from(dir), name, nil)
		}
	}
}

func makeTargets(in *invocation) {
	args := argv.Syntax{Values: "-C --directory -f --file --makefile -I -o -W --eval", Optional: "-j -l"}.Parse(in.cmd.Args[1:])
	if in.traits.readOnly = args.Has("-n --dry-run --just-print -q --question -h --help -v --version"); in.traits.readOnly {
		return
	}
	at := in
	for _, dir := range args.Values("-C --directory") {
		at = at.from(dir)
	}
	file := args.Value("-f --file --makefile")
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if file == "" && at.disk().hasCode(name) {
			file = name
		}
	}
	at.withCode(cmp.Or(file, "Makefile"), func(inner *invocation, text string) {
		makefile := newMakefile(inner)
		var targets []string
		for _, word := range args.Words() {
			if name, value, ok := strings.Cut(word, "="); ok {
				makefile.Set(name, value)
			} else if strings.Trim(word, "0123456789") != "" && !gap.In(word) { // not the number after -j
				targets = append(targets, word)
			}
		}
		makefile.Parse(strings.Join(append(args.Values("--eval"), text), "\n"))
		for _, command := range makefile.Commands(targets) {
			inner.shell(command)
		}
	})
}

func justRecipes(in *invocation) {
	args := in.cmd.parseInOrder("-f --justfile -d --working-directory")
	if in.traits.readOnly = args.Has("-n --dry-run -l --list --summary -s --show --dump --evaluate -h --help --version"); in.traits.readOnly {
		return
	}
	file := args.Value("-f --justfile")
	for _, name := range []string{"justfile", "Justfile", ".justfile"} {
		if file == "" && in.disk().hasCode(name) {
			file = name
		}
	}
	in.withCode(cmp.Or(file, "justfile"), func(inner *invocation, text string) {
		for _, command := range taskfile.JustCommands(text, args.Words()) {
			inner.shell(command)
		}
	})
}

func composerScript(in *invocation) {
	words := in.cmd.parse("-d --working-dir").Words()
	if len(words) > 1 && entry.Like("run|run-script", words[0]) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	if words[0] == "exec" && len(words) > 1 {
		in.exec(in.cmd.Args[slices.Index(in.cmd.Args, words[1]):])
		return
	}
	in.withCode("composer.json", func(inner *invocation, text string) {
		for _, step := range gjson.Get(text, "scripts."+gjson.Escape(words[0])).Array() {
			code, isReference := strings.CutPrefix(gap.Inert(step.Str), "@")
			if isReference && !entry.Like("php *|composer *", code) {
				code = "composer " + code
			}
			inner.shell(code)
		}
	})
}

func newMakefile(in *invocation) *taskfile.Makefile {
	return &taskfile.Makefile{
		Env: func(name string) string {
			if name == "CURDIR" || name == "PWD" {
				return in.cmd.Dir
			}
			return in.cmd.Env(name)
		},
		Shell: func(code string) string {
			quiet := in.captured()
			quiet.shell(code)
			return quiet.out.String()
		},
		Include: func(p string) string {
			if _, secret := in.disk().secret(p, false); secret || gap.In(p) {
				return ""
			}
			text, _, _ := in.code(p)
			return text
		},
	}
}
