package taskfile

import (
	"maps"
	"strings"

	"agentgate/internal/gap"
)

type recipe struct {
	params, needs, body []string
}

type justfile struct {
	recipes   map[string]*recipe
	variables map[string]string
	first     string
	commands  []string
}

// JustCommands returns the shell commands that just would run for its arguments.
func JustCommands(text string, args []string) []string {
	j := justfile{recipes: map[string]*recipe{}, variables: map[string]string{}}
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
			j.recipes[strings.TrimSpace(name[len("alias "):])] = &recipe{needs: strings.Fields(value)}
		case assigns:
			if value, ok := literal(value); ok {
				j.variables[strings.TrimSpace(name)] = value
			}
		case declares && len(words) > 0:
			open = &recipe{params: words[1:], needs: strings.FieldsFunc(needs, func(r rune) bool { return strings.ContainsRune(" ()\n", r) })}
			if j.recipes[words[0]] = open; j.first == "" {
				j.first = words[0]
			}
		}
	}
}

func literal(text string) (string, bool) {
	text = strings.TrimSpace(text)
	inner := strings.Trim(text, `"'`)
	return inner, len(inner) == len(text)-2 && !strings.ContainsAny(inner, `"'`)
}

// run adds a recipe's commands, once, and returns the arguments that it does not take.
func (j *justfile) run(name string, args []string) []string {
	r := j.recipes[name]
	if r == nil {
		return args
	}
	delete(j.recipes, name)
	values := maps.Clone(j.variables)
	for _, param := range r.params {
		param, fallback, _ := strings.Cut(strings.TrimLeft(param, "+*$"), "=")
		if values[param], _ = literal(fallback); len(args) > 0 {
			values[param], args = args[0], args[1:]
		}
	}
	for _, need := range r.needs {
		j.run(need, nil)
	}
	body := r.body
	if len(body) > 0 && strings.HasPrefix(body[0], "#!") {
		if body = []string{strings.Join(body, "\n")}; !strings.HasSuffix(r.body[0], "sh") {
			return args
		}
	}
	for _, line := range body {
		j.commands = append(j.commands, fill(strings.TrimLeft(line, "@-"), values))
	}
	return args
}

func fill(line string, values map[string]string) string {
	var filled strings.Builder
	for {
		before, rest, found := strings.Cut(line, "{{")
		if filled.WriteString(before); !found {
			return filled.String()
		}
		var name string
		name, line, _ = strings.Cut(rest, "}}")
		value, known := values[strings.TrimSpace(name)]
		if !known || len(value) > 1<<12 {
			value = gap.New(gap.Unknown, "{{"+name+"}}")
		}
		filled.WriteString(value)
	}
}
