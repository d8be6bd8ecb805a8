// Package taskfile reads the files that name a project's tasks, far enough to
// tell which shell commands a task would run.
package taskfile

import (
	"slices"
	"strings"

	"agentgate/internal/gap"
)

// maxExpansions bounds the work of variables that refer to each other.
const maxExpansions = 20_000

// A Makefile holds variables and rules. Both arms of a conditional count.
type Makefile struct {
	// Env gives a variable that the file does not set.
	Env func(name string) string
	// Shell returns what $(shell …) would print.
	Shell func(code string) string
	// Include returns the text of an included file.
	Include func(path string) string

	vars, fixed map[string]string
	rules       map[string]*rule
	first       string
	oneShell    bool
	expansions  int
}

type rule struct{ needs, recipe []string }

// Set fixes a variable, as NAME=value on make's command line does.
func (m *Makefile) Set(name, value string) {
	if m.fixed == nil {
		m.fixed = map[string]string{}
	}
	m.fixed[name] = value
}

// Parse adds the variables and rules in text.
func (m *Makefile) Parse(text string) {
	if m.vars == nil {
		m.vars, m.rules = map[string]string{"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "AR": "ar"}, map[string]*rule{}
	}
	var current []*rule
	var defining string
	for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text)) {
		line = strings.TrimRight(line, "\r\n")
		statement, _, _ := strings.Cut(strings.TrimSpace(line), "#")
		word, rest, _ := strings.Cut(statement, " ")
		switch {
		case word == "endef":
			defining = ""
		case defining != "":
			m.vars[defining] += line + "\n"
		case strings.HasPrefix(line, "\t") && current != nil:
			for _, r := range current {
				r.recipe = append(r.recipe, line[1:])
			}
		case word == "define":
			defining = strings.Trim(rest, " =:")
		case word == "include" || word == "-include":
			for path := range strings.FieldsSeq(m.expand(rest, "")) {
				if m.expansions += maxExpansions / 100; m.expansions < maxExpansions {
					m.Parse(m.Include(path))
				}
			}
		case statement != "" && !slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, word):
			current = m.statement(statement)
		}
	}
}

// statement takes in an assignment or a rule's first line, and returns the rules that it opens.
func (m *Makefile) statement(line string) (opened []*rule) {
	colon, equals := strings.IndexByte(line, ':'), strings.IndexByte(line, '=')
	if equals > 0 && (colon < 0 || colon >= equals-2) {
		m.assign(line[:equals], strings.TrimSpace(line[equals+1:]))
		return nil
	}
	if colon < 0 {
		return nil
	}
	needs, recipe, inline := strings.Cut(strings.TrimLeft(line[colon:], ":"), ";")
	for target := range strings.FieldsSeq(m.expand(line[:colon], "")) {
		if m.rules[target] == nil {
			m.rules[target] = &rule{}
		}
		r := m.rules[target]
		if !strings.Contains(needs, "=") {
			r.needs = append(r.needs, needs)
		}
		if inline {
			r.recipe = append(r.recipe, recipe)
		}
		if m.first == "" && target[0] != '.' && !strings.Contains(target, "%") {
			m.first = target
		}
		m.oneShell = m.oneShell || target == ".ONESHELL"
		opened = append(opened, r)
	}
	return opened
}

func (m *Makefile) assign(left, value string) {
	words := strings.Fields(strings.TrimRight(left, ":?+! "))
	if len(words) == 0 {
		return
	}
	name := words[len(words)-1] // after export or override
	old, set := m.vars[name]
	switch left[len(left)-1] {
	case '?':
		if !set {
			m.vars[name] = value
		}
	case '+':
		m.vars[name] = old + " " + value
	case '!':
		m.vars[name] = "$(shell " + value + ")"
	default:
		m.vars[name] = strings.ReplaceAll(value, "$("+name+")", old)
	}
}

// Commands returns the shell commands that making the targets would run, in order.
func (m *Makefile) Commands(targets []string) (commands []string) {
	if len(targets) == 0 {
		targets = []string{m.first}
		if goal := m.vars[".DEFAULT_GOAL"]; goal != "" {
			targets = []string{goal}
		}
	}
	done := map[string]bool{}
	var visit func(target string)
	visit = func(target string) {
		r, stem := m.ruleFor(target)
		if r == nil || done[target] || m.expansions > maxExpansions {
			return
		}
		done[target] = true
		for need := range strings.FieldsSeq(m.expand(strings.Join(r.needs, " "), target)) {
			if stem == "" {
				visit(need)
			}
		}
		m.vars["*"] = stem
		commands = append(commands, m.recipe(r, target)...)
	}
	for _, target := range targets {
		visit(target)
	}
	return commands
}

func (m *Makefile) ruleFor(target string) (r *rule, stem string) {
	if r := m.rules[target]; r != nil {
		return r, ""
	}
	for i := len(target) - 1; i > 0 && len(target) < 100; i-- { // deploy-%
		if r := m.rules[target[:i]+"%"]; r != nil {
			return r, target[i:]
		}
	}
	return nil, ""
}

func (m *Makefile) recipe(r *rule, target string) (lines []string) {
	for _, line := range r.recipe {
		for line := range strings.Lines(m.expand(line, target)) {
			lines = append(lines, strings.TrimLeft(line, "@+- \t"))
		}
	}
	if m.oneShell {
		return []string{strings.Join(lines, "\n")}
	}
	return lines
}

func (m *Makefile) expand(text, target string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		out.WriteString(before)
		if !found || rest == "" {
			return out.String()
		}
		reference, end := rest[:1], 1
		if closer := strings.IndexByte("({", rest[0]); closer >= 0 {
			end = closing(rest, rest[0], ")}"[closer])
			reference = rest[1:max(1, end-1)]
		}
		out.WriteString(m.value(reference, target))
		text = rest[end:]
	}
}

// closing returns the offset after the bracket that closes text[0].
func closing(text string, opener, closer byte) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

func (m *Makefile) value(reference, target string) string {
	m.expansions += 1 + len(m.vars[reference])/100
	function, argument, _ := strings.Cut(reference, " ")
	if value, ok := m.fixed[reference]; ok {
		return value
	}
	switch value, set := m.vars[reference]; {
	case reference == "$":
		return "$"
	case m.expansions > maxExpansions:
	case reference == "@":
		return target
	case set:
		return m.expand(value, target)
	case function == "shell":
		return strings.Join(strings.Fields(m.Shell(m.expand(argument, target))), " ")
	case function == "wildcard" || function == "abspath" || function == "strip":
		return m.expand(argument, target)
	case argument == "":
		return m.Env(reference)
	}
	return gap.New(gap.Unknown, "$("+function+")")
}
