// Package policy reads an approver's policy in Pushary's form: the standing rules
// that say how a person is reached about a call. The hook acts on it, and the
// server uses the same code to say what a rule will do.
package policy

import (
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
)

// A Rule says how the person is reached about some calls.
type Rule struct {
	Tool             string   `json:"tool"` // "*", "Bash" or "Bash(pattern)"; empty for the defaults
	Mode             string   `json:"mode"`
	TimeoutSeconds   *float64 `json:"timeoutSeconds"`
	TimeoutAction    string   `json:"timeoutAction"`
	PushFirstSeconds *float64 `json:"pushFirstSeconds"`
	RepoKey          string   `json:"repoKey"`
}

// The modes. Any other acts as PushFirst.
const (
	PushOnly     = "push_only"
	PushFirst    = "push_first"
	NotifyOnly   = "notify_only"
	TerminalOnly = "terminal_only"
)

// The actions after silence. Any other acts as Escalate.
const (
	Approve  = "approve"
	Deny     = "deny"
	Wait     = "wait"
	Escalate = "escalate"
)

// A Policy is a list of rules and their defaults.
type Policy struct {
	Rules            []Rule   `json:"policies"`
	Mode             string   `json:"defaultMode"`
	TimeoutSeconds   *float64 `json:"defaultTimeoutSeconds"`
	TimeoutAction    string   `json:"defaultTimeoutAction"`
	PushFirstSeconds *float64 `json:"defaultPushFirstSeconds"`
	ModeOverride     string   `json:"modeOverride"`
	Version          string   `json:"version"` // gate-server's, which changes with every edit
}

// Parse reads a policy.
func Parse(data []byte) (Policy, error) {
	var p Policy
	if json.Unmarshal(data, &p) != nil || p.Rules == nil || p.TimeoutSeconds == nil || p.TimeoutAction == "" {
		return Policy{}, errors.New("its policy is not valid")
	}
	return p, nil
}

// For matches each risky command of a call by itself and returns the strictest
// of their rules, so that an approved command carries no other with it.
func (p Policy) For(tool string, commands []string) Rule {
	if len(commands) == 0 {
		return p.Match(tool, "")
	}
	var rules []Rule
	for _, command := range commands {
		rules = append(rules, p.Match(tool, command))
	}
	return slices.MaxFunc(rules, func(a, b Rule) int { return cmp.Compare(a.strictness(), b.strictness()) })
}

// Match returns the rule for one command, as Resolve gives it. It follows
// Pushary's order: exact, longest pattern, bare tool, "*", defaults.
func (p Policy) Match(tool, command string) Rule {
	best, bestRank := p.Resolve(Rule{}), 0
	for _, r := range p.Rules {
		r = p.Resolve(r)
		if rank := r.rank(tool, command); rank > bestRank {
			best, bestRank = r, rank
		}
	}
	return best
}

// Resolve fills in what a rule leaves to the defaults. The methods of Rule need that done.
func (p Policy) Resolve(r Rule) Rule {
	r.Mode = cmp.Or(r.Mode, p.Mode, PushFirst)
	r.TimeoutAction = cmp.Or(r.TimeoutAction, p.TimeoutAction)
	r.TimeoutSeconds = cmp.Or(r.TimeoutSeconds, p.TimeoutSeconds)
	r.PushFirstSeconds = cmp.Or(r.PushFirstSeconds, p.PushFirstSeconds, new(20.0))
	return r
}

// Under returns the rule as it acts while an override, if any, replaces every rule's mode.
// An override brings no approval to life that the rule's own mode leaves unused.
func (r Rule) Under(override string) Rule {
	if override == "" {
		return r
	}
	if r.TimeoutAction == Approve && !r.approves() {
		r.TimeoutAction = Escalate
	}
	r.Mode = override
	return r
}

// rank is 0 if the rule does not apply, and higher the closer it fits. A rule
// that approves is read narrowly, and any other as widely as Pushary reads it.
func (r Rule) rank(tool, command string) int {
	name, pattern := r.Parts()
	switch {
	case r.RepoKey != "": // Gate does not say which repository it is in
		return 0
	case r.Tool == "*":
		return 1
	case r.Tool == tool:
		return 2
	case name != tool, command == "", !matches(pattern, command), r.approves() && overreaches(pattern, command):
		return 0
	case pattern == command:
		return math.MaxInt
	}
	return 3 + len(pattern)
}

// Parts splits "Bash(git push:*)" into its tool and its pattern.
func (r Rule) Parts() (tool, pattern string) {
	tool, rest, _ := strings.Cut(r.Tool, "(")
	if pattern, ok := strings.CutSuffix(rest, ")"); ok {
		return tool, strings.TrimSpace(pattern)
	}
	return r.Tool, ""
}

// Outright reports whether the rule approves with no wait.
func (r Rule) Outright() bool { return r.TimeoutAction == Approve && *r.TimeoutSeconds <= 0 }

// StandingYes reports whether the rule approves outright and names a program.
func (r Rule) StandingYes() bool {
	_, pattern := r.Parts()
	program, _, _ := strings.Cut(strings.TrimSuffix(pattern, ":*"), " ")
	return r.Outright() && program != "" && !strings.Contains(program, "*")
}

// approves reports whether the rule can end in a yes with no person looking.
func (r Rule) approves() bool {
	afterSilence := r.TimeoutAction == Approve && r.Mode == PushOnly
	return r.Outright() || afterSilence
}

func (r Rule) strictness() int {
	switch {
	case r.StandingYes():
		return 0
	case r.Mode == TerminalOnly:
		return 5
	case r.Mode == NotifyOnly:
		return 4
	case r.Mode == PushOnly && r.TimeoutAction == Deny:
		return 3
	case r.approves() && !r.Outright():
		return 1
	}
	return 2
}

// Window returns how long the rule waits for an answer.
func (r Rule) Window() time.Duration {
	const day = 24 * 3600
	seconds := *r.PushFirstSeconds
	if r.Mode == PushOnly {
		seconds = *r.TimeoutSeconds
		if r.TimeoutAction == Wait {
			seconds = day
		}
	}
	return time.Duration(min(max(seconds, 1), day) * float64(time.Second))
}
