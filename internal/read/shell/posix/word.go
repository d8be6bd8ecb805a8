package posix

import (
	"io"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell/zsh"
)

// defaulted is added to the name in ${NAME:-word}, to tell the lookup that a
// variable from outside may be taken as unset there.
const defaulted = "\x00"

// source is added to a name to look up only where its value comes from, if that matters.
const source = "\x01"

// required is added to the name in ${NAME:?}, which stops the script if it is unset.
const required = "\x02"

// escaped is added to the name in ${NAME@E}, to look up its value with the escapes decoded.
const escaped = "\x03"

// longestHint is how much of a secret ${TOKEN:0:n} or ${TOKEN: -n} may show to identify it.
const longestHint = 10

// simplify rewrites the expansions that would give a wrong, but known-looking,
// result when applied to a gap.
func simplify(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Word:
		node.Parts = simplifyParts(node.Parts)
	case *syntax.DblQuoted:
		node.Parts = simplifyParts(node.Parts)
	}
	return true
}

func simplifyParts(parts []syntax.WordPart) []syntax.WordPart {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.ArithmExp:
			parts[i] = zsh.AsCommand(part)
		case *syntax.SglQuoted:
			if part.Dollar {
				part.Dollar, part.Value = false, zsh.Unescape(part.Value)
			}
		case *syntax.ExtGlob:
			parts[i] = &syntax.Lit{ValuePos: part.Pos(), ValueEnd: part.End(), Value: asBraces(part)}
		case *syntax.ParamExp:
			parts[i] = simplifyParam(part)
		}
	}
	var simple []syntax.WordPart
	for _, part := range parts {
		if param, ok := part.(*syntax.ParamExp); ok && cuts(param) { // cutting a gap can lose its kind, so that goes beside it
			simple = append(simple, &syntax.ParamExp{Dollar: param.Dollar, Rbrace: param.Rbrace, Param: &syntax.Lit{Value: param.Param.Value + source}})
		}
		simple = append(simple, part)
	}
	return simple
}

func cuts(param *syntax.ParamExp) bool {
	return param.Param != nil && syntax.ValidName(param.Param.Value) && param.Index == nil && (param.Slice != nil || param.Repl != nil ||
		param.Exp != nil && strings.ContainsAny(param.Exp.Op.String(), "#%@"))
}

// asBraces spells @(a|b) as {a,b}, and any other such pattern as one that takes in more.
func asBraces(glob *syntax.ExtGlob) string {
	if names := glob.Pattern.Value; glob.Op == syntax.GlobOne && strings.Contains(names, "|") && !strings.ContainsAny(names, "$`(){},\\\"'") {
		return "{" + strings.ReplaceAll(names, "|", ",") + "}"
	}
	return "{*,*}"
}

func simplifyParam(param *syntax.ParamExp) syntax.WordPart {
	switch {
	case param.Param == nil:
	case param.Exp != nil && param.Exp.Op == syntax.OtherParamOps && param.Exp.Word.Lit() == "E":
		param.Param.Value, param.Exp = param.Param.Value+escaped, nil
	case !syntax.ValidName(param.Param.Value):
	case param.Exp != nil && strings.HasSuffix(param.Exp.Op.String(), "?"):
		param.Param.Value += required
	case param.Index == nil && (param.Length || isHint(param.Slice)):
		return &syntax.Lit{ValuePos: param.Pos(), ValueEnd: param.End(), Value: gap.New(gap.Unknown, "$"+param.Param.Value)}
	case param.Exp != nil && param.Exp.Word != nil && len(param.Exp.Word.Parts) > 0:
		switch param.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			param.Param.Value += defaulted
		}
	}
	return param
}

