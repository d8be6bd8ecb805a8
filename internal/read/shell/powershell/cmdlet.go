package powershell

import (
	"slices"
	"strings"

	"agentgate/internal/sys/pathname"
)

// cmdlet follows a command that is not the script's own.
func (r *reader) cmdlet(c call) []*value {
	if c.has("InputObject") && !c.piped {
		c.input = c.get("InputObject").each()
	}
	verb, _, _ := strings.Cut(c.name, "-")
	if yes, sure := r.vars["whatifpreference"].truth(); yes && sure && !c.has("WhatIf") && listed("Remove Clear Set Add Copy Move Rename Stop", verb) {
		c.binding = c.with("WhatIf", boolean(true))
	}
	name := strings.ToLower(c.name)
	for _, group := range [...]func(string, call) ([]*value, bool){r.pipelineCmdlet, r.sessionCmdlet, r.pathCmdlet, r.itemCmdlet, r.foundCmdlet} {
		if output, ok := group(name, c); ok {
			return output
		}
	}
	if c.positional == "" {
		return r.program(c.name, c.args, c.input)
	}
	return r.run(c.input, r.words(c.signature, c.binding)...)
}

// pipelineCmdlet works out the cmdlets that only filter, shape or print values.
func (r *reader) pipelineCmdlet(name string, c call) (output []*value, ok bool) {
	switch name {
	case "foreach-object":
		return r.forEachObject(c), true
	case "where-object":
		return r.where(r.filterOf(c), c.input), true
	case "select-object":
		return r.selectObject(c), true
	case "sort-object", "get-unique", "format-table", "format-list", "format-wide", "out-default", "out-host":
		for _, arg := range c.args {
			r.perhaps(arg.value)
		}
		if output = c.input; strings.HasPrefix(name, "format-") {
			output = r.project(c.input, c.get("Property").each())
		}
		if strings.HasPrefix(name, "out-") {
			r.sys.Show(r.command(nil, c.name), printed(output))
			return nil, true
		}
		return output, true
	case "out-string":
		return []*value{join(c.input, "\n")}, true
	case "write-output":
		return slices.Concat(c.input, mapped(c.surplus, func(v *value) *value { return v })), true
	case "write-host", "write-error", "write-warning", "write-verbose", "write-information", "write-debug":
		r.sys.Show(r.command(nil, c.name), printed(slices.Concat(c.input, c.pairs, c.surplus)))
		return nil, true
	case "out-null", "start-sleep", "clear-host", "write-progress", "set-strictmode":
		return nil, true
	case "measure-object", "get-member", "convertto-securestring":
		return []*value{unknown("$(" + c.name + ")")}, true
	case "convertto-json", "convertfrom-json", "convertto-csv", "convertfrom-csv", "convertfrom-stringdata", "group-object", "compare-object", "join-string":
		return []*value{derived("$("+c.name+")", slices.Concat(c.input, c.pairs, c.surplus)...)}, true
	}
	return nil, false
}

func (r *reader) forEachObject(c call) (output []*value) {
	blocks := slices.Concat(c.get("Process").each(), c.get("Parallel").each(), c.get("MemberName").each())
	if member := nth(blocks, 0); member != nil && !member.is(blockKind) {
		return mapped(c.input, func(item *value) *value {
			if args := slices.Concat(c.surplus, c.get("ArgumentList").each()); len(args) > 0 || listed("delete kill trim tostring tolower toupper", member.text) {
				return r.method(item, member.text, args)
			}
			return r.property(item, member.text)
		})
	}
	if blocks = append(blocks, c.surplus...); len(blocks) > 1 && !c.has("Begin") {
		c.binding, blocks = c.with("Begin", blocks[0]), blocks[1:]
	}
	if !c.piped && len(c.input) == 0 {
		c.input = []*value{nil}
	}
	output = r.apply(c.get("Begin"), nil).each()
	for _, block := range blocks {
		output = append(output, r.forEach(block, c.input)...)
	}
	return append(output, r.apply(c.get("End"), nil).each()...)
}

