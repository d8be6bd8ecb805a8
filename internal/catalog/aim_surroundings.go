package catalog

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/target"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/settings"
)

// surroundings returns the command with the variables and files that it would find.
func (a *aim) surroundings() target.Command {
	c := a.command
	c.Statements, c.Read, c.Resolve = a.statements, a.readSettings, a.resolve
	c.Glob = func(pattern string) []string { return a.disk().expand(pattern) }
	c.Chosen = func(name string) string { return a.chosen(name, false) }
	var given, loaded []target.Layer
	for by := a; by != nil; by = by.outer {
		if by.spec() != nil && by.spec().Sets != "" {
			given = append(given, assignments(by.command.Match.Pick(by.spec().Sets)))
		}
		switch {
		case by != a && by.is(target.Variables):
			loaded = append(loaded, by.lend(&c)...)
		case by != a && by.is(target.Compose):
			loaded = slices.Concat(loaded, by.serviceVariables(&c), by.envFiles(&c))
		case c.Spec.Kind == target.Database:
			loaded = append(loaded, by.envFiles(&c)...)
		}
		if by.in.place.remote != a.in.place.remote { // what is further out is another machine's
			break
		}
	}
	c.Names = append(c.Names, path.Base(a.in.call.secrets.loaded))
	c.Variables = slices.Concat(given, []target.Layer{a.setByCall, a.sourced, a.inherited}, loaded)
	return c
}

// lend gives a command what a wrapper such as dotenv or doppler sets for it.
func (a *aim) lend(c *target.Command) (layers []target.Layer) {
	wrapper := a.surroundings()
	for _, name := range wrapper.Values("environment") {
		c.Environment = cmp.Or(c.Environment, name)
	}
	c.Names, c.Hidden = append(c.Names, wrapper.Values("names")...), c.Hidden || a.spec().Guess
	files := slices.Clone(wrapper.Values("file"))
	slices.Reverse(files) // these wrappers let the first win
	layers = a.load(c, files)
	if a.spec().Guess { // its variables come from a service, and win over the project's .env
		c.Spec = new(*c.Spec)
		c.Spec.Dotenv = nil
	}
	return layers
}

func assignments(words []string) target.Layer {
	return func(name string) (string, bool) { return valueIn(words, name) }
}

// valueIn returns the value of the last NAME=value among some words.
func valueIn(words []string, name string) (value string, isSet bool) {
	for _, word := range words {
		if rest, ok := strings.CutPrefix(word, name); ok && strings.HasPrefix(rest, "=") {
			value, isSet = rest[1:], true
		}
	}
	return value, isSet
}

func variablesOf(text string) target.Layer {
	vars := settings.Variables(text)
	return func(name string) (string, bool) {
		value := settings.Expand(vars[name], func(other string) string { return cmp.Or(vars[other], settings.Unknown) })
		return value, value != ""
	}
}

func (a *aim) setByCall(name string) (string, bool) {
	for by := a; by != nil && by.in.place.remote == a.in.place.remote; by = by.outer {
		if _, isSet := valueIn(by.in.cmd.Vars, name); isSet {
			value := a.in.cmd.Env(name)
			return value, value != "" && gap.Show(value) != "$"+name
		}
	}
	return "", false
}

// sourced looks in the .env files that the call has read into its shell, whose values its reader hides.
func (a *aim) sourced(name string) (string, bool) {
	trail := &a.in.call.secrets
	if trail.loaded == "" && len(trail.printers) == 0 {
		return "", false
	}
	for _, file := range append([]string{trail.loaded}, slices.Sorted(maps.Keys(trail.printers))...) {
		if line, isLine := trail.lines[file]; isLine {
			file = line.file
		}
		if !entry.Like("*.env*", file) {
			continue
		}
		text, exists := a.readSettings(file)
		if root, ok := a.in.call.machine.GitRoot(a.in.cmd.Dir); !exists && ok {
			text, _ = a.readSettings(root + "/" + file)
		}
		if value, isSet := variablesOf(text)(name); isSet {
			return value, true
		}
	}
	return "", false
}

// inherited looks in the hook's own environment, which the agent's terminal most likely shares.
func (a *aim) inherited(name string) (string, bool) {
	if a.in.place.remote != "" || a.in.place.cleared {
		return "", false
	}
	value, _ := valueIn(a.in.call.variables(), name)
	return value, value != "" && a.in.cmd.Env(name) != "" // the call may have unset it
}

// resolve fills in the gaps of an argument that stand for variables, and names those that it cannot.
func (a *aim) resolve(argument string) (value string, unset []string) {
	for gap.In(argument) {
		start := gap.Index(argument)
		rest := strings.TrimLeftFunc(argument[start:], gap.Is)
		label, filled := gap.Show(argument[start:len(argument)-len(rest)]), settings.Unknown
		if strings.HasPrefix(label, "$") && !strings.Contains(label, "(") {
			filled = settings.Expand(label, func(name string) string {
				sourced, _ := a.sourced(name)
				inherited, _ := a.inherited(name)
				if sourced+inherited == "" {
					unset = append(unset, name)
				}
				return cmp.Or(sourced, inherited, settings.Unknown)
			})
		} else if file, ok := gap.Find(argument, gap.Secret); ok && entry.Like("*.env*", file) { // $(grep DATABASE_URL .env | cut …)
			unset = append(unset, "DATABASE_URL")
			if likely, isSet := a.sourced("DATABASE_URL"); isSet && start == 0 {
				filled = likely
			}
		} else if printer := a.in.call.secrets.printers[file]; ok && printer.Args != nil { // $(heroku config:get DATABASE_URL -a shop-prod)
			unset = append(unset, printer.Args[1:]...)
		}
		value, argument = value+argument[:start]+filled, rest
	}
	return value + argument, unset
}

// disk returns the files as the command finds them, also where a package manager starts it in a workspace.
func (a *aim) disk() view {
	if by := a.outer; by != nil && entry.Like("npm|npx|pnpm", by.in.cmd.name) && by.in.cmd.Dir == a.in.cmd.Dir {
		const options = "--workspace -w --filter -F"
		if dirs := packageFolders(by.in, by.in.cmd.parse(options).Values(options), false); len(dirs) == 1 {
			return a.in.from(dirs[0]).disk()
		}
	}
	return a.in.disk()
}

// readSettings returns a file as the command would find it. Looking is no effect of the call's.
func (a *aim) readSettings(file string) (text string, exists bool) {
	disk := a.disk()
	if file = disk.abs(a.in.cmd.expandTilde(file)); strings.Contains(file, settings.Unknown) || gap.In(file) {
		return settings.Unknown, true
	}
	if text, written := disk.written(file); written {
		if source, isCopy := gap.Find(text, gap.Secret); isCopy && gap.Replace(text, "") == "" {
			text, _ = a.in.call.machine.ReadFile(disk.abs(a.in.cmd.expandTilde(source)))
			return cmp.Or(text, settings.Unknown), true
		}
		return gap.Replace(text, settings.Unknown), true
	}
	if isDir, exists := disk.stat(file); !exists || isDir {
		return "", false
	}
	p, _ := disk.follow(file)
	if text, ok := a.in.call.machine.ReadFile(p); ok {
		return text, true
	}
	return settings.Unknown, true
}