func isHint(slice *syntax.Slice) bool {
	if slice == nil {
		return false
	}
	upTo := func(limit int, expr syntax.ArithmExpr) bool {
		word, plain := expr.(*syntax.Word)
		if !plain {
			return false
		}
		n, err := strconv.Atoi(word.Lit())
		return err == nil && n <= limit
	}
	if fromEnd, ok := slice.Offset.(*syntax.UnaryArithm); ok && fromEnd.Op == syntax.Minus {
		return upTo(longestHint, fromEnd.X)
	}
	return upTo(0, slice.Offset) && upTo(longestHint, slice.Length)
}

// An expander expands the words of one command. Expanding can assign, so its
// state may move on.
type expander struct {
	*reader
	s      *state
	io     streams
	config *expand.Config
	// chooses says that the command is followed once for each arm of a substitution.
	chooses bool
	// assumed are zsh options that are taken to be on, besides those that the script has set.
	assumed zsh.Options
}

func (r *reader) expander(s *state, io streams) *expander {
	e := &expander{reader: r, s: s, io: io}
	e.config = &expand.Config{Env: e, CmdSubst: e.substitute, ProcSubst: e.substituteProcess}
	return e
}

// Get is part of expand.WriteEnviron.
func (e *expander) Get(name string) expand.Variable {
	if name, ok := strings.CutSuffix(name, source); ok {
		if value := e.Get(name).String(); gap.Tainted(value) {
			return text(gap.Derive("$"+name, value))
		}
		return text("")
	}
	if name, ok := strings.CutSuffix(name, escaped); ok {
		return text(zsh.Unescape(e.Get(name).String()))
	}
	name, isRequired := strings.CutSuffix(name, required)
	value := e.lookUp(name)
	if isRequired {
		e.unset.check(value.Str)
	}
	value.Str = e.unset.apply(value.Str)
	e.guessed = e.guessed || gap.In(value.Str)
	return value
}

func (e *expander) lookUp(name string) expand.Variable {
	name, hasDefault := strings.CutSuffix(name, defaulted)
	if value, ok := e.s.vars.lookUp(name); ok {
		return value
	}
	if value, ok := e.special(name); ok {
		return value
	}
	value := e.outer(name)
	if _, unknown := gap.Find(value, gap.Unknown); unknown && hasDefault {
		return expand.Variable{}
	}
	return text(value)
}

func (e *expander) special(name string) (expand.Variable, bool) {
	params := e.s.args[min(1, len(e.s.args)):]
	switch name {
	case "IFS":
		return text(" \t\n"), true
	case "PWD", "HOME +": // the library asks for ~name as "HOME name"
		return text(e.s.dir), true
	case "HOME -":
		return e.Get("OLDPWD"), true
	case "0":
		return text(first(e.s.args)), true
	case "BASH_SOURCE":
		return array([]string{e.sourceFile()}), true
	case "@", "*":
		return array(params), true
	case "#":
		if gap.In(strings.Join(params, "")) {
			return text(gap.New(gap.Unknown, "$#")), true
		}
		return text(strconv.Itoa(len(params))), true
	}
	if rest, ok := strings.CutPrefix(name, "HOME :"); ok { // docker run -v ~:/home
		return text(e.Get("HOME").String() + ":" + rest), true
	}
	n, err := strconv.Atoi(name)
	if err == nil && 0 < n && n <= len(params) {
		return text(params[n-1]), true
	}
	return expand.Variable{}, err == nil
}

// Set is part of expand.WriteEnviron.
func (e *expander) Set(name string, value expand.Variable) error {
	e.s = e.s.with(strings.TrimSuffix(name, defaulted), value)
	return nil
}

// Each is part of expand.WriteEnviron. Names from outside cannot be listed.
func (e *expander) Each(func(string, expand.Variable) bool) {}

func (e *expander) substitute(w io.Writer, subst *syntax.CmdSubst) error {
	_, err := io.WriteString(w, e.Output(subst))
	return err
}

