package posix

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell/zsh"
)

func (e *expander) asZsh() *zsh.Expander {
	return &zsh.Expander{Shell: e, Options: e.s.options | e.assumed, Config: e.config, Budget: e.budget}
}

func (e *expander) zshFields(word *syntax.Word) []string {
	if plain := word.Lit(); plain != "" && !strings.ContainsAny(plain, `\{~(<^=*#`) {
		return []string{plain}
	}
	return e.asZsh().Fields(word)
}

// Variable is part of zsh.Shell.
func (e *expander) Variable(name string, op syntax.ParExpOperator) expand.Variable {
	switch op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		name += defaulted
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		name += required
	}
	return e.Get(name)
}

// Process is part of zsh.Shell.
func (e *expander) Process(subst *syntax.ProcSubst) string {
	path, _ := e.substituteProcess(subst) // it never fails
	return path
}

// ForEach is part of zsh.Shell.
func (e *expander) ForEach(file, code string) {
	e.eval(code, e.s.with("REPLY", text(file)), streams{e.io.in, e.io.out})
}

// File is part of zsh.Shell.
func (e *expander) File(path string) string { return e.sys.Read(e.command(e.s, e.io, "<", path), path) }

// RealPath is part of zsh.Shell.
func (e *expander) RealPath(path string) string {
	return strings.TrimSuffix(e.sys.Run(e.command(e.s, e.io, "realpath", path)), "\n")
}

// Guess is part of zsh.Shell.
func (e *expander) Guess() { e.guessed = true }

// declareTable follows typeset -A.
func (e *expander) declareTable(assign *syntax.Assign) {
	e.s = e.s.with(assign.Name.Value, expand.Variable{Set: true, Kind: expand.Associative})
	if !assign.Naked {
		e.assign(assign, false)
	}
}

// assignElements follows an assignment to a table or to one element of an array, and reports whether it could.
func (e *expander) assignElements(assign *syntax.Assign) bool {
	name := assign.Name.Value
	variable := e.s.vars.get(name)
	switch {
	case name == "mapfile" && assign.Index != nil:
		path := e.index(assign.Index)
		e.sys.Write(e.command(e.s, e.io, ">", path), path, e.single(expand.AssignValue, assign.Value), assign.Append)
		return true
	case name == "functions" && assign.Index != nil:
		code := e.index(assign.Index) + "() {\n" + e.single(expand.AssignValue, assign.Value) + "\n}"
		if defined := e.eval(code, e.s, e.io).ok; len(defined) > 0 {
			e.s = defined[0]
		}
		return true
	case variable.Kind == expand.Associative && e.budget.Text(len(variable.Map)):
		variable.Map = e.withPairs(variable.Map, assign)
	case assign.Index == nil && assign.Array != nil, variable.Kind != expand.Indexed, !e.budget.Text(len(variable.List)):
		return false
	case assign.Index == nil && assign.Append:
		variable.List = append(slices.Clip(variable.List), e.single(expand.AssignValue, assign.Value))
	default:
		n, err := strconv.Atoi(e.index(assign.Index))
		if err != nil || n < 1 || n > len(variable.List)+1 || assign.Append {
			return false
		}
		variable.List = slices.Replace(slices.Clone(variable.List), n-1, min(n, len(variable.List)), e.elements(assign)...)
	}
	e.s = e.s.with(name, variable)
	return true
}

func (e *expander) elements(assign *syntax.Assign) (words []string) {
	if assign.Array == nil {
		return []string{e.single(expand.AssignValue, assign.Value)}
	}
	for _, elem := range assign.Array.Elems {
		if elem.Value != nil {
			words = append(words, e.fields(elem.Value)...)
		}
	}
	return words
}

func (e *expander) index(expr syntax.ArithmExpr) string {
	if word, ok := expr.(*syntax.Word); ok {
		return e.asZsh().Document(word)
	}
	return gap.New(gap.Unknown, "[…]")
}

// withPairs returns a table after table[key]=value, table=(key value) or table=([key]=value).
func (e *expander) withPairs(table map[string]string, assign *syntax.Assign) map[string]string {
	changed := map[string]string{}
	if assign.Append || assign.Array == nil {
		maps.Copy(changed, table)
	}
	if assign.Array == nil {
		changed[e.index(assign.Index)] = e.single(expand.AssignValue, assign.Value)
		return changed
	}
	var words []string
	for _, elem := range assign.Array.Elems {
		if elem.Index != nil {
			words = append(words, e.index(elem.Index), e.single(expand.AssignValue, elem.Value))
		} else if elem.Value != nil {
			words = append(words, e.fields(elem.Value)...)
		}
	}
	for pair := range slices.Chunk(words, 2) {
		changed[pair[0]] = pair[len(pair)-1]
	}
	return changed
}
