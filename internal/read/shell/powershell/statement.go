package powershell

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// statements follows a list, and returns what it outputs.
func (r *reader) statements(list []*node) (output []*value) {
	if !r.budget.Enter() {
		return nil
	}
	defer r.budget.Leave()
	for _, n := range list {
		r.fromEach(func() {
			r.failed, r.safeguards.Attempts = false, nil
			output = append(output, r.statement(n)...)
			r.budget.Words(len(output))
		})
	}
	return output
}

func (r *reader) statement(n *node) []*value {
	switch n.form {
	case pipelineForm:
		return r.pipeline(n)
	case chainForm:
		return r.chain(n)
	case assignForm:
		r.assignment(n)
	case ifForm:
		return r.conditional(n.kids)
	case foreachForm:
		return r.foreach(n)
	case loopForm:
		return r.loop(n.kids[:len(n.kids)-1], n.kids[len(n.kids)-1])
	case switchForm:
		return r.cases(n)
	case tryForm:
		return r.try(n)
	case functionForm:
		r.functions[strings.ToLower(n.text)] = n.kids[0]
		r.foreign[n.kids[0]] = r.pinned
	case jumpForm:
		return r.leave(n)
	case paramsForm, sectionForm: // invoke deals with these
	default:
		return r.eval(n).each()
	}
	return nil
}

func (r *reader) pipeline(n *node) (items []*value) {
	defer func(outer *shell.Pipeline) { r.together = outer }(r.together)
	r.together = new(shell.Pipeline)
	for i, element := range n.kids {
		if !r.pinned {
			r.span = n.span
		}
		if element.form == commandForm {
			items = r.call(element, items, i > 0)
		} else {
			items = r.eval(element).each()
		}
		if len(n.kids) > 1 && !r.budget.Text(list(items).size()) {
			return nil
		}
	}
	return items
}

func (r *reader) chain(n *node) []*value {
	output := r.statement(n.kids[0])
	right := func() { output = append(output, r.statement(n.kids[1])...) }
	r.fromEach(func() {
		switch {
		case n.text == "&&" && r.failed:
		case n.text == "&&":
			r.safeguards.And(right)
		case r.failed:
			r.failed = false
			right()
		default:
			r.maybe(func() {}, right)
		}
	})
	if n.text != "&&" {
		r.safeguards.Attempts = nil
	}
	return output
}

func (r *reader) assignment(n *node) *value {
	target, v := n.kids[0], r.eval(n.kids[1])
	switch n.text {
	case "=":
	case "??=":
		v = derived("$(??)", r.eval(target), v)
	default:
		v = r.operate(n.text[:1], r.eval(target), v)
	}
	r.assign(target, v)
	return v
}

func (r *reader) assign(target *node, v *value) {
	switch target.form {
	case variableForm:
		r.set(target.text, v)
	case castForm:
		r.assign(target.kids[0], r.cast(target.text, v))
	case arrayForm:
		items := v.each()
		for i, each := range target.kids {
			switch {
			case len(items) == 1 && !v.exact():
				r.assign(each, derived("$(…)", v))
			case i == len(target.kids)-1 && len(items) > i:
				r.assign(each, collect(items[i:]))
			default:
				r.assign(each, nth(items, i))
			}
		}
	case memberForm, indexForm:
		switch object, key := r.eval(target.kids[0]), r.eval(target.kids[1]); {
		case strings.EqualFold(key.String(), "CommandText"): // of a database command, which is about to run
			r.as("Invoke-Sqlcmd", "-Query", v.String())
		case object.is(tableKind):
			r.assign(target.kids[0], table(append(list(object.items).each(), key, v)...))
		case object.is(listKind) || gap.Tainted(v.String()):
			r.assign(target.kids[0], derived("$(…)", object, v))
		}
	}
}

