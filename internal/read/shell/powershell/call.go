package powershell

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// A call is a command about to run.
type call struct {
	signature
	binding
	args  []argument
	input []*value
	piped bool
}

// call follows one command of a pipeline.
func (r *reader) call(n *node, input []*value, piped bool) (output []*value) {
	whole := r.span
	c := call{input: input, piped: piped}
	target := r.eval(n.kids[0])
	var redirects []*node
	for _, element := range n.kids[1:] {
		if element.form == redirectForm {
			redirects = append(redirects, element)
		} else {
			c.args = append(c.args, r.arguments(element)...)
		}
	}
	if r.span = whole; !r.pinned {
		r.span.End = n.span.End // with what feeds it
	}
	if !r.budget.Step() {
		return nil
	}
	output = r.dispatch(target, n.text == ".", c)
	for _, redirect := range redirects {
		output = r.redirect(redirect, output)
	}
	return output
}

func (r *reader) arguments(n *node) (args []argument) {
	switch {
	case n.form == parameterForm && len(n.kids) == 0:
		return []argument{{name: n.text}}
	case n.form == parameterForm:
		return []argument{{name: n.text, value: r.eval(n.kids[0]), hasValue: true}}
	case n.form != splatForm:
		return positional([]*value{r.eval(n)})
	}
	v := r.variable(n.text)
	if v.is(textKind) && gap.In(v.text) {
		return []argument{{value: v, hasValue: true, unsure: true}}
	}
	if !v.is(tableKind) {
		for _, item := range v.each() {
			if word := item.String(); strings.HasPrefix(word, "-") && !strings.Contains(word, ":") {
				args = append(args, wordArguments([]string{word})...)
			} else {
				args = append(args, argument{value: item, hasValue: true})
			}
		}
		return args
	}
	for pair := range slices.Chunk(v.items, 2) {
		args = append(args, argument{name: pair[0].String(), value: pair[1], hasValue: true})
	}
	return args
}

func (r *reader) redirect(n *node, output []*value) []*value {
	if len(n.kids) == 0 {
		return output
	}
	content, kept := printed(output), []*value(nil)
	if !strings.ContainsAny(n.text[:1], ">1*") {
		content, kept = gap.New(gap.Unknown, "messages"), output
	}
	if target := r.eval(n.kids[0]); target != nil {
		r.sys.Write(r.command(nil), r.path(target), content, strings.HasSuffix(n.text, ">>"))
	}
	return kept
}

// dispatch looks for an alias, a function, a cmdlet or a program, as PowerShell does.
func (r *reader) dispatch(target *value, dotted bool, c call) (output []*value) {
	given := target.String()
	if module, name, ok := strings.Cut(given, `\`); ok && strings.HasPrefix(strings.ToLower(module), "microsoft.powershell.") {
		given = name
	}
	given = cmp.Or(r.aliases[strings.ToLower(given)], given)
	block := r.functions[strings.ToLower(given)]
	if target.is(blockKind) {
		block = target.code
	}
	switch {
	case block != nil && !target.is(blockKind) && unalias(given) != given: // the alias comes first, where it exists
		r.scoped(func() { r.invoke(block, c.args, c.input) })
	case block != nil && dotted:
		return r.invoke(block, c.args, c.input)
	case block != nil:
		r.scoped(func() { output = r.invoke(block, c.args, c.input) })
		return output
	case isScript(given):
		r.run(nil, "Invoke-Script", r.path(text(given)))
		return r.script(r.path(text(given)), dotted, c.args, c.input)
	case given == "":
		return nil
	case strings.EqualFold(given, "cd..") || strings.EqualFold(given, `cd\`):
		r.changeDir(r.path(text(given[2:])), false)
		return nil
	case len(given) == 2 && pathname.IsWindows(given):
		r.changeDir(given+"/", false)
		return nil
	}
	name := unalias(given)
	c.signature = signatureOf(name)
	c.binding = c.bind(c.args)
	if name != given && meansProgram(strings.ToLower(given), c) {
		if listed("del erase rd rmdir copy move dir", given) && hasSlashOption(c.args) {
			return r.program("cmd", append(positional([]*value{text("/c"), text(given)}), c.args...), c.input)
		}
		return r.program(given, c.args, c.input)
	}
	if listed("md mkdir", given) {
		c.binding = c.with("ItemType", text("Directory"))
	}
	c.name = cmp.Or(c.name, name)
	output = r.cmdlet(c)
	for _, parameter := range []string{"OutVariable", "ErrorVariable", "PipelineVariable"} {
		if c.has(parameter) {
			r.set(strings.TrimPrefix(c.get(parameter).String(), "+"), derived("-"+parameter, output...))
		}
	}
	return output
}

// meansProgram reports whether an alias is given the arguments of the program of
// the same name, which is what runs on Linux and macOS, or in cmd.
func meansProgram(alias string, c call) bool {
	switch alias {
	case "curl", "wget":
		return !slices.ContainsFunc(c.args, func(arg argument) bool {
			_, _, ok := c.resolve(arg.name)
			return ok && len(arg.name) > 2
		})
	case "sc":
		return len(c.args) > 0 && listed("query queryex qc start stop delete config create pause failure sdset", c.args[0].value.String())
	case "del", "erase", "rd", "rmdir", "copy", "move", "dir":
		return hasSlashOption(c.args)
	case "rm", "cp", "mv", "ls", "cat", "kill", "ps", "tee":
		return c.strange || slices.ContainsFunc(c.args, func(arg argument) bool {
			word := arg.value.String()
			return strings.HasPrefix(word, "--") || alias == "kill" && strings.HasPrefix(word, "-") || listed("f i d e", arg.name)
		}) || len(c.surplus) > 0 && listed("cp mv", alias)
	}
	return false
}

func hasSlashOption(args []argument) bool {
	return slices.ContainsFunc(args, func(arg argument) bool {
		word := arg.value.String()
		return len(word) >= 2 && word[0] == '/' && isLetter(word[1]) && (len(word) == 2 || word[2] == ':' || len(word) == 4 && word[2] == '/')
	})
}

// program runs a native program, or a cmdlet with no signature, with its arguments as they are.
func (r *reader) program(name string, args []argument, input []*value) []*value {
	words := []string{r.path(text(name))}
	base := strings.TrimSuffix(strings.ToLower(words[0][strings.LastIndexByte(words[0], '/')+1:]), ".exe")
	takesCode := listed("cmd powershell pwsh", base)
	verb, _, _ := strings.Cut(name, "-")
	var output []*value
	for _, arg := range args {
		prefix := ""
		if arg.name != "" {
			prefix = "-" + arg.name + ":"
		}
		switch {
		case !arg.hasValue:
			words = append(words, "-"+arg.name)
		case arg.value.is(blockKind) && !takesCode && isVerb(verb):
			output = append(output, r.perhaps(arg.value)...)
		default:
			for _, item := range arg.value.each() {
				word := item.String()
				if !takesCode && looksLikePath(word) {
					word = r.path(item)
				}
				words = append(words, prefix+word)
			}
		}
	}
	if !r.budget.Words(len(words)) {
		return nil
	}
	return append(output, r.run(input, words...)...)
}

// looksLikePath tells a program's argument that is a Windows path from a pattern or a piece of code.
func looksLikePath(word string) bool {
	if word == "~" || strings.HasPrefix(word, "~/") {
		return true
	}
	return strings.Contains(word, `\`) && !strings.ContainsAny(word, "\"'|^$;{}[]+\n") &&
		(!strings.ContainsAny(word, " (") || pathname.IsWindows(word) || strings.ContainsAny(word[:1], "./~"))
}
