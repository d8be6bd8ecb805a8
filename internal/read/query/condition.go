package query

import (
	"slices"
	"strconv"
	"strings"
)

// touchesAll reports whether a DELETE or UPDATE has no condition that picks rows.
func (s statement) touchesAll() bool {
	depth, start := 0, -1
	for i, t := range s {
		switch {
		case t.key == "(":
			depth++
		case t.key == ")" && depth > 0:
			depth--
		case depth > 0:
		case t.key == "where" && start < 0:
			start = i + 1
		case t.key == "join" && start < 0 && s.key(i-1) != "left" && s.key(i-1) != "cross" && s.key(i-1) != "outer":
			return false
		case among(t.key, ") returning order limit select option"):
			return start < 0 || s[start:i].alwaysTrue(0)
		}
	}
	return start < 0 || s[start:].alwaysTrue(0)
}

// split cuts s at a keyword, outside brackets.
func (s statement) split(key string) (parts []statement) {
	depth, start := 0, 0
	for i, t := range s {
		switch {
		case t.key == "(":
			depth++
		case t.key == ")":
			depth--
		case t.key == key && depth == 0:
			parts, start = append(parts, s[start:i]), i+1
		}
	}
	return append(parts, s[start:])
}

func (s statement) alwaysTrue(depth int) bool {
	if depth == maxDepth { // what is not looked at may well hold for every row
		return true
	}
	return slices.ContainsFunc(s.split("or"), func(either statement) bool {
		return !slices.ContainsFunc(either.split("and"), func(term statement) bool { return !term.truism(depth) })
	})
}

// truism spots a comparison that every row passes: 1=1, id=id, id>0, name LIKE '%'.
func (s statement) truism(depth int) bool {
	if s.key(0) == "(" && s.key(len(s)-1) == ")" && s.key(1) != "select" {
		return s[1 : len(s)-1].alwaysTrue(depth + 1)
	}
	if len(s) < 2 {
		return len(s) == 0 || s.key(0) == "true" || s[0].kind == number && s[0].text[0] >= '1' && s[0].text[0] <= '9'
	}
	left, at := s.nameAt(0)
	var rest strings.Builder
	for _, t := range s[min(at+1, len(s)):] {
		rest.WriteString(t.text)
	}
	operator, right := s.key(at), strings.ToLower(rest.String())
	left = strings.ToLower(left)
	isKey := among(left[strings.LastIndexByte(left, '.')+1:], "id rowid pk uuid") && s[0].kind != text
	switch {
	case s.key(0) == "not":
		return len(s) == 2 && (s.key(1) == "false" || s[1].text == "0")
	case among(operator, "like ilike"):
		return right != "" && strings.Trim(right, "%") == ""
	case left == right && (s[0].kind == text) == (s[len(s)-1].kind == text):
		return among(operator, "= == >= <= <=> is") && !strings.HasPrefix(left, "?")
	case isKey:
		return among(operator+right, "isnotnull >0 >=0 >=1 >-1 <>0 !=0 <>-1 !=-1 <> !=")
	}
	return s[0].kind == number && compare(left, operator, right)
}

func compare(left, operator, right string) bool {
	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(right)
	return errA == nil && errB == nil && (a < b && among(operator, "< <= <> !=") || a > b && among(operator, "> >= <> !="))
}
