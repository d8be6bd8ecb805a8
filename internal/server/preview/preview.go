// Package preview says what a policy will do before it is saved. It reads
// commands and matches rules with the hook's own code, and runs nothing.
package preview

import (
	"fmt"
	"slices"

	"agentgate/internal/sys/wire/policy"
	"agentgate/redact"
)

// Shell is the tool's name for a command line, on every host.
const Shell = "Bash"

// Defaults stands for a rule's index where no rule applies.
const Defaults = -1

// A Report describes a whole policy.
type Report struct {
	Warnings []Warning `json:"warnings"`
	Defaults Outcome   `json:"defaults"`
	Rules    []Outcome `json:"rules"`
}

// An Outcome is what happens to a call that Gate would ask about.
type Outcome struct {
	Approves bool   `json:"approves"` // with no question
	Text     string `json:"text"`
}

// A Warning is about a rule that will not do what it seems to.
type Warning struct {
	Rule int    `json:"rule"`
	Text string `json:"text"`
}

// Describe says what each rule does, and warns of those that will surprise.
func Describe(p policy.Policy) Report {
	report := Report{Warnings: []Warning{}, Rules: []Outcome{}}
	add := func(index int, r policy.Rule) Outcome {
		r = p.Resolve(r)
		for _, text := range []string{patternWarning(r), actionWarning(r)} {
			if text != "" {
				report.Warnings = append(report.Warnings, Warning{index, redact.Visible(text)})
			}
		}
		return outcome(p, r, coversCommands(r))
	}
	report.Defaults = add(Defaults, policy.Rule{})
	for i, r := range p.Rules {
		report.Rules = append(report.Rules, add(i, r))
	}
	return report
}

// coversCommands reports whether the rule can apply to a command line, the only call that a rule can approve.
func coversCommands(r policy.Rule) bool {
	tool, _ := r.Parts()
	return tool == Shell || tool == "*" || tool == ""
}

// A Trial is one call, tried against a policy.
type Trial struct {
	Commands []Match `json:"commands"`
	Rule     int     `json:"rule"` // the strictest of the commands' rules
	Outcome  Outcome `json:"outcome"`
}

// A Match is one command of a line, as rules see it, and its rule.
type Match struct {
	Command string `json:"command"`
	Rule    int    `json:"rule"`
}

// Try says what would happen to a call if Gate found each of its commands risky.
func Try(p policy.Policy, tool, line string) Trial {
	index := func(r policy.Rule) int {
		return slices.IndexFunc(p.Rules, func(other policy.Rule) bool { return r.Tool != "" && other.Tool == r.Tool })
	}
	var found []string
	if tool == Shell {
		found = commands(line)
	}
	trial := Trial{Commands: []Match{}}
	for _, command := range found {
		trial.Commands = append(trial.Commands, Match{command, index(p.Match(tool, command))})
	}
	rule := p.For(tool, found)
	trial.Rule, trial.Outcome = index(rule), outcome(p, rule, len(found) > 0)
	return trial
}

func outcome(p policy.Policy, r policy.Rule, mayApprove bool) Outcome {
	plan := r.Plan(p.ModeOverride, mayApprove)
	text := describePlan(plan)
	if plan != r.Plan("", mayApprove) {
		text = "While the override is set: " + text
	}
	return Outcome{plan.Approves, text}
}

func describePlan(plan policy.Plan) string {
	usual := policy.UsualWait.Seconds()
	switch {
	case plan.Approves:
		return "The call is approved without asking, and listed in History."
	case plan.Mode == policy.TerminalOnly:
		return "The desk is asked. Nothing is sent to your phone."
	case plan.Mode == policy.NotifyOnly:
		return "Your phone is told, and the desk is asked."
	case plan.Then == policy.Wait:
		return fmt.Sprintf("Your phone is asked for as long as the hook can wait, usually %.0f s. If nobody answers, the desk is asked.", usual)
	}
	asked := fmt.Sprintf("asked for %.0f s. If nobody answers, %s.", plan.Wait.Seconds(), afterSilence(plan.Then))
	if plan.Wait >= policy.UsualWait {
		return fmt.Sprintf("Your phone is asked for about %.0f s, which is all that a hook usually has. If nobody answers, the desk is asked. "+
			"Only where Gate was installed with a longer --wait is your phone %s", usual, asked)
	}
	return "Your phone is " + asked
}

func afterSilence(action string) string {
	switch action {
	case policy.Deny:
		return "the call is denied"
	case policy.Approve:
		return "the call is approved on machines that set approve_on_timeout, and on others the desk is asked"
	}
	return "the desk is asked"
}
