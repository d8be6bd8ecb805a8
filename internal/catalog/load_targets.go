package catalog

import (
	_ "embed" // for the targets
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/target"
)

// The built-in targets stand apart from the entries, since whole families of programs
// share one, and since most calls need none. Each starts with its line of programs.
var (
	//go:embed targets/databases.toml
	databaseTargets string
	//go:embed targets/frameworks.toml
	frameworkTargets string
	//go:embed targets/infrastructure.toml
	infrastructureTargets string
	//go:embed targets/runners.toml
	runnerTargets string
)

func targetFiles() [4]string {
	return [...]string{databaseTargets, frameworkTargets, infrastructureTargets, runnerTargets}
}

const targetHeading = "[[target]]\nprograms = \""

// A targetText is one built-in target before it is parsed.
type targetText struct{ programs, text string }

// splitTargets cuts the built-in files at their headings.
func splitTargets() []targetText {
	const about = 256
	all := make([]targetText, 0, about)
	for _, file := range targetFiles() {
		for start := strings.Index(file, targetHeading); start >= 0; {
			file = file[start:]
			programs, _, _ := strings.Cut(file[len(targetHeading):], `"`)
			end := len(file)
			if start = strings.Index(file[1:], targetHeading); start >= 0 {
				start++
				end = start
			}
			all = append(all, targetText{programs, file[:end]})
		}
	}
	return all
}

// builtInTargets parses only the targets of one program.
func (l *library) builtInTargets(program string) []entry.Target {
	if l.targetTexts == nil {
		l.targetTexts = splitTargets()
	}
	var text []byte
	for _, t := range l.targetTexts {
		mayFit := strings.Contains(t.programs, program) || strings.Contains(t.programs, "*")
		if mayFit && entry.Like(t.programs, program) {
			text = append(text, t.text...)
		}
	}
	if text == nil {
		return nil
	}
	e, err := entry.Parse(text)
	if err != nil { // a test parses them all
		return nil
	}
	return e.Targets
}

// targetsOf returns the targets of a program, with the user's own first.
func (l *library) targetsOf(program string) []entry.Target {
	if known, ok := l.targets[program]; ok {
		return known
	}
	var own []entry.Target
	if !strings.HasPrefix(program, "(") {
		if e, _, _ := l.entryFor(program); e != nil {
			own = e.Targets
		}
	}
	if l.targets == nil {
		l.targets = map[string][]entry.Target{}
	}
	if l.targets[program] = l.builtInTargets(program); own != nil {
		l.targets[program] = slices.Concat(own, l.targets[program])
	}
	return l.targets[program]
}

// baseTarget returns the target that others refer to by a program's name: its last, which is the most general.
func (l *library) baseTarget(program string) *entry.Target {
	if program == "" {
		return nil
	}
	all := l.targetsOf(program)
	if len(all) == 0 {
		return nil
	}
	return &all[len(all)-1]
}

// targetFor returns a command with the first of its program's targets that matches it.
func (l *library) targetFor(program string, arguments []string) target.Command {
	const maxInherited = 4
	var syntax argv.Syntax
	if e, _, _ := l.entryFor(program); e != nil {
		syntax = e.Syntax()
	}
	for _, spec := range l.targetsOf(program) {
		base := l.baseTarget(spec.Like)
		for i := 0; base != nil && i < maxInherited; i++ {
			spec.Inherit(base)
			base = l.baseTarget(base.Like)
		}
		if m, args, ok := spec.Match(syntax, arguments); ok {
			return target.Command{Spec: &spec, Otherwise: l.baseTarget(spec.Otherwise), Match: m, Args: args}
		}
	}
	return target.Command{}
}
