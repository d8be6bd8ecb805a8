package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agentgate/internal/sys/wire/policy"
)

// ErrStale is returned for a policy that was edited from an older revision.
var ErrStale = errors.New("the policy was changed elsewhere; reload it and edit again")

const (
	// MaxRules is how many rules a policy may have.
	MaxRules = 200

	maxPattern = 500
	maxSeconds = 600
)

// A Policy says how machines ask, in the form that Pushary's clients read.
type Policy struct {
	Rules            []Rule `json:"policies"`
	Mode             string `json:"defaultMode"`
	TimeoutSeconds   int    `json:"defaultTimeoutSeconds"`
	TimeoutAction    string `json:"defaultTimeoutAction"`
	PushFirstSeconds int    `json:"defaultPushFirstSeconds"`
	Override         string `json:"modeOverride,omitempty"` // replaces every mode
	Revision         int    `json:"revision"`
}

// A Rule replaces the defaults for the calls that match Tool, such as Bash(git push:*).
type Rule struct {
	Tool             string `json:"tool"`
	Mode             string `json:"mode"`
	TimeoutSeconds   int    `json:"timeoutSeconds"`
	TimeoutAction    string `json:"timeoutAction"`
	PushFirstSeconds int    `json:"pushFirstSeconds"`
}

// Policy returns the policy. Until one is saved, a question stays open for as long
// as its hook was installed to wait, and silence leaves the call to the desk.
func (s *Store) Policy(ctx context.Context) (Policy, error) { return s.policy(ctx, s.reader) }

func (s *Store) policy(ctx context.Context, db querier) (Policy, error) {
	var p Policy
	err := s.setting(ctx, db, "policy", &p)
	if errors.Is(err, ErrNotFound) {
		return Policy{Rules: []Rule{}, Mode: "push_only", TimeoutSeconds: 45, TimeoutAction: "wait", PushFirstSeconds: 20}, nil
	}
	return p, err
}

// SetPolicy replaces the revision that p names, and returns the new one.
func (s *Store) SetPolicy(ctx context.Context, p Policy) (Policy, error) {
	if err := p.Check(); err != nil {
		return p, err
	}
	if p.Rules == nil {
		p.Rules = []Rule{} // clients require a list
	}
	edited := p.Revision
	p.Revision++
	err := s.write(ctx, func(c *change) error {
		old, err := s.policy(c.ctx, c.tx)
		if err != nil {
			return err
		}
		if old.Revision != edited {
			return ErrStale
		}
		if err := s.setSetting(c, "policy", p); err != nil {
			return err
		}
		text, _ := json.Marshal(p) // plain data
		if err := c.recordAct(Record{Kind: "policy", Target: "phone policy", Outcome: "changed", Revision: int64(p.Revision), Policy: string(text)}); err != nil {
			return err
		}
		return c.log(EventPolicy, "")
	})
	return p, err
}

// Check says why SetPolicy would refuse the policy, if it would.
func (p Policy) Check() error {
	if err := (Rule{"*", p.Mode, p.TimeoutSeconds, p.TimeoutAction, p.PushFirstSeconds}).check(); err != nil {
		return invalid("defaults: %v", err)
	}
	if p.Override != "" {
		if err := oneOf("modeOverride", p.Override, modes); err != nil {
			return err
		}
	}
	if len(p.Rules) > MaxRules {
		return invalid("a policy has at most %d rules", MaxRules)
	}
	for i, rule := range p.Rules {
		if err := rule.check(); err != nil {
			return invalid("rule %d: %v", i+1, err)
		}
		if first := slices.IndexFunc(p.Rules, func(r Rule) bool { return r.Tool == rule.Tool }); first < i {
			return invalid("rule %d has the pattern of rule %d, so it would never apply", i+1, first+1)
		}
	}
	return nil
}

const (
	modes   = "push_only, push_first, notify_only, terminal_only"
	actions = "escalate, deny, wait, approve"
)

func (r Rule) check() error {
	tool, argument, hasArgument := strings.Cut(r.Tool, "(")
	wholeArgument := len(argument) >= 2 && strings.HasSuffix(argument, ")")
	switch {
	case !plain(r.Tool, maxPattern) || strings.Count(argument, "*") > 8:
		return fmt.Errorf("a pattern has at most %d printable characters and 8 stars", maxPattern)
	case tool == "" || strings.ContainsAny(tool, " )") || hasArgument != wholeArgument:
		return errors.New("write the pattern as a tool, such as Bash, or a tool and its command, such as Bash(git push:*)")
	case min(r.TimeoutSeconds, r.PushFirstSeconds) < 0 || max(r.TimeoutSeconds, r.PushFirstSeconds) > maxSeconds:
		return fmt.Errorf("a wait must be 0 to %d seconds", maxSeconds)
	}
	return errors.Join(oneOf("the mode", r.Mode, modes), oneOf("the timeout action", r.TimeoutAction, actions))
}

func oneOf(name, value, choices string) error {
	if !slices.Contains(strings.Split(choices, ", "), value) {
		return invalid("%s must be one of %s", name, choices)
	}
	return nil
}

// AsHooksRead returns the policy in the form that hooks act on.
func (p Policy) AsHooksRead() policy.Policy {
	seconds := func(n int) *float64 { return new(float64(n)) }
	read := policy.Policy{
		Mode: p.Mode, TimeoutSeconds: seconds(p.TimeoutSeconds), TimeoutAction: p.TimeoutAction,
		PushFirstSeconds: seconds(p.PushFirstSeconds), ModeOverride: p.Override,
	}
	for _, r := range p.Rules {
		read.Rules = append(read.Rules, policy.Rule{
			Tool: r.Tool, Mode: r.Mode, TimeoutSeconds: seconds(r.TimeoutSeconds), TimeoutAction: r.TimeoutAction, PushFirstSeconds: seconds(r.PushFirstSeconds),
		})
	}
	return read
}
