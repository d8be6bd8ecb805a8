package powershell

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/effect/gap"
)

// plainOperator drops the c or i that says whether letter case counts.
func plainOperator(operator string) string {
	if len(operator) > 2 && among(operator[0], "ci") && !listed("contains isnot", operator) {
		return operator[1:]
	}
	return operator
}

func (r *reader) operate(operator string, left, right *value) *value {
	switch plain := plainOperator(operator); plain {
	case "+", "-", "*", "/", "%", "bxor", "band", "bor", "shl", "shr", "..":
		return r.arithmetic(plain, left, right)
	case "and", "or":
		return logic(plain == "or", left, right)
	case "??":
		if left == nil || !left.exact() {
			return collect(slices.Concat(left.each(), right.each()))
		}
		return left
	case "as":
		return r.cast(right.String(), left)
	case "f":
		return r.format(left, right.each())
	case "join":
		return r.joined(left.each(), right.String())
	case "split":
		return list(mapped(left.each(), func(item *value) *value { return split(item, nth(right.each(), 0), nth(right.each(), 1)) }))
	case "replace":
		return collect(mapped(left.each(), func(item *value) *value { return r.replace(item, nth(right.each(), 0), nth(right.each(), 1)) }))
	case "match", "notmatch":
		r.set("matches", captures(left, right.String()))
	}
	if left.is(listKind) && !strings.HasSuffix(operator, "contains") && !strings.HasSuffix(operator, "in") { // it filters
		return list(mapped(left.items, func(item *value) *value {
			switch yes, sure := compare(operator, item, right); {
			case !sure:
				return item.like(item.String())
			case yes:
				return item
			}
			return nil
		}))
	}
	if yes, sure := compare(operator, left, right); sure {
		return boolean(yes)
	}
	return unknown("$(-" + operator + ")")
}

func logic(or bool, left, right *value) *value {
	a, sureOfA := left.truth()
	b, sureOfB := right.truth()
	switch {
	case sureOfA && a == or || sureOfB && b == or:
		return boolean(or)
	case sureOfA && sureOfB:
		return boolean(!or)
	}
	return unknown("$(…)")
}

// compare decides only the plainest cases, since a wrong answer would hide a branch.
func compare(operator string, left, right *value) (yes, sure bool) {
	plain := plainOperator(operator)
	if !left.exact() || !right.exact() || left == nil || right == nil || operator[0] == 'c' && plain != operator {
		return true, false
	}
	base, negated := strings.CutPrefix(plain, "not")
	if plain == "ne" {
		base, negated = "eq", true
	}
	switch {
	case base == "contains":
		return compare(strings.Replace(plain, "contains", "in", 1), right, left)
	case base == "eq" && left.kind == right.kind && (left.kind == textKind || left.kind == boolKind):
		yes = strings.EqualFold(left.text, right.text)
	case left.kind != textKind:
		return true, false
	case base == "in":
		yes = slices.ContainsFunc(right.each(), func(item *value) bool { return strings.EqualFold(item.String(), left.text) })
	case base == "like":
		yes = wildcardMatch(right.String(), left.text)
	case base == "match" && expression(right) != nil:
		yes = expression(right).MatchString(left.text)
	default:
		return true, false
	}
	return yes != negated, true
}

// maxPattern keeps a regular expression cheap to compile and to run.
const maxPattern = 500

// expression compiles a regular expression, or returns nil if it cannot.
func expression(pattern *value) *regexp.Regexp {
	if !pattern.exact() || len(pattern.String()) > maxPattern {
		return nil
	}
	compiled, _ := regexp.Compile("(?i)" + pattern.String())
	return compiled
}

// captures returns $Matches. In a line of secrets, a group that ends before the = holds only a name.
func captures(subject *value, pattern string) *value {
	rest := derived("$Matches", subject)
	group, after, _ := strings.Cut(pattern, ")")
	if strings.Contains(strings.ReplaceAll(after, "^=", ""), "=") && strings.Count(group, "(") == 1 || strings.Contains(group, "([^=]") {
		return list([]*value{rest, unknown("$Matches[1]"), rest, rest})
	}
	return rest
}

