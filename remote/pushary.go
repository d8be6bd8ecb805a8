package remote

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"agentgate/gate"
	"agentgate/internal/sys/wire"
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
	// Sending, if set, is told the server's host just before a call is sent there.
	Sending func(host string)
	// Heard, if set, is called by Watch after each try at the server, whatever came of it.
	Heard func()
	// Team, if set, is kept in step with the server's team policy by Watch and Probe.
	Team TeamKeeper

	server server
	mu     sync.Mutex
	recent *status // what Killed fetched, for the Ask that follows
	unused *status // what Standing fetched, for the Killed that follows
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
	go func() { statuses <- p.takeStatus(ctx, q.Session, &p.recent) }()
	known, err := p.policy(ctx)
	live := <-statuses
	if live.killed {
		return stoppedAnswer(""), nil
	}
	if err != nil {
		return gate.Answer{}, err
	}
	if known.isOutdated(live, q) {
		known = p.refresh(ctx, known)
	}
	rule := known.For(toolName(q), q.Commands)
	mayApprove := q.Waivable && known.isCurrent(live) && live.err == nil
	plan := rule.Plan(cmp.Or(live.override, known.ModeOverride), mayApprove)
	if q.NeedsOther && plan.Wait == 0 { // the desk cannot answer this one
		plan = policy.Plan{Mode: policy.PushOnly, Wait: policy.UsualWait, Then: policy.Escalate}
	}
	switch {
	case plan.Approves:
		return p.approveByRule(ctx, q, rule, live), nil
	case plan.Mode == policy.TerminalOnly:
		return gate.Answer{Why: "the approver's policy leaves this to the desk"}, nil
	case plan.Mode == policy.NotifyOnly:
		return gate.Answer{Why: "the phone was told, and the policy leaves the answer to the desk", SentTo: p.send(), Ending: string(wire.Told)}, p.notify(ctx, q)
	}
	sentTo, asked := p.send(), &question{Pushary: p, live: live}
	answer, silent, err := asked.put(ctx, q, plan)
	if silent {
		answer = asked.afterSilence(ctx, plan.Then, rule.Tool)
	}
	answer.SentTo = sentTo
	return answer, err
}

// send announces that a call is about to leave the machine, and returns where it goes.
func (p *Pushary) send() (host string) {
	if p.Sending != nil {
		p.Sending(p.server.host)
	}
	return p.server.host
}

// approveByRule asks nobody. It tells gate-server, so that the history shows the call and the rule.
func (p *Pushary) approveByRule(ctx context.Context, q gate.Question, rule policy.Rule, live status) gate.Answer {
	ending := wire.Ending{Status: wire.ApprovedByRule, Cause: wire.ByRule, By: rule.Tool}
	answer := gate.Answer{
		Verdict: gate.Allow, By: "rule " + rule.Tool, Why: "the person's rule " + rule.Tool + " approves this call",
		Ending: string(ending.Status), Unattended: true,
	}
	if live.tellsEndings() {
		ctx, cancel := briefly(ctx, statusTimeout)
		defer cancel()
		answer.SentTo = p.send()
		_ = p.server.callTool(ctx, "ask_user", askArguments(q, 0, live, ending), new(any), 1) // the rule stands without it
	}
	return answer
}

// A knownPolicy is the account's policy, and how it came here.
type knownPolicy struct {
	policy.Policy
	fetched bool // for this call
}

// isCurrent reports whether the policy is the one in force now. No other may approve.
func (k knownPolicy) isCurrent(live status) bool {
	if live.policyVersion != "" && k.Version != "" {
		return k.Version == live.policyVersion
	}
	return k.fetched
}

// isOutdated reports whether a cached policy must be fetched again for this call.
// Pushary does not say when a policy changes, so there it is fetched before any rule approves.
func (k knownPolicy) isOutdated(live status, q gate.Question) bool {
	mayApprove := k.For(toolName(q), q.Commands).TimeoutAction == policy.Approve
	return !k.isCurrent(live) && (live.policyVersion != "" || mayApprove)
}

// policy prefers a recent copy, then the server's, then an old copy.
func (p *Pushary) policy(ctx context.Context) (knownPolicy, error) {
	data, recent, _ := p.Cache.Policy()
	saved, unusable := policy.Parse(data)
	if unusable != nil {
		fetched, err := p.fetchPolicy(ctx)
		return knownPolicy{fetched, true}, err
	}
	if recent {
		return knownPolicy{Policy: saved}, nil
	}
	return p.refresh(ctx, knownPolicy{Policy: saved}), nil
}

// refresh fetches the policy. If that fails, the old one can still ask or deny.
func (p *Pushary) refresh(ctx context.Context, old knownPolicy) knownPolicy {
	fetched, err := p.fetchPolicy(ctx)
	if err != nil {
		return old
	}
	return knownPolicy{fetched, true}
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
	Silent    bool  // the server says that no device gets notifications
	Local     bool  // the server says that it has no address from which a phone could take notifications
	DeskOnly  bool  // the policy sends the phone no question about a command that no rule names
}

// Probe checks that the server takes the key, and brings the cache up to date. It asks nobody.
func (p *Pushary) Probe(ctx context.Context) (Account, error) {
	rules, err := p.fetchPolicy(ctx)
	if err != nil && !refusal(err).Revoked { // which the status says too, and acts on
		return Account{}, err
	}
	live := p.fetchStatus(ctx, policycache.Everything)
	live.err = cmp.Or(live.err, p.followTeam(ctx, live.teamTag))
	deskOnly := rules.For("Bash", nil).Plan(cmp.Or(live.override, rules.ModeOverride), false).Mode == policy.TerminalOnly
	return Account{
		Killed: live.killed, Watchable: live.watchable, Paired: live.paired, Silent: live.silent, Local: live.local, DeskOnly: deskOnly,
	}, live.err
}
