package connect

import (
	"context"
	"errors"
	"time"

	"agentgate/gate"
	"agentgate/remote"
)

// ListenCommand is the hidden subcommand that waits for late answers.
const ListenCommand = "watch-parked"

// A keeper is an approver on which a question can stay open after its hook has ended.
type keeper interface {
	Collect(ctx context.Context, ticket string, wait time.Duration) (gate.Answer, error)
	Withdraw(ctx context.Context, ticket, why string) error
}

func (l *Link) keeper(ctx context.Context) (keeper, error) {
	account, err := l.account()
	switch {
	case !l.Connected():
		return nil, gate.ErrNoApprover
	case err != nil:
		return nil, err
	case account.Ntfy:
		return account.topics(ctx)
	}
	return l.server(ctx, account)
}

// Collect returns what has become of a question that was left on the phone.
func (l *Link) Collect(ctx context.Context, ticket string, wait time.Duration) (gate.Answer, error) {
	k, err := l.keeper(ctx)
	if errors.Is(err, gate.ErrNoApprover) { // so the question is gone
		return gate.Answer{}, nil
	} else if err != nil {
		return gate.Answer{}, err
	}
	answer, err := k.Collect(ctx, ticket, wait)
	account, _ := l.account() // which has given the keeper
	answer.ByOther = answer.ByOther && l.knowsOwner(account)
	return answer, err
}

// Use says that a late yes is about to be acted on, and reports whether it still may be.
func (l *Link) Use(ctx context.Context, ticket string) (bool, error) {
	good := true // ntfy keeps no count
	err := l.withOwnServer(ctx, func(server *remote.Pushary) (err error) {
		good, err = server.Use(ctx, ticket)
		return err
	})
	return good, err
}

// Withdraw takes such a question off the phone.
func (l *Link) Withdraw(ctx context.Context, ticket, why string) error {
	k, err := l.keeper(ctx)
	if err != nil {
		return err
	}
	return k.Withdraw(ctx, ticket, why)
}

// StartListener starts the process that waits for late answers.
func (l *Link) StartListener() error {
	account, err := l.account()
	if err != nil {
		return err
	}
	return spawn(account, ListenCommand)
}

// withOwnServer does something on gate-server. With any other approver, or none, it does nothing.
func (l *Link) withOwnServer(ctx context.Context, do func(*remote.Pushary) error) error {
	account, err := l.account()
	if err != nil || l.cfg.Offline || !account.watchable() {
		return nil // asking names what is wrong with the account
	}
	server, err := l.server(ctx, account)
	if err != nil {
		return err
	}
	return do(server)
}

// Standing returns what the person has set on their server for this machine.
func (l *Link) Standing(ctx context.Context, session string) (said remote.Standing, _ error) {
	err := l.withOwnServer(ctx, func(server *remote.Pushary) (err error) {
		said, err = server.Standing(ctx, session)
		return err
	})
	if account, missing := l.account(); missing == nil {
		said.KeyRevoked = account.Cache().Revoked() // which the watcher may have been the one to hear
	}
	return said, err
}

// ShowGrants gives the person's server the list of this machine's grants.
func (l *Link) ShowGrants(ctx context.Context, grants []remote.ShownGrant) error {
	return l.withOwnServer(ctx, func(server *remote.Pushary) error { return server.ShowGrants(ctx, grants) })
}

// SetAway tells the person's server that they have left this machine, or are back.
func (l *Link) SetAway(ctx context.Context, on bool, length time.Duration) error {
	return l.withOwnServer(ctx, func(server *remote.Pushary) error { return server.SetAway(ctx, on, length) })
}

// SetRunEnded tells the person's server whether a run has finished.
func (l *Link) SetRunEnded(ctx context.Context, session string, ended bool) error {
	return l.withOwnServer(ctx, func(server *remote.Pushary) error { return server.SetRunEnded(ctx, session, ended) })
}
