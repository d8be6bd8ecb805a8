package redact

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/credential"
)

// Bounds that keep the work in proportion to the text.
const (
	maxDepth    = 4 // of commands within quotes
	maxPrograms = 8 // in one command: wrappers, and what they run
)

// commands finds the secrets that are known by their place in a command.
func (f *finder) commands() {
	s := splitter{text: f.text}
	var previous command
	var group []word // what the latest commands printed, in case they end with ") |"
	for pipeline, ok := s.pipeline(); ok; pipeline, ok = s.pipeline() {
		for i, c := range pipeline {
			input := c.input
			if i == 1 && pipeline[0].closesGroup() {
				input = slices.Concat(input, group)
			} else if i > 0 {
				input = slices.Concat(input, printed(pipeline[i-1]))
			}
			f.assignments(c)
			f.programs(c, input)
			for _, w := range slices.Concat(c.words, c.input) {
				f.within(w)
			}
		}
		f.guesses(pipeline, previous.wantsPasswordFile())
		previous = pipeline[len(pipeline)-1]
		if last := printed(pipeline[0]); len(pipeline) == 1 && last != nil && len(group) < maxPrograms {
			group = append(group, last...)
		} else if !pipeline[0].closesGroup() {
			group = nil
		}
	}
}

func (c command) closesGroup() bool { return len(c.words) == 0 || c.words[0].text == "}" }

// within looks inside a word that may be a command or a statement of its own, as after sh -c.
func (f *finder) within(w word) {
	if f.depth == maxDepth || w.text == "" {
		return
	}
	inner := finder{text: w.text, depth: f.depth + 1, entries: f.entries, runsText: f.runsText}
	if from, to := w.source(0, len(w.text)); to-from != len(w.text) { // it reads otherwise without its escapes
		inner.urls()
		inner.namedValues()
	}
	if strings.ContainsAny(w.text, " \n") {
		inner.commands()
	}
	for _, m := range inner.found {
		m.Start, m.End = w.source(m.Start, m.End)
		m.rank = len(f.found)
		f.found = append(f.found, m)
	}
}

// assignments remembers each NAME=value, in case a program is given $NAME as its secret.
func (f *finder) assignments(c command) {
	for _, w := range c.words {
		name, _, ok := strings.Cut(w.text, "=")
		if !ok || name == "" || !all(name, isWord) || name[0] == '-' {
			continue
		}
		if f.variables == nil {
			f.variables = map[string]word{}
		}
		f.variables[name] = w
	}
}

// programs applies the entries of each program in a command. Any word may name
// one, which spares knowing every wrapper, and finds a command in a line of a log.
func (f *finder) programs(c command, input []word) {
	if len(c.words) < 2 && len(input) == 0 {
		return
	}
	args := make([]string, len(c.words))
	for i, w := range c.words {
		args[i] = w.text
	}
	if len(input) > 0 {
		f.apply(credential.For(credential.AnyProgram), c.words, args, input)
	}
	for i, seen := 0, 0; i < len(args) && seen < maxPrograms; i++ {
		name := programName(args[i])
		if c.takesOnlyNames(i) {
			return
		}
		entries := credential.For(name)
		if f.entries != nil {
			entries = slices.Concat(entries, f.entries(name))
		}
		if len(entries) > 0 && (i == 0 || args[i-1] != "--name") {
			f.apply(entries, c.words[i+1:], args[i+1:], input)
			seen++
		}
	}
}

func programName(arg string) string {
	if len(arg) > 200 {
		return ""
	}
	name := strings.ToLower(arg[strings.LastIndexAny(arg, `/\`)+1:])
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd"), ".bat")
}

// takesOnlyNames reports whether word i is a program whose arguments are files and patterns, even one that is called mysql.
func (c command) takesOnlyNames(i int) bool {
	program := programName(c.words[i].text)
	mayBeValue := i > 0 && strings.HasPrefix(c.words[i-1].text, "-")
	return program == "rm" ||
		!mayBeValue && oneOf(program, " rmdir mkdir mv cp ln ls cd touch chmod chown shred truncate tar grep rg man which git del rd remove-item ")
}

func (f *finder) apply(entries []credential.Entry, words []word, args []string, input []word) {
	for _, entry := range entries {
		for _, place := range entry.Places(args) {
			if place.Arg != credential.Stdin {
				f.argument(words[place.Arg], place.From, len(args[place.Arg]), place.Part)
				continue
			}
			for _, w := range input {
				f.lines(w, place.Part)
			}
		}
	}
}

// printed returns the words that a command prints, if they are plain to see.
func printed(c command) []word {
	if len(c.words) == 0 {
		return nil
	}
	switch args := c.words[1:]; programName(c.words[0].text) {
	case "{":
		return printed(command{words: args[:min(len(args), maxPrograms)]})
	case "echo", "yes", "write-output":
		for len(args) > 0 && oneOf(args[0].text, " -n -e -ne -en -E ") {
			args = args[1:]
		}
		return args
	case "printf":
		if len(args) > 1 {
			return args[1:]
		}
		return args
	case "cat":
		return c.input
	}
	if len(c.words) == 1 && c.words[0].offsets != nil { // a string in PowerShell
		return c.words
	}
	return nil
}

// lines adds the secrets in a program's input. What follows a password may be meant
// for the command that it unlocks, so a later line must look like one or repeat the first.
func (f *finder) lines(w word, part credential.Part) {
	start, first := 0, ""
	for line := range strings.Lines(strings.ReplaceAll(w.text, `\n`, " \n")) {
		value := strings.TrimSpace(line)
		if first == "" {
			first = value
		}
		from := start + strings.Index(line, value)
		if part != credential.Whole && couldBePassword(value) && !strings.Contains(value, string(part)) {
			f.argument(w, from, from+len(value), credential.Whole) // printf puts the user before it
		} else if value == first || part != credential.Whole || looksLikePassword(value) {
			f.argument(w, from, from+len(value), part)
		}
		start += len(line)
	}
}

// argument adds the secret in a part of a word that a program is known to take one in.
func (f *finder) argument(w word, from, to int, part credential.Part) {
	start, end, ok := part.Of(w.text[from:to])
	if start, end = from+start, from+end; !ok || start == end {
		return
	}
	value := w.text[start:end]
	if name := strings.Trim(value, "${}"); value[0] == '$' && w.expands >= 0 {
		if set, ok := f.variables[name]; ok {
			delete(f.variables, name)
			f.argument(set, len(name)+1, len(set.text), credential.Whole)
		}
		return
	}
	if start <= w.expands && w.expands < end {
		value = value[:beforeVariable(value)]
	}
	value = value[:f.hideable(value)]
	ordinary := part == credential.AfterName && isIdentifier(value) // as in LOG_LEVEL=debug among secrets
	if len(value) < shortestValue || ordinary || isPortMapping(value) || standsForSecret(value) {
		return
	}
	from, to = w.source(start, start+len(value))
	f.add("password", from, to, looksGenerated(value))
	f.found[len(f.found)-1].value = value
}

// isPortMapping spots 3306:3306, which follows -p when a program's name is a container's.
func isPortMapping(value string) bool {
	return strings.Contains(value, ":") && all(value, func(c byte) bool { return isDigit(c) || c == '.' || c == ':' })
}
