// Package connect joins Gate to the person's approver and kill switch: it
// finds the key, keeps it, and remembers what has been stopped.
package connect

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/policycache"
	"agentgate/remote"
)

// A Link is this machine's approver and kill switch. It reads and reaches nothing until a call needs it.
type Link struct {
	cfg     config.Config
	sending func(host string)
	account func() (Account, error)

	mu      sync.Mutex
	servers map[string]dialled // by account
}

type dialled struct {
	server *remote.Pushary
	err    error
}

// Open returns the link. It calls sending, if that is not nil, just before a question leaves the machine.
func Open(cfg config.Config, sending func(host string)) *Link {
	return &Link{cfg: cfg, sending: sending, account: sync.OnceValues(func() (Account, error) { return Find(cfg) })}
}

// Connected reports whether there is a phone to ask. An account that cannot be read counts, so that Ask names the cause.
func (l *Link) Connected() bool {
	if l.cfg.Offline {
		return false
	}
	_, err := l.account()
	return !errors.Is(err, gate.ErrNoApprover)
}

// Ask puts a question to the account in force.
func (l *Link) Ask(ctx context.Context, q gate.Question) (gate.Answer, error) {
	if !l.Connected() {
		return gate.Answer{}, gate.ErrNoApprover
	}
	account, err := l.account()
	if err != nil {
		return gate.Answer{}, err
	}
	if q.NeedsOther && !l.knowsOwner(account) {
		return gate.Answer{}, errors.New("only the team's own server can tell the machine's owner from another person; the person can connect to it with gate login")
	}
	if account.Ntfy {
		topics, err := account.topics(ctx)
		if err != nil {
			return gate.Answer{}, err
		}
		topics.Sending = l.sending
		return topics.Ask(ctx, q)
	}
	server, err := l.server(ctx, account)
	if err != nil {
		return gate.Answer{}, err
	}
	return server.Ask(ctx, q)
}

// server fetches the key, which may mean the keychain, so ordinary calls stay clear of it.
func (l *Link) server(ctx context.Context, account Account) (*remote.Pushary, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	d, known := l.servers[account.id]
	if !known {
		if d.server, d.err = account.server(ctx, l.cfg); d.err == nil {
			d.server.Sending = l.sending
		}
		if l.servers == nil {
			l.servers = map[string]dialled{}
		}
		l.servers[account.id] = d
	}
	return d.server, d.err
}

// Killed looks at every switch that can stop the run. Where no server has ever
// been used, that costs an ordinary call three failed look-ups.
func (l *Link) Killed(ctx context.Context, session string, fresh bool) (bool, error) {
	if LocalSwitch().Killed(session) {
		return true, nil
	}
	asksServer := fresh && !l.cfg.Offline
	if !asksServer && !hasOwnKey(l.cfg) && !exists(policycache.Root()) {
		return false, nil
	}
	// A repository can set GATE_KEY for its hooks, so that variable does not get a run past the saved login's kill.
	if login, hidden := hiddenLogin(); hidden {
		if killed, err := l.killedBy(ctx, login, session, false); killed {
			return true, err
		}
	}
	switch account, err := l.account(); {
	case errors.Is(err, gate.ErrNoApprover):
		return false, nil
	case err != nil: // which must not lift a kill
		return slices.ContainsFunc(caches(), func(c *policycache.Cache) bool { return c.Killed(session) }), err
	default:
		return l.killedBy(ctx, account, session, fresh)
	}
}

func (l *Link) killedBy(ctx context.Context, account Account, session string, fresh bool) (bool, error) {
	cache := account.Cache()
	switch {
	case account.Ntfy:
		return false, nil
	case l.cfg.Offline: // only the server lifts its kill, and it cannot be asked
		return cache.Killed(session), nil
	case fresh:
		defer keepWatching(account) // afterwards, since the server is about to say whether it can be watched
	case keepWatching(account):
		awaitWatcher(ctx, cache)
	}
	remembered := cache.Killed(session)
	if !fresh && !remembered {
		return false, nil
	}
	server, err := l.server(ctx, account)
	if err != nil {
		return remembered, err
	}
	return server.Killed(ctx, session, fresh)
}

// caches returns what is remembered of every account that this machine has used.
func caches() (all []*policycache.Cache) {
	entries, _ := os.ReadDir(policycache.Root())
	for _, entry := range entries {
		all = append(all, policycache.Open(entry.Name()))
	}
	return all
}

// ServerKillIsOn reports whether any server's kill is remembered. Logging in or out would forget it.
func ServerKillIsOn() bool { return slices.ContainsFunc(caches(), (*policycache.Cache).AnyKilled) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
