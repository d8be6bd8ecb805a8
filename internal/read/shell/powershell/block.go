package powershell

import (
	"maps"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// invoke runs a script block, function or script in the current scope.
func (r *reader) invoke(block *node, args []argument, input []*value) (output []*value) {
	active := 0
	for _, outer := range r.calls {
		if outer == block {
			active++
		}
	}
	if active > 1 { // the second call stands for all deeper ones
		return []*value{unknown("$(…)")}
	}
	defer r.pin(r.foreign[block])()
	r.calls = append(r.calls, block)
	defer func() { r.calls = r.calls[:len(r.calls)-1] }()

	fed := r.bindParameters(block, args, active > 0)
	r.set("input", list(input))
	for _, n := range block.kids {
		if n.form != sectionForm {
			continue
		}
		section := func() {
			output = append(output, r.statements(n.kids[0].kids)...)
			r.land("return")
		}
		if n.text != "process" || len(input) == 0 {
			section()
			continue
		}
		r.turns("_", input, func() {
			r.set(fed, r.variable("_"))
			section()
		})
	}
	output = append(output, r.statements(block.kids)...)
	r.land("return")
	return output
}

// scoped runs body in a scope of its own.
func (r *reader) scoped(body func()) {
	saved, others := r.snapshot().vars, r.forks
	r.forks = nil
	body()
	r.inEvery(func(s *state) {
		inner := s.vars
		s.vars = maps.Clone(saved)
		for name := range r.globals {
			if v, ok := inner[name]; ok {
				s.vars[name] = v
			}
		}
	})
	r.settle(slices.Concat([]*state{r.state}, r.forks, others))
}

// bindParameters sets a block's parameters and $args. It returns the one that the pipeline feeds.
func (r *reader) bindParameters(block *node, args []argument, recursive bool) (fed string) {
	var declared []*node
	previews := false
	if len(block.kids) > 0 && block.kids[0].form == paramsForm {
		declared = block.kids[0].kids
		previews = strings.Contains(strings.ToLower(block.kids[0].text), "supportsshouldprocess")
	}
	var s signature
	fed = "null"
	for _, p := range declared {
		name, attributes := p.kids[0].text, strings.ToLower(p.text)
		if strings.Contains(attributes, "[switch]") {
			s.switches += " " + name
		} else {
			s.positional += " " + name
		}
		if strings.Contains(attributes, "valuefrompipeline") {
			fed = name
		}
	}
	b := s.bind(args)
	r.set("args", list(b.surplus))
	r.set("psboundparameters", table(b.pairs...))
	if previews && b.on("WhatIf") {
		r.set("whatifpreference", boolean(true))
	}
	for _, p := range declared {
		variable := p.kids[0]
		v, given := b.field(variable.text)
		switch {
		case given && recursive && !v.is(boolKind):
			v = text(v.String() + gap.New(gap.Unknown, "…"))
		case !given && len(variable.kids) > 0:
			v = r.eval(variable.kids[0])
		case !given && !b.unsure && listed(s.switches, variable.text):
			v = boolean(false)
		case !given && (b.unsure || len(r.calls) == 1):
			v = unknown("$" + variable.text)
		}
		r.set(variable.text, v)
	}
	return fed
}

// apply runs a script block with $_ set to item. Any other value stands for itself.
func (r *reader) apply(block, item *value) *value {
	if !block.is(blockKind) {
		return block
	}
	outer := r.variable("_")
	r.set("_", item)
	defer r.set("_", outer)
	defer r.pin(r.foreign[block.code])()
	output := r.statements(block.code.kids)
	r.land("return")
	return collect(output)
}

// forEach runs a script block for each item.
func (r *reader) forEach(block *value, items []*value) (output []*value) {
	outer := r.variable("_")
	r.turns("_", items, func() { output = append(output, r.apply(block, r.variable("_")).each()...) })
	r.set("_", outer)
	return output
}

// perhaps follows a script block that was handed to something which may run it.
func (r *reader) perhaps(v *value, args ...*value) (output []*value) {
	if v.is(blockKind) {
		r.maybe(func() {}, func() {
			r.scoped(func() {
				r.set("_", unknown("$_"))
				output = r.invoke(v.code, positional(args), nil)
			})
		})
	}
	return output
}

// compile parses text that is about to run, if the System can see what it is.
func (r *reader) compile(code string) *value {
	block := &value{kind: blockKind, code: &node{form: blockForm}}
	r.sys.Eval(r.command(nil, "Invoke-Expression"), code, func(code string) {
		if !r.budget.Text(len(code)) {
			return
		}
		parsed, err := parse(plainText(code))
		if r.err == nil {
			r.err = err
		}
		block.text, block.code, r.foreign[parsed] = code, parsed, true
	})
	return block
}

// load stands for compiling or loading .NET code, which is not read. The System still learns where it comes from.
func (r *reader) load(sources []*value) {
	r.sys.Eval(r.command(nil, "Add-Type"), gap.Derive("code", texts(sources)...), func(string) {})
}

// script follows a script file, in the caller's scope if it is dotted.
func (r *reader) script(p string, dotted bool, args []argument, input []*value) []*value {
	output := []*value{unknown("$(" + p + ")")}
	r.sys.Source(r.command(input, p), p, func(code string) {
		// A file that cannot be parsed is like any program that cannot be read.
		block, _ := parse(plainText(code))
		r.foreign[block] = true
		err := r.err
		follow := func() {
			r.locateScript(p)
			output = r.invoke(block, args, input)
			r.land("exit")
		}
		if dotted {
			follow()
		} else {
			r.scoped(follow)
		}
		r.err = err
	})
	return output
}

// pin sets whether commands keep the current span, and returns its undoing.
func (r *reader) pin(pinned bool) func() {
	was := r.pinned
	r.pinned = was || pinned
	return func() { r.pinned = was }
}
