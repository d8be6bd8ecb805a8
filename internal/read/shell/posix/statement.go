package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
)

// list follows statements one after another.
func (r *reader) list(stmts []*syntax.Stmt, from states, io streams) outcome {
	result := outcome{ok: from}
	for i, stmt := range stmts {
		if i > 0 { // what a test found holds for its own statement alone
			result = result.each(func(s *state) *state { return s.without(from[0].absent) })
		}
		result = r.fromEach(stmt, result.all(), io)
	}
	return result
}

// fromEach follows one statement from every state. The same output counts once.
func (r *reader) fromEach(stmt *syntax.Stmt, from states, io streams) (result outcome) {
	if len(from) == 1 {
		return r.statement(stmt, from[0], io)
	}
	var printed []string
	before := *io.in
	for _, s := range from {
		*io.in = before
		own := streams{io.in, new(strings.Builder)}
		result = result.plus(r.statement(stmt, s, own))
		if output := own.out.String(); !slices.Contains(printed, output) {
			printed = append(printed, output)
			io.out.WriteString(output)
		}
	}
	return result
}

func (r *reader) statement(stmt *syntax.Stmt, s *state, io streams) outcome {
	if !r.budget.Step() || !r.budget.Variables(s.vars.len()) || !r.budget.Enter() {
		return outcome{}
	}
	defer r.budget.Leave()
	outerSpan, waiting, guessed := r.span, len(r.consumers), r.guessed
	defer r.startTogether(stmt)()
	io.in.settle()
	if !r.pinned {
		from, to := int(stmt.Pos().Offset()), int(end(stmt).Offset())
		r.span = shell.Span{Start: min(from, to), End: max(from, to)} // the parser can give a coprocess's words out of order
	}
	detached := stmt.Background || stmt.Coprocess || stmt.Disown
	if detached {
		r.forks++
	}
	if r.guessed = false; stmt.Negated {
		r.conditions++
	}

	result := r.redirected(stmt, s, io)
	for len(r.consumers) > waiting {
		c := r.consumers[len(r.consumers)-1]
		r.consumers = r.consumers[:len(r.consumers)-1]
		r.subshell(c.stmts, s, streams{&input{text: r.sys.Read(r.command(s, io), c.path), given: true}, io.out})
	}

	if r.span, r.guessed = outerSpan, guessed; stmt.Negated {
		r.conditions--
	}
	switch {
	case detached:
		r.forks--
		return either(s)
	case stmt.Negated:
		return result.not()
	}
	return result
}

// startTogether gives a statement its Pipeline, and returns what to call after it.
// What the statements of a group read, the group's own redirections have opened before.
func (r *reader) startTogether(stmt *syntax.Stmt) (done func()) {
	outer, inGroup := r.together, r.inGroup
	if stmt != r.stage {
		r.together = new(shell.Pipeline)
	}
	switch stmt.Cmd.(type) {
	case nil, *syntax.CallExpr, *syntax.DeclClause: // their substitutions run before their redirections
		r.inGroup = false
	default:
		r.inGroup = true
	}
	return func() {
		if inGroup && outer != nil && outer != r.together {
			outer.Inputs = append(outer.Inputs, r.together.Inputs...)
		}
		r.together, r.inGroup = outer, inGroup
	}
}

// end is where a statement ends, not counting a final semicolon.
func end(stmt *syntax.Stmt) syntax.Pos {
	bare := *stmt
	bare.Semicolon = syntax.Pos{}
	return bare.End()
}

func (r *reader) dispatch(cmd syntax.Command, s *state, io streams) outcome {
	switch cmd := cmd.(type) {
	case nil:
		return either(s)
	case *syntax.CallExpr:
		return r.eachChoice(func() outcome { return r.simple(cmd, s, io) })
	case *syntax.BinaryCmd:
		if isPipe(cmd) {
			return r.pipeline(cmd, s, io)
		}
		return r.chain(cmd, s, io)
	case *syntax.Block:
		return r.list(cmd.Stmts, states{s}, io)
	case *syntax.Subshell:
		return r.attempted(r.subshell(cmd.Stmts, s, io).succeeded().Without(s.succeeded), s)
	case *syntax.CoprocClause:
		r.subshell([]*syntax.Stmt{cmd.Stmt}, s, io)
	case *syntax.IfClause:
		return r.ifClause(cmd, states{s}, io)
	case *syntax.CaseClause:
		return r.caseClause(cmd, s, io)
	case *syntax.WhileClause:
		return r.whileClause(cmd, s, io)
	case *syntax.ForClause:
		return r.forClause(cmd, s, io)
	case *syntax.RepeatClause:
		r.expander(s, io).fields(cmd.Count)
		return r.someTurns(cmd.Do, s, io)
	case *syntax.FuncDecl:
		return r.define(cmd, s, io)
	case *syntax.DeclClause:
		return r.eachChoice(func() outcome { return r.declare(cmd, s, io) })
	case *syntax.TestClause:
		return r.expander(s, io).testExpr(cmd.X)
	case *syntax.ArithmCmd, *syntax.LetClause:
		return either(r.arithmetic(cmd, s, io))
	default:
		return r.nested(cmd, s, io)
	}
	return either(s)
}

