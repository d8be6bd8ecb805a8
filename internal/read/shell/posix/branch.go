package posix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// A branch is left out only when known text rules it out. That is what keeps
// "ops.sh status" apart from "ops.sh destroy".

func (r *reader) condition(stmts []*syntax.Stmt, from states, io streams) outcome {
	r.conditions++
	defer func() { r.conditions-- }()
	return r.list(stmts, from, io)
}

func (r *reader) ifClause(clause *syntax.IfClause, from states, io streams) (result outcome) {
	var printed []string
	for ; clause != nil; clause = clause.Else {
		test := r.condition(clause.Cond, from, io)
		result, from = result.plus(r.arm(clause.Then, test.ok, io, &printed)), test.failed
	}
	r.printedEither(printed...)
	return result.plus(outcome{ok: from})
}

func (r *reader) caseClause(clause *syntax.CaseClause, s *state, io streams) (result outcome) {
	e := r.expander(s, io)
	subject := e.single(expand.Literal, clause.Word)
	var falling states
	var printed []string
	open := true // no earlier arm is sure to have matched
	for _, item := range clause.Items {
		from := falling
		for _, word := range item.Patterns {
			if match := e.matches(subject, e.single(expand.Pattern, word)); open && len(match.ok) > 0 {
				from = from.plus(e.s)
				open = len(match.failed) > 0 || item.Op != syntax.Break && item.Op != syntax.Fallthrough
			}
		}
		arm := r.arm(item.Stmts, from, io, &printed)
		if result, falling = result.plus(arm), nil; item.Op == syntax.Fallthrough {
			falling = arm.all()
		}
	}
	if r.printedEither(printed...); open {
		result.ok = result.ok.plus(e.s)
	}
	return result
}

// decided is the outcome of a test, unless it is on text that only stands for
// the real one: a gap, a wildcard that was left as it is, or a program's output.
func (e *expander) decided(holds bool, operands ...string) outcome {
	e.unset.check(operands...)
	switch {
	case e.guessed, slices.ContainsFunc(operands, func(s string) bool { return gap.In(s) || pathname.IsPattern(s) || e.outputs[s] }):
		return either(e.s)
	case holds:
		return outcome{ok: states{e.s}}
	}
	return outcome{failed: states{e.s}}
}

func (e *expander) matches(subject, pattern string) outcome {
	if pattern == "*" {
		return outcome{ok: states{e.s}}
	}
	// Here a slash is a character like any other.
	flat := strings.NewReplacer("/", "\x00")
	holds, err := doublestar.Match(flat.Replace(pattern), flat.Replace(subject))
	if err != nil || gap.In(pattern) || strings.ContainsAny(pattern, e.unmatched()) || strings.Contains(pattern, "[:") {
		return either(e.s)
	}
	return e.decided(holds, subject)
}

// unmatched returns the characters of the patterns that matches cannot decide.
func (e *expander) unmatched() string {
	if e.zsh {
		return "{(<#^~"
	}
	return "{("
}

// testExpr follows the inside of [[ ]].
func (e *expander) testExpr(expr syntax.TestExpr) outcome {
	switch expr := expr.(type) {
	case *syntax.Word:
		return e.test(e.single(expand.Literal, expr))
	case *syntax.UnaryTest:
		if expr.Op == syntax.TsNot {
			return e.testExpr(expr.X).not()
		}
		if word, ok := expr.X.(*syntax.Word); ok {
			return e.test(expr.Op.String(), e.single(expand.Literal, word))
		}
	case *syntax.BinaryTest:
		left, plainLeft := expr.X.(*syntax.Word)
		right, plainRight := expr.Y.(*syntax.Word)
		switch op := expr.Op.String(); {
		case !plainLeft || !plainRight:
		case op == "==" || op == "=":
			return e.matches(e.single(expand.Literal, left), e.single(expand.Pattern, right))
		case op == "!=":
			return e.matches(e.single(expand.Literal, left), e.single(expand.Pattern, right)).not()
		default:
			return e.test(e.single(expand.Literal, left), op, e.single(expand.Literal, right))
		}
	}
	e.unset.check(e.inputs(expr)...)
	return either(e.s)
}

// test follows the test builtin.
func (e *expander) test(args ...string) outcome {
	for _, arg := range args {
		if gap.IfUnset(arg) == "" { // [ -d "$HOME/$APP" ] holds without the variable, and so checks nothing
			e.unset.check(arg)
		}
	}
	switch {
	case len(args) == 1:
		return e.decided(args[0] != "", args...)
	case len(args) == 2 && (args[0] == "-n" || args[0] == "-z"):
		return e.decided((args[1] != "") == (args[0] == "-n"), args...)
	case len(args) == 2 && (args[0] == "-f" || args[0] == "-e"):
		return outcome{states{e.s}, states{e.s.without(args[1])}}
	case len(args) == 3 && args[0] == "!":
		return e.test(args[1:]...).not()
	case len(args) == 3:
		if holds, ok := compare(args[0], args[1], args[2]); ok {
			return e.decided(holds, args...)
		}
	}
	return either(e.s)
}

func compare(left, op, right string) (holds, ok bool) {
	switch op {
	case "=", "==":
		return left == right, true
	case "!=":
		return left != right, true
	}
	a, errA := strconv.Atoi(left)
	b, errB := strconv.Atoi(right)
	i := slices.Index([]string{"-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, op)
	if errA != nil || errB != nil || i < 0 {
		return false, false
	}
	return []bool{a == b, a != b, a < b, a <= b, a > b, a >= b}[i], true
}
