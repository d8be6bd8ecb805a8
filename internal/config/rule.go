package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentgate/gate"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/sys/pathname"
)

const effects = "run list read write edit move delete permit git change contact reveal unseen"

// check finds the mistakes that would make a rule fit nothing, or everything, in silence.
func (r Rule) check() error {
	switch {
	case r.Verdict == "":
		return errors.New(`has no verdict; add verdict = "allow", "ask" or "deny"`)
	case r.Approver != "" && r.Verdict != "ask":
		return errors.New(`has an approver, which goes only with verdict = "ask"`)
	case r.fitsEverything():
		return errors.New("fits everything; add a tool, command, rule, effect, path, branch or target")
	case strings.HasPrefix(r.Path, "$"):
		return fmt.Errorf("has the path %q, but variables are not expanded; start it with / or ~/", r.Path)
	case r.Project != "" && !isWholePath(r.Project):
		return fmt.Errorf("has the project %q, which is not a whole path; start it with / or ~/", r.Project)
	case strings.HasPrefix(r.Command, "Bash(") || strings.HasPrefix(r.Tool, "Bash("):
		return errors.New(`is spelt as in a host's settings; write it as command = "git push"`)
	case joinsCommands(r.Command):
		return fmt.Errorf("has the command %q, but a rule fits one program; write a rule for each", r.Command)
	}
	for word := range strings.SplitSeq(strings.ToLower(tidy(r.Effect)), "|") {
		if r.Effect != "" && !slices.ContainsFunc(strings.Fields(effects), func(kind string) bool { return entry.Like(word, kind) }) {
			return fmt.Errorf("has the effect %q, which is not one of: %s", word, effects)
		}
	}
	return nil
}

// joinsCommands spots a shell's operator between the words of a pattern, outside quotes.
func joinsCommands(pattern string) bool {
	return slices.ContainsFunc(entry.Words(pattern), func(word string) bool {
		return slices.Contains([]string{"&&", "||", "|", ";", ">", ">>"}, word)
	})
}

func (r Rule) fitsEverything() bool {
	return r == Rule{Verdict: r.Verdict, Reason: r.Reason, Approver: r.Approver, Project: r.Project}
}

const ruleFields = 11

func (r *Rule) fields() [ruleFields]*string {
	return [...]*string{&r.Verdict, &r.Reason, &r.Approver, &r.Tool, &r.Command, &r.Rule, &r.Effect, &r.Path, &r.Branch, &r.Target, &r.Project}
}

// rulesIn returns the rules for the project that has these trees.
func (p Policy) rulesIn(trees []string) []gate.Rule {
	holds := map[string]bool{"": true}
	rules := make([]gate.Rule, 0, len(p.Rules)+strings.Count(p.packed, "\x00")/ruleFields)
	for rule := range p.allRules {
		applies, known := holds[rule.Project]
		if !known {
			dir := projectDir(rule.Project)
			applies = slices.ContainsFunc(trees, func(tree string) bool { return pathname.Within(dir, tree) })
			holds[rule.Project] = applies
		}
		if applies {
			rules = append(rules, rule.forGate())
		}
	}
	return rules
}

func (r Rule) forGate() gate.Rule {
	rule := gate.Rule{
		Reason: r.Reason, Tool: tidy(r.Tool), Command: r.Command, Name: tidy(r.Rule), Effect: tidy(r.Effect), Target: tidy(r.Target),
		Path: filepath.ToSlash(tidy(r.Path)), Branch: strings.ReplaceAll(tidy(r.Branch), "refs/heads/", ""),
	}
	switch r.Verdict {
	case "ask":
		rule.NeedsOther = r.Approver != ""
	case "allow":
		rule.Verdict = gate.Allow
	case "deny":
		rule.Verdict = gate.Deny
	}
	return rule
}

// tidy reads "a | b" as "a|b".
func tidy(condition string) string {
	if condition == "" || !strings.Contains(condition, "|") {
		return condition
	}
	alternatives := strings.Split(condition, "|")
	for i := range alternatives {
		alternatives[i] = strings.TrimSpace(alternatives[i])
	}
	return strings.Join(alternatives, "|")
}

// writtenRules is the rules of a file with every key that they were given, known or not.
type writtenRules struct {
	Rules    []map[string]any
	Projects map[string]writtenRules
}

func readRules(data []byte) (written writtenRules) {
	_ = toml.Unmarshal(data, &written) // the file is known to be broken
	return written
}

// withoutMisread drops each rule of a broken file that has lost a condition,
// and so would deny more than the person meant.
func (p Policy) withoutMisread(written writtenRules) Policy {
	var whole []Rule
	for i, r := range p.Rules {
		fields := r.fields()
		read := slices.DeleteFunc(fields[:], func(value *string) bool { return *value == "" })
		if !r.fitsEverything() && (i >= len(written.Rules) || len(written.Rules[i]) <= len(read)) {
			whole = append(whole, r)
		}
	}
	p.Rules = whole
	return p
}
