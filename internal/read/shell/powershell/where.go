package powershell

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// filterOf returns Where-Object's test as a script block, also when it is written "Name -eq value".
func (r *reader) filterOf(c call) *value {
	subject := c.get("FilterScript")
	if subject.is(blockKind) {
		return subject
	}
	test := &node{form: memberForm, kids: []*node{{form: variableForm, text: "_"}, {text: subject.String()}}}
	for pair := range slices.Chunk(c.pairs, 2) {
		if name := pair[0].text; name == "Not" {
			test = &node{form: unaryForm, text: "not", kids: []*node{test}}
		} else if listed(c.switches, name) {
			operand := &node{form: arrayForm}
			for _, item := range c.get("Value").each() {
				operand.kids = append(operand.kids, &node{text: item.String()})
			}
			if len(operand.kids) == 1 {
				operand = operand.kids[0]
			}
			test = &node{form: binaryForm, text: strings.ToLower(name), kids: []*node{test, operand}}
		}
	}
	return &value{kind: blockKind, code: &node{form: blockForm, kids: []*node{test}}}
}

// where returns the items that may pass a test.
func (r *reader) where(test *value, items []*value) []*value {
	if len(items) > maxTurns {
		r.apply(test, derived("$_", items...))
		return items
	}
	return mapped(items, func(item *value) *value {
		yes, sure := r.apply(test, item).truth()
		switch {
		case sure && yes:
			return item
		case sure:
			return nil
		case item.is(fileKind) && test.is(blockKind) && len(test.code.kids) == 1 && strings.HasSuffix(item.text, "*"):
			folder, leaf := path.Split(item.text)
			if names := r.names(test.code.kids[0]); names != nil && strings.Trim(leaf, "?*") == "" {
				return list(mapped(names, func(name *value) *value { return file(folder + name.text) }))
			}
		}
		return someOf(item)
	})
}

// names returns wildcards for the file names that can pass a test, or nil if any name can.
func (r *reader) names(test *node) []*value {
	for len(test.kids) == 1 && (test.form == pipelineForm || test.text == "(") {
		test = test.kids[0]
	}
	if test.form != binaryForm {
		return nil
	}
	left, right := test.kids[0], test.kids[1]
	switch operator := plainOperator(test.text); operator {
	case "and":
		if names := r.names(left); names != nil {
			return names
		}
		return r.names(right)
	case "or":
		if a, b := r.names(left), r.names(right); a != nil && b != nil {
			return slices.Concat(a, b)
		}
	case "contains":
		return r.namesBy(right, "in", left)
	case "eq", "like", "in", "match":
		return r.namesBy(left, operator, right)
	}
	return nil
}

func (r *reader) namesBy(subject *node, operator string, operand *node) (names []*value) {
	if subject.form != memberForm || subject.kids[0].form != variableForm || !listed("_ psitem", subject.kids[0].text) {
		return nil
	}
	patterns := texts(r.eval(operand).each())
	if operator == "match" {
		patterns = wildcardsFor(strings.Join(patterns, "|"))
	}
	for _, pattern := range patterns {
		switch property := strings.ToLower(subject.kids[1].text); {
		case gap.In(pattern) || strings.ContainsAny(pattern, `/\`) || pattern == "":
			return nil
		case property == "name":
			names = append(names, text(pattern))
		case property == "extension":
			names = append(names, text("*"+strings.TrimPrefix(pattern, "*")))
		case property == "basename":
			names = append(names, text(strings.TrimSuffix(pattern, "*")+"*"))
		default:
			return nil
		}
	}
	return names
}

// wildcardsFor converts a regular expression such as \.(log|tmp)$. It returns nil for a harder one.
func wildcardsFor(expression string) (patterns []string) {
	alternatives := strings.Split(expression, "|")
	if before, rest, ok := strings.Cut(expression, "("); ok && !strings.Contains(before, "|") {
		group, after, _ := strings.Cut(rest, ")")
		alternatives = strings.Split(group, "|")
		for i := range alternatives {
			alternatives[i] = before + alternatives[i] + after
		}
	}
	for _, alternative := range alternatives {
		pattern := strings.NewReplacer(`\.`, ".", ".*", "*", ".", "?").Replace(alternative)
		pattern = strings.TrimSuffix(strings.TrimPrefix("*"+pattern+"*", "*^"), "$*")
		if strings.ContainsAny(pattern, `()[]{}|+^$\`) || strings.ContainsAny(strings.ReplaceAll(alternative, ".*", ""), "*?") {
			return nil
		}
		patterns = append(patterns, strings.ReplaceAll(pattern, "**", "*"))
	}
	return patterns
}

// wildcardMatch is -like.
func wildcardMatch(pattern, s string) bool {
	flat := func(s string) string {
		return strings.ToLower(strings.ReplaceAll(pathname.FromWindows(s), "/", "\x00"))
	}
	matched, _ := path.Match(flat(pattern), flat(s))
	return matched
}