// conditional follows the condition and block pairs of an if, and its else.
func (r *reader) conditional(clauses []*node) (output []*value) {
	switch len(clauses) {
	case 0:
		return nil
	case 1:
		return r.statements(clauses[0].kids)
	}
	r.testing = true
	test, outer := r.eval(clauses[0]), r.absent
	r.testing = false
	defer func() { r.absent = outer }()
	assume := func(answer bool) {
		if r.absent = outer; test.is(existsKind) && test.items[1].text != boolean(answer).text {
			r.absent = test.items[0].text
		}
	}
	then := func() {
		assume(true)
		output = append(output, r.statements(clauses[1].kids)...)
	}
	otherwise := func() {
		assume(false)
		output = append(output, r.conditional(clauses[2:])...)
	}
	switch yes, sure := test.truth(); {
	case !sure:
		r.maybe(then, otherwise)
	case yes:
		then()
	default:
		otherwise()
	}
	return output
}

// maxTurns is how many items of a loop are followed one by one. A gap stands for the rest.
const maxTurns = 1000

// turns follows body for each item, with the named variable set to it.
func (r *reader) turns(name string, items []*value, body func()) {
	if len(items) == 0 { // the body is still looked at, with an item that names nothing, in case they were misjudged
		items = []*value{rough(someGUID)}
	}
	if len(items) > maxTurns {
		items = append(items[:maxTurns:maxTurns], text(gap.Rest("$"+name, texts(items[maxTurns:])...)))
	}
	for _, item := range items {
		r.fromEach(func() {
			r.set(name, item)
			if body(); !item.exact() { // it may stand for many, so the body may meet what it left
				r.blur()
			}
		})
		r.land("continue")
	}
	r.land("break")
}

// blur makes counters uncertain, after a loop that turns an unknown number of times.
func (r *reader) blur() {
	r.inEvery(func(s *state) {
		r.budget.Text(len(s.vars))
		for name, v := range s.vars {
			if v.is(numberKind) && !v.rough {
				s.vars[name] = &value{kind: numberKind, text: v.text, rough: true}
			}
		}
	})
}

func (r *reader) foreach(n *node) (output []*value) {
	r.turns(n.text, r.eval(n.kids[0]).each(), func() { output = append(output, r.statements(n.kids[1].kids)...) })
	return output
}

// loop follows for, while and do. The second turn meets what the first left, and stands for all later ones.
func (r *reader) loop(head []*node, body *node) (output []*value) {
	r.statements(head[:min(len(head), 2)])
	for range 2 {
		r.fromEach(func() {
			r.maybe(func() {}, func() {
				r.blur()
				output = append(output, r.statements(body.kids)...)
				r.land("continue")
				r.statements(head[min(len(head), 2):])
			})
		})
	}
	r.land("break")
	return output
}

func (r *reader) cases(n *node) (output []*value) {
	items := r.eval(n.kids[0]).each()
	steps := []func(){func() {}}
	for i := 1; i < len(n.kids); i += 2 {
		steps = append(steps, func() {
			r.apply(r.eval(n.kids[i]), r.variable("_"))
			output = append(output, r.statements(n.kids[i+1].kids)...)
		})
	}
	r.turns("_", items, func() { r.maybe(steps...) })
	return output
}

// try follows each handler from where the block ended, and from the folder it began in.
func (r *reader) try(n *node) (output []*value) {
	follow := func(block *node) { output = append(output, r.statements(block.kids)...) }
	handlers, began := n.kids[1:], r.dir
	if n.text == "finally" {
		handlers = handlers[:len(handlers)-1]
	}
	follow(n.kids[0])
	steps := []func(){func() {}}
	for _, handler := range handlers {
		for _, dir := range slices.Compact([]string{r.dir, began}) {
			steps = append(steps, func() {
				r.dir, r.jump = dir, ""
				r.set("_", unknown("$_"))
				follow(handler)
			})
		}
	}
	if r.maybe(steps...); n.text == "finally" {
		r.land("exit return break continue") // it runs whatever happened
		follow(n.kids[len(n.kids)-1])
	}
	return output
}

func (r *reader) leave(n *node) (output []*value) {
	if len(n.kids) > 0 && n.text != "break" && n.text != "continue" {
		output = r.statement(n.kids[0])
	}
	if n.text != "throw" { // a trap or a preference may let the script go on after that
		r.inEvery(func(s *state) { s.jump = n.text })
	}
	return output
}
