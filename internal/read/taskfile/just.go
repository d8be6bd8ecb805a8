package taskfile

import (
	"cmp"
	"maps"
	"strings"

	"agentgate/internal/effect/gap"
)

// The bounds on recipes that call each other.
const (
	maxRuns   = 2000
	maxFilled = 1 << 20
)

type recipe struct {
	params, body []string
	needs        [][]string // each a recipe's name, then its arguments
}

type justfile struct {
	recipes   map[string]*recipe
	variables map[string]string
	first     string
	aliases   map[string]string
	ran       map[string]bool // recipes, each with its arguments
	filled    int             // bytes put in place of {{names}}
	commands  []string
}

// JustCommands returns the shell commands that just would run for its arguments.
func JustCommands(text string, args []string) []string {
	j := justfile{recipes: map[string]*recipe{}, variables: map[string]string{}, aliases: map[string]string{}, ran: map[string]bool{}}
	j.parse(text)
	for len(args) > 0 && strings.Contains(args[0], "=") {
		name, value, _ := strings.Cut(args[0], "=")
		j.variables[name], args = value, args[1:]
	}
	if len(args) == 0 {
		args = []string{j.first}
	}
	for len(args) > 0 {
		args = j.run(args[0], args[1:])
	}
	if len(j.ran) > maxRuns {
		return append(j.commands, gap.Rest("the rest of the justfile"))
	}
	return j.commands
}

func (j *justfile) parse(text string) {
	var open *recipe
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\\\n", " ")) {
		name, value, assigns := strings.Cut(strings.TrimPrefix(line, "export "), ":=")
		head, needs, declares := strings.Cut(strings.TrimPrefix(line, "@"), ":")
		switch words := strings.Fields(head); {
		case strings.TrimSpace(line) == "" || line[0] == '#' || line[0] == '[':
		case line[0] == ' ' || line[0] == '\t':
			if open != nil {
				open.body = append(open.body, strings.TrimSpace(line))
			}
		case assigns && strings.HasPrefix(name, "alias "):
			j.aliases[strings.TrimSpace(name[len("alias "):])] = strings.TrimSpace(value)
		case assigns:
			if value, ok := literal(value); ok {
				j.variables[strings.TrimSpace(name)] = value
			}
		case declares && len(words) > 0:
			open = &recipe{params: words[1:], needs: dependencies(needs)}
			if j.recipes[words[0]] = open; j.first == "" {
				j.first = words[0]
			}
		}
	}
}

// dependencies splits `a (b "x") c`.
func dependencies(text string) (needs [][]string) {
	for text != "" {
		plain, rest, _ := strings.Cut(text, "(")
		for name := range strings.FieldsSeq(plain) {
			needs = append(needs, []string{name})
		}
		rest, text, _ = strings.Cut(rest, ")")
		if call := strings.Fields(rest); len(call) > 0 {
			needs = append(needs, call)
		}
	}
	return needs
}

func literal(text string) (string, bool) {
	text = strings.TrimSpace(text)
	inner := strings.Trim(text, `"'`)
	return inner, len(inner) == len(text)-2 && !strings.ContainsAny(inner, `"'`)
}

// run adds a recipe's commands, once, and returns the arguments that it does not take.
func (j *justfile) run(name string, args []string) []string {
	name = cmp.Or(j.aliases[name], name)
	r := j.recipes[name]
	if r == nil || len(j.ran) > maxRuns {
		return args
	}
	values := maps.Clone(j.variables)
	for _, param := range r.params {
		taken := min(1, len(args))
		if param[0] == '+' || param[0] == '*' {
			taken = len(args)
		}
		param, fallback, _ := strings.Cut(strings.TrimLeft(param, "+*$"), "=")
		if values[param], _ = literal(fallback); taken > 0 {
			values[param], args = strings.Join(args[:taken], " "), args[taken:]
		}
		name += " " + j.value(param, values)
	}
	if j.ran[name] {
		return args
	}
	j.ran[name] = true
	for _, need := range r.needs {
		var given []string
		for _, word := range need[1:] {
			given = append(given, j.value(word, values))
		}
		j.run(need[0], given)
	}
	body := r.body
	if len(body) > 0 && strings.HasPrefix(body[0], "#!") {
		if body = []string{strings.Join(body, "\n")}; !strings.HasSuffix(r.body[0], "sh") {
			return args
		}
	}
	for _, line := range body {
		j.commands = append(j.commands, j.fill(strings.TrimLeft(line, "@-"), values))
	}
	return args
}

func (j *justfile) fill(line string, values map[string]string) string {
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(line, "{{")
		if filled.WriteString(before); !found {
			return filled.String()
		}
		var name string
		name, line, _ = strings.Cut(rest, "}}")
		filled.WriteString(j.value(name, values))
	}
}

// value returns what a string or a variable stands for, or a gap.
func (j *justfile) value(expression string, values map[string]string) string {
	value, known := literal(expression)
	if !known {
		value, known = values[strings.TrimSpace(expression)]
	}
	switch j.filled += len(value); {
	case !known:
		return gap.New(gap.Unknown, "{{"+expression+"}}")
	case j.filled > maxFilled:
		return gap.Rest("{{" + expression + "}}")
	}
	return value
}
