package connect

import (
	"context"

	"agentgate/gate"
	"agentgate/remote"
)

// Tell shows a notice on the phone, and returns the host that it was sent to.
func (l *Link) Tell(ctx context.Context, notice remote.Notice) (host string, err error) {
	if !l.Connected() {
		return "", gate.ErrNoApprover
	}
	account, err := l.account()
	if err != nil {
		return "", err
	}
	if account.Ntfy {
		topics, err := account.topics(ctx)
		if err != nil {
			return "", err
		}
		return topics.Tell(ctx, notice)
	}
	server, err := l.server(ctx, account)
	if err != nil {
		return "", err
	}
	return server.Tell(ctx, notice)
}
