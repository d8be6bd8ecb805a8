package remote

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"agentgate/gate"
)

// A rule says how the person is reached about some calls.
type rule struct {
	Tool             string   `json:"tool"` // "*", "Bash" or "Bash(pattern)"
	Mode             string   `json:"mode"`
	TimeoutSeconds   *float64 `json:"timeoutSeconds"`
	TimeoutAction    string   `json:"timeoutAction"`
	PushFirstSeconds *float64 `json:"pushFirstSeconds"`
	RepoKey          string   `json:"repoKey"`
}

// The modes. Any other acts as push_first.
const (
	pushOnly     = "push_only"
	pushFirst    = "push_first"
	notifyOnly   = "notify_only"
	terminalOnly = "terminal_only"
)

type policy struct {
	Rules            []rule   `json:"policies"`
	Mode             string   `json:"defaultMode"`
	TimeoutSeconds   *float64 `json:"defaultTimeoutSeconds"`
	TimeoutAction    string   `json:"defaultTimeoutAction"`
	PushFirstSeconds *float64 `json:"defaultPushFirstSeconds"`
	ModeOverride     string   `json:"modeOverride"`
}

func parsePolicy(data []byte) (policy, error) {
	var p policy
	if json.Unmarshal(data, &p) != nil || p.Rules == nil || p.TimeoutSeconds == nil || p.TimeoutAction == "" {
		return policy{}, errors.New("its policy is not valid")
	}
	return p, nil
}

// ruleFor matches each risky command by itself and returns the strictest of
// their rules, so that an approved command carries no other with it.
func (p policy) ruleFor(q gate.Question) rule {
	rules := []rule{}
	for _, command := range q.Commands {
		rules = append(rules, p.match(toolName(q), command))
	}
	if len(rules) == 0 {
		return p.match(toolName(q), "")
	}
	return slices.MaxFunc(rules, func(a, b rule) int { return cmp.Compare(a.strictness(), b.strictness()) })
}

// match follows Pushary's order: exact, longest pattern, bare tool, "*", defaults.
func (p policy) match(tool, command string) rule {
	var best rule
	bestRank := 0
	for _, r := range p.Rules {
		if _, pattern := r.parts(); cmp.Or(r.TimeoutAction, p.TimeoutAction) == "approve" && spills(pattern, command) {
			continue
		}
		if rank := r.rank(tool, command); rank > bestRank {
			best, bestRank = r, rank
		}
	}
	best.Mode = cmp.Or(best.Mode, p.Mode, pushFirst)
	best.TimeoutAction = cmp.Or(best.TimeoutAction, p.TimeoutAction)
	best.TimeoutSeconds = cmp.Or(best.TimeoutSeconds, p.TimeoutSeconds)
	best.PushFirstSeconds = cmp.Or(best.PushFirstSeconds, p.PushFirstSeconds, new(20.0))
	return best
}

// rank is 0 if the rule does not apply, and higher the closer it fits.
func (r rule) rank(tool, command string) int {
	name, pattern := r.parts()
	switch {
	case r.RepoKey != "": // Gate does not say which repository it is in
		return 0
	case r.Tool == "*":
		return 1
	case r.Tool == tool:
		return 2
	case name != tool || command == "" || !matches(pattern, command):
		return 0
	case pattern == command:
		return 3 + maxReply
	}
	return 3 + len(pattern)
}

func (r rule) parts() (tool, pattern string) {
	tool, rest, _ := strings.Cut(r.Tool, "(")
	if pattern, ok := strings.CutSuffix(rest, ")"); ok {
		return tool, strings.TrimSpace(pattern)
	}
	return r.Tool, ""
}

// outright reports whether the rule approves with no wait.
func (r rule) outright() bool { return r.TimeoutAction == "approve" && *r.TimeoutSeconds <= 0 }

// standingYes reports whether the rule approves outright and names a program.
func (r rule) standingYes() bool {
	_, pattern := r.parts()
	program, _, _ := strings.Cut(strings.TrimSuffix(pattern, ":*"), " ")
	return r.outright() && program != "" && !strings.Contains(program, "*")
}

func (r rule) strictness() int {
	switch {
	case r.standingYes():
		return 0
	case r.Mode == terminalOnly:
		return 5
	case r.Mode == notifyOnly:
		return 4
	case r.Mode == pushOnly && r.TimeoutAction == "deny":
		return 3
	case r.Mode == pushOnly && r.TimeoutAction == "approve" && !r.outright():
		return 1
	}
	return 2
}

// window returns how long the rule waits for an answer.
func (r rule) window() time.Duration {
	seconds := *r.PushFirstSeconds
	if r.Mode == pushOnly {
		seconds = *r.TimeoutSeconds
		if r.TimeoutAction == "wait" {
			seconds = 24 * 3600
		}
	}
	return time.Duration(min(max(seconds, 1), 24*3600) * float64(time.Second))
}

// matches reports whether a command is the pattern, starts with the words
// before a final ":*", or fits it as a glob.
func matches(pattern, command string) bool {
	if prefix, ok := strings.CutSuffix(pattern, ":*"); ok {
		rest, ok := strings.CutPrefix(command, prefix)
		// "rm -r build:*" does not cover "rm -r builds", nor "rm -r build/:*" a way out by "..".
		return ok && (rest == "" || prefix == "" || rest[0] == ' ' || !endsInWord(prefix)) && !climbs(prefix, command)
	}
	if !strings.Contains(pattern, "*") {
		return pattern == command
	}
	return strings.Count(pattern, "*") <= 8 && len(command) <= 4096 && glob(pattern, command) && !climbs(pattern, command)
}

func endsInWord(text string) bool { return !strings.ContainsAny(text[len(text)-1:], " /:=-_.@") }

// climbs reports whether the command steps out of a folder that the pattern names.
func climbs(pattern, command string) bool {
	steps := func(text string) int { return strings.Count(text+" ", "/../") + strings.Count(text+" ", "/.. ") }
	return strings.Contains(pattern, "/") && steps(command) > steps(pattern)
}

// spills reports whether a glob over a folder would take in further arguments, as "rm -r build/*" does "rm -r build/a src".
func spills(pattern, command string) bool {
	words := strings.Fields(pattern)
	overFolder := func(word string) bool { return strings.Contains(word, "/") && strings.Contains(word, "*") }
	return !strings.HasSuffix(pattern, ":*") && slices.ContainsFunc(words, overFolder) && len(strings.Fields(command)) > len(words)
}

// glob matches in time proportional to pattern times text. "*" stops at a slash and "**" does not.
func glob(pattern, text string) bool {
	fits := make([]bool, len(text)+1) // fits[i]: the pattern so far fits text[:i]
	fits[0] = true
	for p := range len(pattern) {
		if pattern[p] != '*' {
			for i := len(text); i > 0; i-- {
				fits[i] = fits[i-1] && text[i-1] == pattern[p]
			}
			fits[0] = false
			continue
		}
		deep := strings.HasPrefix(pattern[p:], "**")
		for i := range len(text) {
			fits[i+1] = fits[i+1] || fits[i] && (deep || text[i] != '/')
		}
	}
	return fits[len(text)]
}

// toolName gives the name that Pushary's rules use, which is Claude Code's.
func toolName(q gate.Question) string {
	switch q.Kind {
	case gate.RunCommand:
		return "Bash"
	case gate.ReadFile:
		return "Read"
	case gate.WriteFile:
		return "Write"
	case gate.EditFile:
		return "Edit"
	case gate.FetchURL:
		return "WebFetch"
	default:
		return q.Tool
	}
}
