package powershell

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// eval returns the value of an expression or a statement.
func (r *reader) eval(n *node) *value {
	if r.budget.Err() != nil {
		return nil
	}
	v := r.compute(n)
	if n.form != literalForm && !r.budget.Text(v.size()) {
		return nil
	}
	return v
}

func (r *reader) compute(n *node) *value {
	switch n.form {
	case literalForm:
		return text(n.text)
	case numberForm:
		return &value{kind: numberKind, text: n.text}
	case templateForm:
		return join(r.evalAll(n.kids), "")
	case variableForm, splatForm:
		return r.variable(n.text)
	case typeForm:
		return &value{kind: typeKind, text: typeName(n.text)}
	case castForm:
		if typeName(n.text) == "ref" { // whatever it is handed to may change it
			r.assign(n.kids[0], derived("$([ref])", r.eval(n.kids[0])))
		}
		return r.cast(n.text, r.eval(n.kids[0]))
	case unaryForm:
		return r.unary(n)
	case binaryForm:
		return r.operate(n.text, r.eval(n.kids[0]), r.eval(n.kids[1]))
	case ternaryForm:
		return r.either(n)
	case arrayForm:
		return list(r.evalAll(n.kids))
	case tableForm:
		return table(r.evalAll(n.kids)...)
	case memberForm:
		return r.property(r.eval(n.kids[0]), r.eval(n.kids[1]).String())
	case methodForm:
		return r.methodCall(n)
	case indexForm:
		return r.index(r.eval(n.kids[0]), r.eval(n.kids[1]))
	case groupForm:
		if n.text == "@" {
			return list(r.statements(n.kids))
		}
		return collect(r.statements(n.kids))
	case blockForm:
		r.foreign[n] = r.pinned
		return &value{kind: blockKind, text: n.text, code: n}
	case redirectedForm:
		return collect(r.redirect(n.kids[1], r.eval(n.kids[0]).each()))
	case commandForm:
		return collect(r.call(n, nil, false))
	case assignForm:
		return r.assignment(n)
	case pipelineForm:
		if len(n.kids) == 1 && n.kids[0].form != commandForm { // an array of one stays an array
			if !r.pinned {
				r.span = n.span
			}
			return r.eval(n.kids[0])
		}
	case parameterForm, redirectForm:
		return nil
	}
	return collect(r.statement(n))
}

func (r *reader) evalAll(nodes []*node) []*value {
	values := make([]*value, len(nodes))
	for i, n := range nodes {
		values[i] = r.eval(n)
	}
	return values
}

// either gives both sides of a condition that cannot be decided.
func (r *reader) either(n *node) *value {
	switch yes, sure := r.eval(n.kids[0]).truth(); {
	case !sure:
		return list(mapped(r.evalAll(n.kids[1:]), func(v *value) *value { return v.like(v.String()) }))
	case yes:
		return r.eval(n.kids[1])
	}
	return r.eval(n.kids[2])
}

func (r *reader) unary(n *node) *value {
	v := r.eval(n.kids[0])
	switch n.text {
	case "(":
		return v
	case ",":
		return list([]*value{v})
	case "!", "not":
		if yes, sure := v.truth(); sure {
			return boolean(!yes)
		}
		if v.is(existsKind) {
			there, _ := v.items[1].truth()
			return &value{kind: existsKind, text: v.text, items: []*value{v.items[0], boolean(!there)}}
		}
	case "join":
		return join(v.each(), "")
	case "split":
		return r.operate("split", v, text(`\s+`))
	case "++", "--":
		r.assign(n.kids[0], r.operate(n.text[:1], v, number(1)))
		return nil
	case "-", "+":
		return r.operate(n.text, number(0), v)
	}
	return unknown("$(" + n.text + ")")
}

