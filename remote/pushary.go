package remote

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire/policy"
	"agentgate/policycache"
)

// Pushary is an account on a server that speaks Pushary's 0.1 protocol.
// Set its fields before its first use; after that it is safe for concurrent use.
type Pushary struct {
	// Cache keeps the policy and the kill state between processes.
	Cache *policycache.Cache
	// ApproveOnTimeout lets a rule's policy.Approve action stand when a delivered question gets no answer.
	ApproveOnTimeout bool

	server server
	mu     sync.Mutex
	recent *status
}

// NewPushary returns the account with that key, cached in the user's state folder. It contacts nobody.
func NewPushary(address, key string) (*Pushary, error) {
	s, err := newServer(address, key)
	if err != nil {
		return nil, err
	}
	return &Pushary{server: s, Cache: policycache.Open(policycache.ID(s.base, key))}, nil
}

// Ask settles a question by the account's policy: by a standing rule, by a
// person's answer, or not at all.
func (p *Pushary) Ask(ctx context.Context, q gate.Question) (gate.Answer, error) {
	statuses := make(chan status, 1)
	go func() { statuses <- p.takeStatus(ctx, q.Session) }()
	rules, fresh, err := p.policy(ctx)
	live := <-statuses
	if live.killed {
		return gate.Answer{Verdict: gate.Deny, By: "kill switch", Why: "the kill switch is on"}, nil
	}
	if err != nil {
		return gate.Answer{}, err
	}
	rule := rules.For(toolName(q), q.Commands)
	rulesMayAllow := q.Waivable && fresh && live.err == nil
	if rule.StandingYes() && rulesMayAllow {
		return gate.Answer{Verdict: gate.Allow, By: "rule " + rule.Tool, Why: "the person's rule " + rule.Tool + " approves this call"}, nil
	}
	rule = rule.Under(cmp.Or(live.override, rules.ModeOverride))
	switch {
	case rule.Mode == policy.TerminalOnly:
		return gate.Answer{Why: "the approver's policy leaves this to the desk"}, nil
	case rule.Mode == policy.NotifyOnly:
		return gate.Answer{Why: "the phone was told, and the policy leaves the answer to the desk", SentTo: p.server.host}, p.notify(ctx, q)
	case rule.Outright():
		// A yes that cannot stand becomes a question, with time to answer it.
		rule.Mode = policy.PushFirst
	}
	answer, silent, err := p.question(ctx, q, rule.Window(), live.watchable)
	if silent && rule.Mode == policy.PushOnly {
		answer = p.afterSilence(ctx, q, rule, rulesMayAllow)
	}
	answer.SentTo = p.server.host
	return answer, err
}

// afterSilence applies the rule's timeout action to a delivered question.
func (p *Pushary) afterSilence(ctx context.Context, q gate.Question, r policy.Rule, rulesMayAllow bool) gate.Answer {
	switch {
	case r.TimeoutAction == policy.Deny:
		return gate.Answer{Verdict: gate.Deny, By: "timeout", Why: "nobody answered in time, and the person's policy then refuses"}
	case r.TimeoutAction == policy.Approve && p.ApproveOnTimeout && rulesMayAllow:
		// The kill state is as old as the wait by now.
		if live := p.fetchStatus(ctx, q.Session); live.err == nil && !live.killed {
			return gate.Answer{Verdict: gate.Allow, By: "timeout", Why: "nobody answered in time, and the person's policy then approves"}
		}
	}
	return gate.Answer{Why: unanswered}
}

// policy prefers a fresh copy, then the server's, then a stale copy.
func (p *Pushary) policy(ctx context.Context) (_ policy.Policy, fresh bool, _ error) {
	data, fresh, _ := p.Cache.Policy()
	saved, unusable := policy.Parse(data)
	if unusable == nil && fresh {
		return saved, true, nil
	}
	fetched, err := p.fetchPolicy(ctx)
	if err != nil && unusable == nil {
		return saved, false, nil
	}
	return fetched, err == nil, err
}

func (p *Pushary) fetchPolicy(ctx context.Context) (policy.Policy, error) {
	ctx, cancel := briefly(ctx, 10*time.Second)
	defer cancel()
	data, err := p.server.fetch(ctx, request{method: http.MethodGet, path: "/api/mcp/policy", retries: 1})
	if err != nil {
		return policy.Policy{}, err
	}
	fetched, err := policy.Parse(data)
	if err != nil {
		return policy.Policy{}, fmt.Errorf("%s: %w", p.server.host, err)
	}
	_ = p.Cache.SavePolicy(data) // without a cache the next call only fetches again
	return fetched, nil
}

// An Account is what a server says of a key.
type Account struct {
	Killed    bool  // every run on this machine is stopped
	Watchable bool  // see [Pushary.Watch]
	Paired    *bool // whether a phone can be asked; nil if the server does not say
}

// Probe checks that the server takes the key, and brings the cache up to date. It asks nobody.
func (p *Pushary) Probe(ctx context.Context) (Account, error) {
	if _, err := p.fetchPolicy(ctx); err != nil {
		return Account{}, err
	}
	live := p.fetchStatus(ctx, policycache.Everything)
	return Account{Killed: live.killed, Watchable: live.watchable, Paired: live.paired}, live.err
}
