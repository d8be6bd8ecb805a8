package powershell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// A listing is not carried out. What it would find is described by wildcards,
// such as ./**/*.log, which take in at least as much as it does.

// itemCmdlet follows the cmdlets that take paths, from a parameter or from the pipeline.
func (r *reader) itemCmdlet(name string, c call) (output []*value, ok bool) {
	switch name {
	case "get-childitem", "get-item", "get-content", "remove-item", "clear-content", "clear-item", "test-path", "invoke-item":
		// With several paths and no commas these fail, but the same words work in other shells.
		loose := slices.DeleteFunc(c.surplus, func(v *value) bool { return strings.HasPrefix(v.String(), "-") })
		if c.surplus = nil; len(loose) > 0 {
			c.binding = c.with("Path", list(slices.Concat(c.get("Path").each(), loose)))
		}
	case "copy-item", "move-item", "rename-item", "compress-archive", "expand-archive", "import-csv", "set-acl", "set-item", "new-item":
	case "select-string", "set-content", "add-content", "out-file":
		if !nth(c.input, 0).is(fileKind) || c.has("Path") {
			return r.onItems(name, c), true
		}
	case "tee-object":
		if c.has("Variable") {
			r.set(c.get("Variable").String(), collect(c.input))
			return c.input, true
		}
		r.onItems(name, c)
		return c.input, true
	default:
		return nil, false
	}
	if !c.piped || c.has("Path") && name == "new-item" {
		return r.onItems(name, c), true
	}
	if second := strings.Fields(c.positional); c.has("Path") && len(second) > 1 && !c.has(second[1]) {
		c.binding = c.with(second[1], c.get("Path")) // the pipeline gives the first
	}
	items := c.input
	c.input = nil
	for _, item := range items {
		each := c
		if item.is(tableKind) {
			item = r.itemPath(item)
		}
		each.binding = c.with("Path", item)
		for _, parameter := range []string{"Destination", "NewName"} {
			if v := c.get(parameter); v.is(blockKind) {
				each.binding = each.with(parameter, r.apply(v, item))
			}
		}
		output = append(output, r.onItems(name, each)...)
	}
	return output, true
}

// itemPath returns the path by which a table binds to a cmdlet.
func (r *reader) itemPath(item *value) *value {
	for _, name := range []string{"Path", "FullName"} {
		if p, ok := item.field(name); ok {
			return p
		}
	}
	if key, ok := item.field("Key"); ok {
		return text("env:" + key.String())
	}
	return derived("$_", item)
}

func (r *reader) onItems(name string, c call) []*value {
	paths := c.get("Path").each()
	if p := r.path(nth(paths, 0)); provider(p) == "env" {
		return r.environment(name, strings.TrimLeft(p[len("env:"):], "/"), c)
	}
	if target := cmp.Or(c.get("Destination"), c.get("Path")); r.absent != "" && r.abs(r.path(target)) == r.absent {
		c.surplus = append(slices.Clip(c.surplus), text("-NoClobber"))
	}
	switch name {
	case "get-childitem", "get-item":
		if len(paths) == 0 {
			paths = []*value{text(".")}
		}
		r.run(nil, r.words(c.signature, c.binding)...)
		return mapped(paths, func(p *value) *value { return list(r.listing(c, r.path(p))) })
	case "remove-item", "copy-item", "move-item", "select-string":
		if c.has("Filter") || c.has("Include") || c.has("Exclude") {
			c.binding = c.with("Path", list(mapped(paths, func(p *value) *value { return list(r.listing(c, r.path(p))) })))
		}
	case "test-path":
		r.run(nil, r.words(c.signature, c.binding)...)
		answer := unknown("$(Test-Path)")
		if len(paths) == 1 && !c.has("PathType") {
			answer.kind, answer.items = existsKind, []*value{text(r.abs(r.path(paths[0]))), boolean(true)}
		}
		return []*value{answer}
	case "new-item":
		r.run(c.input, r.words(c.signature, c.binding)...)
		if len(paths) == 0 {
			paths = []*value{text(".")}
		}
		return mapped(paths, func(p *value) *value {
			return file(r.abs(r.path(joinPath(append([]*value{p}, c.get("Name").each()...)))))
		})
	}
	return r.run(c.input, r.words(c.signature, c.binding)...)
}