// Output is part of zsh.Shell.
func (e *expander) Output(subst *syntax.CmdSubst) string {
	output := e.output(subst.Stmts)
	if arms := e.choice.arms[output]; arms != nil && e.chooses {
		output, e.choice.open = arms[min(e.choice.taken, len(arms)-1)], max(e.choice.open, len(arms))
	}
	if e.outputs == nil {
		e.outputs = map[string]bool{}
	}
	e.outputs[strings.TrimRight(output, "\n")] = true
	return output
}

// output follows statements in a subshell and returns what they print.
func (e *expander) output(stmts []*syntax.Stmt) string {
	io := streams{e.io.in, new(strings.Builder)}
	if len(stmts) == 1 {
		if _, sum := stmts[0].Cmd.(*syntax.ArithmCmd); sum {
			e.s = e.arithmetic(stmts[0].Cmd, e.s, io)
			return gap.New(gap.Unknown, "$((…))")
		}
	}
	inner := *e.s
	inner.exitsOnError = false // bash does not pass set -e on
	e.subshell(stmts, &inner, io)
	return io.out.String()
}

// A consumer is a >(command), waiting for what is written to its path.
type consumer struct {
	path  string
	stmts []*syntax.Stmt
}

func (e *expander) substituteProcess(subst *syntax.ProcSubst) (string, error) {
	e.pipes++
	path := "/dev/fd/" + strconv.Itoa(62+e.pipes)
	if subst.Op == syntax.CmdOut {
		e.consumers = append(e.consumers, consumer{path, subst.Stmts})
	} else {
		e.sys.Write(e.command(e.s, e.io), path, e.output(subst.Stmts), false)
	}
	return path, nil
}

// fields expands words into arguments.
func (e *expander) fields(words ...*syntax.Word) []string {
	args := make([]string, 0, len(words))
	for _, word := range words {
		if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\{~`) && !e.zsh {
			args = append(args, plain)
			continue
		}
		if e.zsh {
			if args = append(args, e.zshFields(word)...); !e.budget.Words(len(args)) {
				return nil
			}
			continue
		}
		for field, err := range expand.FieldsSeq(e.config, word) {
			if err != nil {
				args = append(args, e.unexpanded(word))
				break
			}
			if args = append(args, field); !e.budget.Words(len(args)) || !e.budget.Text(len(field)) {
				return nil
			}
		}
	}
	return args
}

// single expands a word that is not split, in the way that how does it.
func (e *expander) single(how func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	if word == nil {
		return ""
	}
	if e.zsh {
		word = e.asZsh().Single(word)
	}
	value, err := how(e.config, word)
	if err != nil {
		return e.unexpanded(word)
	}
	if !e.budget.Text(len(value)) {
		return ""
	}
	return value
}

// unexpanded stands for a word that the library cannot expand. The commands
// inside it still run, and a secret inside it is still one.
func (e *expander) unexpanded(node syntax.Node) string {
	return gap.Derive("${…}", e.inputs(node)...)
}

// inputs follows the commands inside node, and returns their outputs and the values of its variables.
func (e *expander) inputs(node syntax.Node) (inputs []string) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			inputs = append(inputs, e.output(node.Stmts))
			return false
		case *syntax.ProcSubst:
			inputs = append(inputs, e.output(node.Stmts))
			return false
		case *syntax.ParamExp:
			if node.Param != nil {
				inputs = append(inputs, e.Get(node.Param.Value).String())
			}
		}
		return true
	})
	return inputs
}

// arithmetic follows a calculation without doing it: what it assigns is unknown.
func (r *reader) arithmetic(node syntax.Node, s *state, io streams) *state {
	e := r.expander(s, io)
	e.unexpanded(node)
	syntax.Walk(node, func(node syntax.Node) bool {
		if word, ok := node.(*syntax.Word); ok && syntax.ValidName(word.Lit()) {
			e.s = e.s.withUnknown(word.Lit())
		}
		_, nested := node.(*syntax.CmdSubst)
		return !nested
	})
	return e.s
}
