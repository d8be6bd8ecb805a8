package catalog

import (
	"cmp"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/ignore"
	"agentgate/internal/sys/pathname"
)

// ignoreFiles are those of a repository, as they stand at one point in a call.
type ignoreFiles struct {
	machine Machine
	root    string
	written map[string]string      // the text of those that the call has changed by then
	lists   map[string]ignore.List // by the folder that they apply to
}

func isIgnoreFile(p string) bool { return entry.Like("*/.gitignore|*/info/exclude", p) }

func (g *gitCommand) ignoreFilesNow() *ignoreFiles {
	machine := g.in.call.machine
	files := &ignoreFiles{machine: machine, root: g.repo.root, written: map[string]string{}, lists: map[string]ignore.List{}}
	for file, text := range g.in.call.overlay.files {
		if isIgnoreFile(file) && !gap.In(file) {
			files.written[machine.Resolve(file)] = text
		}
	}
	return files
}

// cover reports whether git ignores a file. With no ignore files, it ignores none.
func (f *ignoreFiles) cover(file string) bool {
	for dir := file; f != nil && len(dir) > len(f.root); {
		dir = pathname.Dir(dir)
		if rel, _ := pathname.Rel(dir, file); f.listIn(dir).Covers(rel, false) {
			return true
		}
	}
	return false
}

func (f *ignoreFiles) listIn(dir string) ignore.List {
	list, known := f.lists[dir]
	if known {
		return list
	}
	text := f.read(dir + "/.gitignore")
	if dir == f.root { // later lines outrank earlier ones
		text = f.read(f.usersOwn()) + "\n" + f.read(dir+"/.git/info/exclude") + "\n" + text
	}
	f.lists[dir] = ignore.Parse(text)
	return f.lists[dir]
}

func (f *ignoreFiles) usersOwn() string {
	home := f.machine.Home()
	named := f.machine.GitConfig(f.root, "core.excludesFile")
	if rest, inHome := strings.CutPrefix(named, "~/"); inHome {
		return home + "/" + rest
	}
	return cmp.Or(named, cmp.Or(f.machine.Getenv("XDG_CONFIG_HOME"), home+"/.config")+"/git/ignore")
}

func (f *ignoreFiles) read(file string) string {
	text, written := f.written[file]
	if !written {
		text, _ = f.machine.ReadFile(file)
	}
	return text
}