// listing returns wildcards for what a cmdlet selects at p.
func (r *reader) listing(c call, p string) (found []*value) {
	names := texts(slices.Concat(c.get("Include").each(), c.get("Filter").each()))
	deep := c.has("Depth") || c.has("Recurse") && c.get("Recurse").String() != "False"
	folder, leaf := strings.TrimSuffix(r.abs(p), "/"), "*"
	switch base := path.Base(p); {
	case c.name == "Get-Item" || provider(p) != "":
		return []*value{file(r.abs(p))}
	case pathname.IsPattern(base) && base != "**":
		folder, leaf = strings.TrimSuffix(folder, "/"+base), base
	case len(names) == 0 && path.Ext(base) != "" && base != "." && base != ".." && !r.sys.IsDir(r.command(nil), p):
		if !deep {
			return []*value{file(folder)}
		}
		folder, leaf = strings.TrimSuffix(folder, "/"+base), base
	}
	if deep {
		folder += "/**"
	}
	if len(names) == 0 || leaf != "*" && leaf != "*.*" {
		names = []string{leaf}
	}
	for _, name := range names {
		if name == "*.*" {
			name = "*"
		}
		item := file(folder + "/" + name)
		if c.has("Exclude") || c.has("Attributes") || c.has("Hidden") {
			item = someOf(item)
		}
		found = append(found, item)
	}
	return found
}

// someOf returns a wildcard for the same names, without the promise that they are all meant.
func someOf(item *value) *value {
	if item.is(fileKind) && strings.HasSuffix(item.text, "/*") {
		return file(strings.TrimSuffix(item.text, "*") + "?*")
	}
	if item.is(foundKind) {
		return &value{kind: foundKind, text: item.text, items: item.items, rough: true}
	}
	return item
}

// environment follows a cmdlet on the Env: drive.
func (r *reader) environment(cmdlet, name string, c call) (found []*value) {
	entry := func(name string, v *value) *value {
		return table(text("Name"), text(name), text("Key"), text(name), text("Value"), v)
	}
	switch {
	case cmdlet == "test-path":
		return []*value{unknown("$(Test-Path)")}
	case !strings.HasPrefix(cmdlet, "get-"):
		r.set("env:"+name+c.get("Name").String(), c.get("Value"))
		return nil
	case name != "" && !pathname.IsPattern(name) && cmdlet == "get-content":
		return r.variable("env:" + name).each()
	case name != "" && !pathname.IsPattern(name):
		return []*value{entry(name, r.variable("env:"+name))}
	}
	for _, line := range r.run(nil, "Get-ChildItem", "-Path", "Env:") {
		key, content, assigned := strings.Cut(line.text, "=")
		if !assigned {
			key, content = gap.New(gap.Unknown, "a name"), line.text
		}
		if name == "" || !assigned || wildcardMatch(name, key) {
			found = append(found, entry(key, rough(content)))
		}
	}
	if c.on("Name") {
		return mapped(found, func(item *value) *value { return r.property(item, "Name") })
	}
	return found
}

// foundCmdlet follows a Get- cmdlet's objects to the cmdlet that acts on them.
func (r *reader) foundCmdlet(name string, c call) (output []*value, ok bool) {
	if listed("get-process get-service get-wmiobject get-ciminstance", name) {
		args := r.words(c.signature, c.binding)
		if c.positional != "" {
			r.run(nil, args...)
		} else {
			r.program(c.name, c.args, nil)
		}
		found := &value{kind: foundKind, text: c.name, items: lines(strings.Join(args[1:], "\n")), rough: len(c.input) > 0}
		return []*value{found}, true
	}
	found := nth(c.input, 0)
	if !found.is(foundKind) || strings.HasPrefix(name, "get-") || strings.HasPrefix(name, "export-") || strings.HasPrefix(name, "out-") {
		return nil, false
	}
	return r.actOn(found, r.words(c.signature, c.binding)...), true
}

// actOn runs a cmdlet with the arguments that found its objects. -Name * stands for all there are.
func (r *reader) actOn(found *value, words ...string) []*value {
	switch {
	case len(found.items) > 0:
		words = append(words, texts(found.items)...)
	case found.rough:
		words = append(words, "-Name", found.String())
	default:
		words = append(words, "-Name", "*")
	}
	return r.run(nil, words...)
}
