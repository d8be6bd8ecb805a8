// Package taskfile reads the files that name a project's tasks, far enough to
// tell which shell commands a task would run.
package taskfile

import (
	"maps"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// maxExpansions bounds the work of variables that refer to each other.
const maxExpansions = 400_000

// A Makefile holds variables and rules. Both arms of a conditional count, and of two values the later one.
type Makefile struct {
	// Env gives a variable that the file does not set.
	Env func(name string) string
	// Shell returns what $(shell …) would print.
	Shell func(code string) string
	// Include returns the text of an included file.
	Include func(path string) string

	vars, fixed map[string]string
	rules       map[string][]*rule
	patterns    []string // the targets with a %
	first       string
	oneShell    bool
	expansions  int
	expanding   []string // the variables in hand, one within another
	including   []string // the same for files
}

// A rule is one line of targets, with the recipe below it. A target may be in several.
type rule struct {
	needs   string
	setting string // in place of needs, an assignment that holds for these targets
	recipe  []string
}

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
		m.vars, m.rules = map[string]string{"MAKE": "make", "RM": "rm -f", "CC": "cc", "CXX": "c++", "AR": "ar"}, map[string][]*rule{}
	}
	var current *rule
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
			current.recipe = append(current.recipe, line[1:])
		case word == "define":
			defining = strings.Trim(rest, " =:")
		case word == "include" || word == "-include":
			for path := range strings.FieldsSeq(m.expand(rest, "")) {
				m.include(path)
			}
		case statement != "" && !slices.Contains([]string{"ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"}, word):
			current = m.statement(statement)
		}
	}
}

func (m *Makefile) include(path string) {
	if slices.Contains(m.including, path) || !m.spend(maxExpansions/1000) {
		return
	}
	m.including = append(m.including, path)
	m.Parse(m.Include(path))
	m.including = m.including[:len(m.including)-1]
}

// statement takes in an assignment or a rule's first line, and returns the rule that it opens.
func (m *Makefile) statement(line string) *rule {
	colon, equals := strings.IndexByte(line, ':'), strings.IndexByte(line, '=')
	if equals > 0 && (colon < 0 || colon >= equals-2) {
		m.assign(line[:equals], strings.TrimSpace(line[equals+1:]))
		return nil
	}
	if colon < 0 {
		return nil
	}
	needs, recipe, inline := strings.Cut(strings.TrimLeft(line[colon:], ":"), ";")
	opened := &rule{needs: needs}
	if strings.Contains(needs, "=") {
		opened = &rule{setting: needs}
	} else if inline {
		opened.recipe = []string{recipe}
	}
	for target := range strings.FieldsSeq(m.expand(line[:colon], "")) {
		if strings.Contains(target, "%") && m.rules[target] == nil {
			m.patterns = append(m.patterns, target)
		}
		m.rules[target] = append(m.rules[target], opened)
		if m.first == "" && target[0] != '.' && !strings.Contains(target, "%") {
			m.first = target
		}
		m.oneShell = m.oneShell || target == ".ONESHELL"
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
		if !set && gap.In(m.Env(name)) {
			m.vars[name] = value
		}
	case '+':
		if m.spend(len(old) / 1000) {
			m.vars[name] = old + " " + value
		}
	case '!':
		value = "$(shell " + value + ")"
		fallthrough
	case ':': // expanded at once, whichever target is made
		m.vars[name] = strings.ReplaceAll(m.expand(value, ""), "$", "$$")
	default:
		m.vars[name] = value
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
	parsedAll := m.spend(0)
	m.expansions = 0
	done := map[string]bool{}
	var visit func(target string, implied []string)
	visit = func(target string, implied []string) {
		if done[target] || !m.spend(1) {
			return
		}
		done[target] = true
		rules, pattern, stem := m.rulesFor(target, implied)
		if stem != "" {
			implied = append(slices.Clip(implied), pattern)
		}
		defer m.applySettings(rules)()
		for _, r := range rules {
			if !m.spend(1 + len(r.needs)/100) {
				break
			}
			for need := range strings.FieldsSeq(m.expand(r.needs, target)) {
				visit(strings.Replace(need, "%", stem, 1), implied)
			}
		}
		m.vars["*"] = stem
		for _, r := range rules {
			commands = append(commands, m.recipe(r, target)...)
		}
	}
	for _, target := range targets {
		visit(target, nil)
	}
	if !parsedAll || !m.spend(0) {
		commands = append(commands, gap.Rest("the rest of the makefile"))
	}
	return commands
}

// spend counts work, and reports whether it is within maxExpansions.
func (m *Makefile) spend(work int) bool {
	m.expansions += work
	return m.expansions <= maxExpansions
}

// rulesFor returns a target's own rules and, if they have no recipe, those of the closest
// pattern. As in make, a pattern that has led to the target is not used again.
func (m *Makefile) rulesFor(target string, implied []string) (rules []*rule, closest, stem string) {
	own := m.rules[target]
	if slices.ContainsFunc(own, func(r *rule) bool { return r.recipe != nil }) || !m.spend(len(m.patterns)*(1+len(implied))/100) {
		return own, "", ""
	}
	for _, pattern := range m.patterns {
		prefix, suffix, _ := strings.Cut(pattern, "%")
		rest, starts := strings.CutPrefix(target, prefix)
		rest, ends := strings.CutSuffix(rest, suffix)
		closer := stem == "" || len(rest) < len(stem)
		applies := pattern != "%" || own == nil
		if starts && ends && rest != "" && closer && applies && !slices.Contains(implied, pattern) {
			rules, closest, stem = m.rules[pattern], pattern, rest
		}
	}
	return slices.Concat(own, rules), closest, stem
}

// applySettings makes the assignments of "target: NAME = value", and returns their undoing.
func (m *Makefile) applySettings(rules []*rule) func() {
	outer := m.vars
	for _, r := range rules {
		if name, value, ok := strings.Cut(r.setting, "="); ok && m.spend(len(m.vars)/100) {
			m.vars = maps.Clone(m.vars)
			m.assign(name, strings.TrimSpace(value))
		}
	}
	return func() { m.vars = outer }
}

func (m *Makefile) recipe(r *rule, target string) (lines []string) {
	for _, line := range r.recipe {
		if !m.spend(1 + len(line)/100) {
			break
		}
		for line := range strings.Lines(m.expand(line, target)) {
			lines = append(lines, strings.TrimLeft(line, "@+- \t"))
		}
	}
	if m.oneShell && lines != nil {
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
	function, argument, _ := strings.Cut(reference, " ")
	fixed, isFixed := m.fixed[reference]
	switch value, set := m.vars[reference]; {
	case reference == "$":
		return "$"
	case !m.spend(1 + (len(reference)+len(value)+len(fixed)+len(m.expanding))/100):
	case slices.Contains(m.expanding, reference): // make would refuse, so it comes from the arms of a conditional
	case isFixed:
		return fixed
	case reference == "@":
		m.spend(len(target) / 100)
		return target
	case set:
		m.expanding = append(m.expanding, reference)
		defer func() { m.expanding = m.expanding[:len(m.expanding)-1] }()
		return m.expand(value, target)
	case function == "shell":
		output := m.Shell(m.expand(argument, target))
		m.spend(len(output) / 100)
		return strings.Join(strings.Fields(output), " ")
	case function == "wildcard" || function == "abspath" || function == "strip":
		return m.expand(argument, target)
	case argument == "":
		return m.Env(reference)
	}
	return gap.New(gap.Unknown, "$("+function+")")
}
