package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
)

func (e *expander) assign(assign *syntax.Assign, exported bool) {
	name := assign.Name.Value
	if e.zsh && e.assignElements(assign) {
		return
	}
	var value expand.Variable
	switch {
	case assign.Index != nil:
		value = text(gap.Derive("$"+name, e.unexpanded(assign), e.Get(name).String()))
	case assign.Array != nil:
		var items []string
		if assign.Append {
			items = slices.Clone(e.s.vars.get(name).List)
			if scalar := e.s.vars.get(name).Str; scalar != "" {
				items = []string{scalar}
			}
		}
		for _, elem := range assign.Array.Elems {
			if elem.Index != nil {
				e.unexpanded(elem.Index)
			}
			if elem.Value != nil {
				items = append(items, e.fields(elem.Value)...)
			}
		}
		e.budget.Words(len(items))
		value = array(items)
	case assign.Append:
		value = text(e.Get(name).String() + e.single(expand.AssignValue, assign.Value))
		e.budget.Text(len(value.Str))
	default:
		value = text(e.single(expand.AssignValue, assign.Value))
	}
	value.Exported = exported || e.exportsAll
	e.s = e.s.with(name, value)
}

// declare follows export, local, declare and their kin.
func (r *reader) declare(decl *syntax.DeclClause, s *state, io streams) outcome {
	e := r.expander(s, io)
	e.chooses = true
	variant, flags, named := decl.Variant.Value, "", 0
	scoped := variant != "export" && variant != "readonly"
	listsInZsh := r.zsh && len(r.calls) == 0 && len(decl.Args) == 1 && scoped
	for _, arg := range decl.Args {
		exported := variant == "export" || strings.Contains(flags, "x")
		if arg.Name == nil {
			for _, word := range e.fields(arg.Value) {
				if strings.HasPrefix(word, "-") {
					flags += word
					continue
				}
				if named++; r.zsh && strings.Contains(flags, "m") { // it lists the variables that match
					r.listMatching(word, s, io)
				}
				r.unset.allowFor(word)
				e.assignText(word, exported)
			}
			continue
		}
		named++
		name := arg.Name.Value
		if scoped && !strings.Contains(flags, "g") && len(r.calls) > 0 {
			f := r.calls[len(r.calls)-1]
			f.locals = append(f.locals, name)
		}
		switch {
		case exported && strings.Contains(flags, "f"):
			r.exportFunction(name, s, io)
		case strings.Contains(flags, "p"), listsInZsh && arg.Naked:
			io.out.WriteString(name + "=" + e.Get(name).String() + "\n")
		case strings.Contains(flags, "A") && r.zsh:
			e.declareTable(arg)
		case strings.ContainsAny(flags, "nAilu"): // these change what a value means
			e.s = e.s.with(name, text(gap.Derive("$"+name, e.unexpanded(arg))))
		case !arg.Naked:
			e.assign(arg, exported)
		case exported:
			e.assignText(name+"="+e.Get(name).String(), true)
		}
	}
	if named == 0 && len(decl.Args) == strings.Count(flags, "-") && !strings.ContainsAny(flags, "fF") {
		return r.program([]string{"printenv"}, s, io)
	}
	return either(e.s)
}

// exportFunction follows a function that a child shell may call, with any arguments.
func (r *reader) exportFunction(name string, s *state, io streams) {
	for _, f := range s.meanings(name) {
		if f.body != nil {
			r.invoke(f, unknownArgs([]string{name}), s, streams{io.in, new(strings.Builder)})
		}
	}
}

func (e *expander) assignText(pair string, exported bool) {
	if name, value, ok := strings.Cut(pair, "="); ok && syntax.ValidName(name) {
		variable := text(value)
		variable.Exported = exported
		e.s = e.s.with(name, variable)
	}
}

// read follows the read builtin, which takes one line of its input.
func (r *reader) read(args []string, s *state, io streams) outcome {
	names, flags := readOperands(args[1:], "dnNptu")
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	io.in.offered = true
	if !io.in.given || strings.ContainsAny(flags, "nNu") {
		for _, name := range names {
			s = s.with(name, text(gap.Derive("$"+name, io.in.text)))
		}
		return either(s)
	}
	if io.in.text == "" {
		for _, name := range names {
			s = s.with(name, text(""))
		}
		return outcome{failed: states{s}}
	}
	if strings.Contains(flags, "d") {
		io.in.text = strings.ReplaceAll(io.in.text, "\x00", "\n")
	}
	line, rest, ended := strings.Cut(io.in.text, "\n")
	io.in.text = rest
	result := outcome{ok: states{r.assignFields(names, flags, line, s, io)}}
	if !ended || gap.In(line) { // a program may have printed nothing
		result.failed = result.ok
	}
	return result
}

func (r *reader) assignFields(names []string, flags, line string, s *state, io streams) *state {
	config := r.expander(s, io).config
	if strings.ContainsAny(flags, "aA") {
		return s.with(names[0], array(expand.ReadFields(config, line, -1, true)))
	}
	fields := expand.ReadFields(config, line, len(names), true)
	for i, name := range names {
		switch {
		case i < len(fields):
			s = s.with(name, text(fields[i]))
		case gap.In(line):
			s = s.with(name, text(gap.Derive("$"+name, line)))
		default:
			s = s.with(name, text(""))
		}
	}
	return s
}

func (r *reader) readArray(args []string, s *state, io streams) outcome {
	names, _ := readOperands(args[1:], "dnOsuCc")
	lines := []string{gap.New(gap.Unknown, args[0])}
	io.in.offered = true
	if io.in.given {
		lines = strings.FieldsFunc(io.in.text, func(r rune) bool { return r == '\n' })
	}
	return either(s.with(append(names, "MAPFILE")[0], array(lines)))
}

// readOperands splits a builtin's arguments. The flags in valued take the next word.
func readOperands(args []string, valued string) (operands []string, flags string) {
	for i := 0; i < len(args); i++ {
		if len(args[i]) < 2 || args[i][0] != '-' || len(operands) > 0 {
			operands = append(operands, args[i])
			continue
		}
		flags += args[i][1:]
		if strings.Contains(valued, flags[len(flags)-1:]) {
			i++
		}
	}
	return operands, flags
}