func (r *reader) selectObject(c call) []*value {
	items := c.input
	if c.has("First") || c.has("Last") || c.has("Skip") || c.has("SkipLast") || c.has("Index") {
		items = mapped(items, someOf)
	}
	if name := c.get("ExpandProperty"); name != nil {
		return mapped(items, func(item *value) *value { return r.property(item, name.String()) })
	}
	return r.project(items, c.get("Property").each())
}

// project keeps the named properties of tables, which may leave a secret out.
func (r *reader) project(items, properties []*value) []*value {
	return mapped(items, func(item *value) *value {
		var pairs []*value
		for _, property := range properties {
			switch {
			case property.is(tableKind) || property.is(blockKind): // a calculated one
				for _, part := range slices.Concat(property.items, []*value{property}) {
					if part.is(blockKind) {
						pairs = append(pairs, text(""), r.apply(part, item))
					} else if !part.is(tableKind) {
						pairs = append(pairs, text(""), r.property(item, part.String()))
					}
				}
			case pathname.IsPattern(property.String()):
				return item
			default:
				pairs = append(pairs, property, r.property(item, property.String()))
			}
		}
		if len(pairs) == 0 || item.is(fileKind) || item.is(foundKind) {
			return item
		}
		return table(pairs...)
	})
}

// sessionCmdlet follows the cmdlets that change the shell itself, or run code in it.
func (r *reader) sessionCmdlet(name string, c call) (output []*value, ok bool) {
	switch name {
	case "invoke-expression":
		return r.invoke(r.compile(printed(slices.Concat(c.input, c.get("Command").each()))).code, nil, nil), true
	case "invoke-command", "start-job":
		return r.invokeCommand(c), true
	case "import-module":
		if module := c.get("Name"); isScript(module.String()) {
			r.script(r.path(module), true, nil, nil)
		}
	case "add-type":
		for _, arg := range c.args {
			r.load([]*value{arg.value})
		}
		return nil, false
	case "set-alias", "new-alias":
		r.aliases[strings.ToLower(c.get("Name").String())] = c.get("Value").String()
	case "set-variable", "new-variable":
		r.set(c.get("Name").String(), collect(slices.Concat(c.input, c.get("Value").each())))
	case "remove-variable", "clear-variable":
		for _, arg := range c.args {
			r.set(arg.value.String(), nil)
		}
	case "get-variable":
		v := r.variable(c.get("Name").String())
		if !c.on("ValueOnly") {
			v = table(text("Name"), c.get("Name"), text("Value"), v)
		}
		return v.each(), true
	case "get-command":
		if target := nth(c.surplus, 0); len(c.args) == 1 && target.exact() && !pathname.IsPattern(target.String()) {
			return []*value{{kind: fileKind, text: target.String(), rough: true}}, true
		}
		return nil, false
	case "new-object":
		return r.construct(typeName(c.get("TypeName").String()+c.get("ComObject").String()), c.get("ArgumentList").each()).each(), true
	default:
		return nil, false
	}
	return nil, true
}

func (r *reader) invokeCommand(c call) (output []*value) {
	block := c.get("ScriptBlock")
	if !block.is(blockKind) && len(c.surplus) > 0 { // the computer may come first
		c.binding, block = c.with("ComputerName", block), c.surplus[0]
	}
	hosts := slices.Concat(c.get("ComputerName").each(), c.get("HostName").each(), c.get("VMName").each(), c.get("ContainerId").each(), c.get("Session").each())
	args := positional(c.get("ArgumentList").each())
	code := block.String()
	if c.has("FilePath") {
		if len(hosts) == 0 {
			return r.script(r.path(c.get("FilePath")), false, args, c.input)
		}
		code = r.sys.Read(r.command(nil, c.name), r.path(c.get("FilePath")))
	}
	for _, host := range hosts {
		output = append(output, r.run(nil, "Invoke-Command", "-ComputerName", host.String(), "-ScriptBlock", code)...)
	}
	if len(hosts) > 0 {
		return output
	}
	if !block.is(blockKind) {
		block = r.compile(code)
	}
	dir := r.dir
	if r.scoped(func() { output = r.invoke(block.code, args, c.input) }); c.name == "Start-Job" {
		r.land("exit")
		r.inEvery(func(s *state) { s.dir = dir })
	}
	return output
}
