// Package connect joins a Gate to the person's approver and kill switch: it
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

// Attach gives g its approver and kill switch. Nothing is read until they are used.
func Attach(g *gate.Gate, cfg config.Config) {
	l := &link{cfg: cfg, account: sync.OnceValues(func() (Account, error) { return Find(cfg) })}
	g.KillSwitch = l
	if !cfg.Offline {
		g.Approver = l
	}
}

// A link reaches the account's server only when a call needs it.
type link struct {
	cfg     config.Config
	account func() (Account, error)

	once     sync.Once
	approver gate.Approver
	err      error
}

// dial fetches the key, which may mean the keychain, so ordinary calls stay clear of it.
func (l *link) dial(ctx context.Context) (gate.Approver, error) {
	l.once.Do(func() {
		var account Account
		if account, l.err = l.account(); l.err == nil {
			l.approver, l.err = account.Dial(ctx, l.cfg)
		}
	})
	return l.approver, l.err
}

func (l *link) Ask(ctx context.Context, q gate.Question) (gate.Answer, error) {
	approver, err := l.dial(ctx)
	if err != nil {
		return gate.Answer{}, err
	}
	return approver.Ask(ctx, q)
}

// Absent reports that there is nobody to ask, which spares the hook preparing to wait.
func (l *link) Absent() bool {
	_, err := l.account()
	return errors.Is(err, gate.ErrNoApprover)
}

// Killed costs an ordinary call two failed look-ups where no server has ever been used.
func (l *link) Killed(ctx context.Context, session string, fresh bool) (bool, error) {
	if LocalSwitch().Killed(session) {
		return true, nil
	}
	if (l.cfg.Offline || !fresh) && !exists(policycache.Root()) {
		return false, nil
	}
	account, err := l.account()
	if errors.Is(err, gate.ErrNoApprover) || err == nil && account.Ntfy {
		return false, nil
	}
	if err != nil {
		return killedOnAnyServer(session), err
	}
	cache := account.Cache()
	if l.cfg.Offline { // only the server lifts its kill, and it cannot be asked
		return cache.Killed(session), nil
	}
	defer keepWatching(cache) // afterwards, since the server may be about to say that it can be watched
	remembered := cache.Killed(session)
	if !fresh && !remembered {
		return false, nil
	}
	approver, err := l.dial(ctx)
	if server, ok := approver.(*remote.Pushary); ok {
		return server.Killed(ctx, session, fresh)
	}
	return remembered, err
}

// killedOnAnyServer is for when the account cannot be read, which must not lift a kill.
func killedOnAnyServer(session string) bool {
	accounts, _ := os.ReadDir(policycache.Root())
	return slices.ContainsFunc(accounts, func(account os.DirEntry) bool { return policycache.Open(account.Name()).Killed(session) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
