package inline

import (
	"maps"
	"slices"
	"strings"
)

// A function is code that is followed when something calls it.
type function struct {
	params         []token
	body           []token
	called, active bool
	acts           bool  // it has changed a file or a database, or started a process
	first          value // its first parameter, as the latest call left it
}

func (r *reader) closure(params, body []token) value {
	v := unknown("function")
	v.fn = &function{params: params, body: body}
	r.functions = append(r.functions, v.fn)
	return v
}

func (r *reader) define(name string, params, body []token) { r.set(name, r.closure(params, body)) }

// names returns the first token of each item in a list of parameters.
func names(tokens []token) (params []token) {
	if len(tokens) == 1 && tokens[0].is(group, "(") {
		tokens = tokens[0].kids
	}
	due := true
	for i, t := range tokens {
		t.rest = i > 0 && tokens[i-1].is(symbol, "* ...")
		if due && t.kind != symbol && !t.is(word, "self cls string int array") {
			params, due = append(params, t), false
		}
		due = due || t.is(symbol, ",")
	}
	return params
}

// signature takes a function's parameters and its body.
func (r *reader) signature(c *cursor) (params, body []token) {
	if c.peek(0).is(group, "(") {
		params = names(c.next().kids)
	}
	c.upTo(func(t token) bool {
		return t.is(group, "{") || t.is(symbol, "; =>") || r.Language == Python && t.is(symbol, ":")
	})
	return params, r.body(c)
}

// body takes a block, or else the rest of the statement.
func (r *reader) body(c *cursor) []token {
	c.accept(symbol, ": => \n")
	if c.peek(0).is(group, "{") {
		return c.next().kids
	}
	return c.upTo(func(t token) bool { return t.is(symbol, "\n") || t.is(symbol, ";") && r.Language != Python })
}

// block makes a function of Ruby's { |a, b| … } or do |a, b| … end.
func (r *reader) block(tokens []token) value {
	c := &cursor{tokens: tokens}
	if !c.accept(symbol, "|") {
		return r.closure([]token{{kind: word, text: "it"}}, tokens)
	}
	params := names(c.upTo(func(t token) bool { return t.is(symbol, "|") }))
	return r.closure(params, tokens[min(c.at+1, len(tokens)):])
}

// invoke follows a function with the given arguments, and returns its result.
func (r *reader) invoke(f *function, args value) value {
	// In a long program, only a function that has acted on the world is followed again.
	idle := f.called && !f.acts && !r.ample()
	if f.active || idle || !r.spend(len(f.params)) {
		return unknown("function")
	}
	f.called, f.active = true, true
	outer, shadowed := r.result, map[string]value{}
	for i, param := range f.params[:min(len(f.params), maxItems)] {
		if v, ok := r.vars[param.text]; ok {
			shadowed[param.text] = v
		}
		if param.rest {
			r.set(param.text, list(args.positional(i)...).sealed())
		} else {
			r.bind([]token{param}, args.at(i, param.text))
		}
	}
	if r.Language == Perl {
		r.vars["@_"] = args
	}
	r.result = value{name: "nothing"}
	before := r.sys.acts
	result := r.run(f.body)
	f.acts = f.acts || r.sys.acts > before
	if r.result.name != "nothing" {
		result = r.result
	}
	if len(f.params) > 0 {
		f.first = r.vars[f.params[0].text]
	}
	maps.Copy(r.vars, shadowed)
	r.result, f.active = outer, false
	if result.text == "" && !result.whole {
		return unknown("function")
	}
	return result
}

// callBack follows the functions among args, which the callee is taken to call with given.
func (r *reader) callBack(args value, given ...value) (result value, found bool) {
	for _, item := range args.items {
		if item.fn != nil {
			result, found = r.invoke(item.fn, list(given...)), true
		}
	}
	return result, found
}

// each follows a loop's body for every element, or with a gap for those that are too many.
func (r *reader) each(elements []value, body func(value)) {
	for i, v := range elements {
		if i == maxItems || i+1 < len(elements) && !r.ample() {
			body(rest(elements[i:]))
			return
		}
		body(v)
	}
}

// loop follows "for x in y", "for (const x of y)", "foreach ($y as $x)" and "for my $x (@y)".
func (r *reader) loop(c *cursor) {
	var targets []token
	var over value
	c.accept(word, "await")
	switch {
	case r.Language == Perl:
		if targets = c.upTo(func(t token) bool { return t.kind == group }); len(targets) == 0 {
			targets = []token{{kind: word, text: "$_"}}
		}
		over = r.spread(r.collection(c.next().kids, false))
	case r.Language.is(Python, Ruby):
		targets = c.upTo(func(t token) bool { return t.is(word, "in") })
		c.at++
		over = r.sequence(c, r.expression(c, comparing))
	default:
		head := c.next().kids
		switch at := slices.IndexFunc(head, func(t token) bool { return t.is(word, "of in as") }); {
		case at < 0:
			r.run(head)
		case head[at].text == "as":
			targets, over = head[at+1:], r.run(head[:at])
		default:
			targets, over = head[:at], r.run(head[at+1:])
		}
	}
	body := r.body(c)
	r.each(over.elements(), func(v value) {
		r.bind(targets, v)
		r.run(body)
	})
}

// spread flattens a list of lists, as Perl does.
func (r *reader) spread(v value) value {
	flat := list()
	for _, item := range v.items {
		if item.whole && r.spend(len(item.items)) {
			flat.items = append(flat.items, item.items...)
		} else {
			flat.items = append(flat.items, item)
		}
	}
	return flat.sealed()
}

// comprehension follows Python's "body for x in y if test", adding each result to made.
func (r *reader) comprehension(body, clauses []token, made *value) {
	if !r.spend(len(clauses)) || !r.enter() {
		return
	}
	defer r.leave()
	c := &cursor{tokens: clauses}
	if !c.accept(word, "for") {
		if c.accept(word, "if") {
			r.expression(c, logical)
			r.comprehension(body, clauses[min(c.at, len(clauses)):], made)
		} else {
			made.items = append(made.items, r.collection(body, false).items...)
		}
		return
	}
	targets := c.upTo(func(t token) bool { return t.is(word, "in") })
	c.at++
	r.each(r.expression(c, comparing).elements(), func(v value) {
		r.bind(targets, v)
		r.comprehension(body, clauses[min(c.at, len(clauses)):], made)
	})
}

// narrow takes a test such as name.endswith(".log") to hold from here on, for
// a variable that stands for every name in a folder.
func (r *reader) narrow(variable, method string, args value) {
	v, affix := r.vars[variable], args.at(0, "").text
	if !strings.HasSuffix(v.text, "*") || !isPlain(affix) || affix == "" {
		return
	}
	switch strings.ToLower(method) {
	case "endswith", "end_with?":
		v.text += affix
	case "startswith", "start_with?":
		v.text = strings.TrimSuffix(v.text, "*") + affix + "*"
	default:
		return
	}
	r.vars[variable] = v
}