func (r *reader) methodCall(n *node) *value {
	object, name, args := r.eval(n.kids[0]), r.eval(n.kids[1]).String(), r.evalAll(n.kids[2:])
	switch {
	case gap.In(name):
		return collect(r.run(nil, name))
	case object.is(listKind) && listed("Add AddRange Insert InsertRange Push Enqueue", name):
		r.assign(n.kids[0], list(slices.Concat(object.items, nth(args, len(args)-1).each())))
		return nil
	case object.is(tableKind) && strings.EqualFold(name, "Add"):
		r.assign(n.kids[0], table(append(slices.Clip(object.items), nth(args, 0), nth(args, 1))...))
		return nil
	case object.is(typeKind) && object.text == "array" && strings.EqualFold(name, "Reverse") && len(args) == 1:
		items := slices.Clone(args[0].each())
		slices.Reverse(items)
		r.assign(n.kids[2], list(items))
		return nil
	}
	return r.method(object, name, args)
}

func (r *reader) index(object, index *value) *value {
	if index.is(listKind) {
		return list(mapped(index.items, func(i *value) *value { return r.index(object, i) }))
	}
	if object.is(tableKind) && index.exact() {
		return r.property(object, index.String())
	}
	items := object.each()
	if object.is(textKind) && object.exact() {
		items = characters(object.text)
	}
	i, ok := index.integer()
	switch {
	case object.is(fileKind):
		return someOf(object)
	case !ok && object.is(listKind):
		return list(mapped(items, func(item *value) *value { return item.like(item.String()) })) // it may be any of them
	case !ok || !object.exact() && (!object.is(listKind) || i >= len(items)):
		return derived("$(…)", object)
	case i < 0:
		i += len(items)
	}
	return nth(items, i)
}

func characters(s string) (items []*value) {
	for _, c := range s {
		items = append(items, text(string(c)))
	}
	return items
}

func (r *reader) property(object *value, name string) *value {
	key := strings.ToLower(name)
	switch {
	case object == nil:
		return nil
	case object.kind == tableKind:
		if v, ok := object.field(name); ok {
			return v
		}
		if key == "keys" || key == "values" {
			return list(mapped(r.method(object, "GetEnumerator", nil).each(), func(pair *value) *value { return r.property(pair, key[:len(key)-1]) }))
		}
		return unknown("$_." + name)
	case listed("count length statuscode statusdescription linenumber filename", key) || key == "keys" && object.kind == textKind:
		return unknown("$(…)." + name)
	case object.kind == listKind:
		return list(mapped(object.items, func(item *value) *value { return r.property(item, name) }))
	case object.kind == fileKind:
		return fileProperty(object.text, key)
	case object.kind == typeKind:
		return r.staticProperty(object.text, key)
	case object.kind == foundKind && listed("id name processname", key):
		return object
	case object.kind == objectKind && object.text == "executioncontext":
		return object
	}
	return derived(gap.Show(object.String())+"."+name, object)
}

func fileProperty(p, name string) *value {
	switch name {
	case "fullname", "path", "pspath", "providerpath", "source", "definition", "currentusercurrenthost", "currentuserallhosts":
		return rough(p)
	case "name", "pschildname":
		return rough(path.Base(p))
	case "basename":
		return rough(strings.TrimSuffix(path.Base(p), path.Ext(p)))
	case "directory", "parent", "directoryname", "psparentpath":
		return file(parentOf(p))
	case "root":
		return file(pathname.Volume(p) + "/")
	}
	return unknown("$_." + name)
}

func (r *reader) cast(to string, v *value) *value {
	switch name := typeName(to); name {
	case "void":
		return nil
	case "string":
		return join(v.each(), " ")
	case "bool", "boolean":
		if yes, sure := v.truth(); sure {
			return boolean(yes)
		}
		return unknown("$([bool])")
	case "char", "char[]":
		return collect(mapped(v.each(), func(item *value) *value {
			if code, ok := item.integer(); ok && item.is(numberKind) {
				return text(gap.Inert(string(rune(code))))
			}
			if !item.exact() {
				return derived("$([char])", item)
			}
			return list(characters(item.String()))
		}))
	case "int", "byte":
		if n, ok := v.integer(); ok {
			return number(n)
		}
	case "io.fileinfo", "io.directoryinfo":
		return r.construct(name, v.each())
	case "scriptblock":
		if !v.is(blockKind) {
			return r.compile(v.String())
		}
	}
	return v
}