// maxRange is the longest range that is spelled out.
const maxRange = 1000

func (r *reader) arithmetic(operator string, left, right *value) *value {
	a, leftOK := left.integer()
	b, rightOK := right.integer()
	switch {
	case operator == "+" && left == nil:
		return right
	case operator == "+" && left.is(listKind):
		return list(slices.Concat(left.items, right.each()))
	case operator == "+" && left.is(tableKind) && right.is(tableKind):
		return table(slices.Concat(left.items, right.items)...)
	case operator == "+" && !left.is(numberKind):
		return join([]*value{left, right}, "")
	case operator == "*" && left.is(textKind) && rightOK && b >= 0 && r.budget.Text(b*len(left.text)):
		return left.like(strings.Repeat(left.text, b))
	case left.is(numberKind) && right.is(numberKind) && (!leftOK || !rightOK):
		return &value{kind: numberKind, text: left.text, rough: true}
	case !leftOK || !rightOK:
	case operator == "+":
		return number(a + b)
	case operator == "-":
		return number(a - b)
	case operator == "bxor":
		return number(a ^ b)
	case operator == ".." && max(a-b, b-a) < maxRange:
		var items []*value
		for i := min(a, b); i <= max(a, b); i++ {
			items = append(items, number(i))
		}
		if a > b {
			slices.Reverse(items)
		}
		return list(items)
	}
	return derived("$("+operator+")", left, right)
}

func (r *reader) joined(items []*value, separator string) *value {
	if !r.budget.Text(len(items) * len(separator)) {
		return nil
	}
	return join(items, separator)
}

// format is -f, with alignments and formats left out.
func (r *reader) format(template *value, args []*value) *value {
	var parts []*value
	for rest := template.String(); rest != ""; {
		before, after, found := strings.Cut(rest, "{")
		field, next, closed := strings.Cut(after, "}")
		digits := len(field) - len(strings.TrimLeft(field, "0123456789"))
		if i, err := strconv.Atoi(field[:digits]); closed && err == nil {
			parts, rest = append(parts, text(before), nth(args, i)), next
		} else if parts, rest = append(parts, text(before)), strings.TrimPrefix(after, "{"); found {
			parts = append(parts, text("{"))
		}
		if !r.budget.Text(len(field) + parts[len(parts)-1].size()) {
			return nil
		}
	}
	return join(append(parts, template.like("")), "")
}

func split(subject, pattern, limit *value) *value {
	s := subject.String()
	if gap.In(s) && pattern.String() == "=" {
		return list([]*value{unknown("a name"), derived("a value", subject)})
	}
	separator := expression(pattern)
	if gap.In(s) || separator == nil {
		return derived("$(-split)", subject)
	}
	n, limited := limit.integer()
	if !limited || n <= 0 {
		n = -1
	}
	var parts []*value
	for _, part := range separator.Split(s, n) {
		parts = append(parts, subject.like(part))
	}
	return list(parts)
}

func (r *reader) replace(subject, pattern, with *value) *value {
	s, old := subject.String(), expression(pattern)
	masks := listed(`=.* =.+ =.*$ =.+$ (?<==).* (?<==).+ =(.*) =(.+)`, pattern.String()) && !strings.Contains(with.String(), "$")
	switch {
	case with.is(blockKind):
		return derived("$(-replace)", subject, r.apply(with, derived("$_", subject)))
	case gap.In(s) && masks:
		return unknown("a name")
	case gap.In(s) || old == nil || !r.budget.Text((1+len(old.FindAllStringIndex(s, -1)))*len(with.String())):
		return derived("$(-replace)", subject, with)
	}
	// Go would read $1x as one name, where .NET reads a group and a letter.
	template := regexp.MustCompile(`\$(\d)`).ReplaceAllString(with.String(), "$${$1}")
	return subject.like(old.ReplaceAllString(s, template))
}