// nested follows the statements inside any other construct, such as time.
func (r *reader) nested(cmd syntax.Command, s *state, io streams) outcome {
	var stmts []*syntax.Stmt
	syntax.Walk(cmd, func(node syntax.Node) bool {
		stmt, ok := node.(*syntax.Stmt)
		if ok {
			stmts = append(stmts, stmt)
		}
		return !ok
	})
	return r.list(stmts, states{s}, io)
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

// flatten lists a chain or a pipeline from the left, so that length is not depth.
func flatten(cmd *syntax.BinaryCmd) (head *syntax.Stmt, links []*syntax.BinaryCmd) {
	for {
		links = append(links, cmd)
		left, ok := cmd.X.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(left) != isPipe(cmd) || cmd.X.Negated || len(cmd.X.Redirs) > 0 {
			slices.Reverse(links)
			return cmd.X, links
		}
		cmd = left
	}
}

func (r *reader) chain(cmd *syntax.BinaryCmd, s *state, io streams) outcome {
	head, links := flatten(cmd)
	start := io.out.Len()
	r.conditions++
	result := r.statement(head, s, io)
	for i, link := range links {
		if i == len(links)-1 {
			r.conditions--
		}
		if link.Op == syntax.AndStmt {
			result = r.fromEach(link.Y, result.ok, io).plus(outcome{failed: result.failed})
			continue
		}
		// A fallback prints instead of what came before, not after it.
		fallback := streams{io.in, new(strings.Builder)}
		replaced := io.out.Len() > start && len(result.ok) > 0
		result = outcome{ok: result.ok}.plus(r.fromEach(link.Y, result.failed, fallback))
		if output := fallback.out.String(); replaced && i > 0 && links[i-1].Op == syntax.AndStmt { // test && a || b
			r.printedEither(io.out.String()[start:], output)
			io.out.WriteString(output)
		} else if !replaced || gap.Tainted(output) {
			io.out.WriteString(output)
		}
	}
	return result
}

// printedEither notes that of the outputs just printed in a row, only one really is.
func (r *reader) printedEither(outputs ...string) {
	outputs = slices.DeleteFunc(outputs, func(output string) bool { return output == "" })
	if len(outputs) < 2 || len(outputs) > maxStates || slices.ContainsFunc(outputs, func(output string) bool { return strings.Count(output, "\n") > 1 }) {
		return // only a choice among a few values is worth following apart
	}
	if r.choice.arms == nil {
		r.choice.arms = map[string][]string{}
	}
	r.choice.arms[strings.Join(outputs, "")] = outputs
}

// arm follows one arm of a conditional, and adds what it prints to printed.
func (r *reader) arm(stmts []*syntax.Stmt, from states, io streams, printed *[]string) outcome {
	start := io.out.Len()
	result := r.list(stmts, from, io)
	*printed = append(*printed, io.out.String()[start:])
	return result
}

func (r *reader) pipeline(cmd *syntax.BinaryCmd, s *state, io streams) outcome {
	r.forks++
	defer func() { r.forks-- }()
	stage, links := flatten(cmd)
	in, from := io.in, io.in.from
	for _, link := range links {
		piped := new(strings.Builder)
		r.stage, r.piped = stage, stage
		r.subshell([]*syntax.Stmt{stage}, s, streams{in, piped})
		stage, in = link.Y, &input{text: piped.String(), given: true, from: from}
		if len(r.together.Inputs) > 0 {
			in.from = r.together.Inputs
		}
	}
	if r.stage = stage; r.zsh { // the last stage runs in the shell itself
		return r.statement(stage, s, streams{in, io.out})
	}
	r.subshell([]*syntax.Stmt{stage}, s, streams{in, io.out})
	return either(s)
}
