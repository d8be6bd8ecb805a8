package connect

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"

	"agentgate/internal/config"
	"agentgate/internal/sys/wire"
	"agentgate/policycache"
	"agentgate/redact"
	"agentgate/remote"
)

// NewNtfy returns an ntfy account that is proved but not saved, and says who can approve through it.
// An empty address means ntfy.sh, and an empty topic a random one.
func NewNtfy(ctx context.Context, address, token, topic string) (_ Account, ceiling string, err error) {
	if err := MayLeaveFor(address, true); err != nil {
		return Account{}, "", err
	}
	if address, err = wire.CleanURL(cmp.Or(address, NtfyURL)); err != nil {
		return Account{}, "", err
	}
	topic = cmp.Or(topic, "gate-"+rand.Text())
	account := Account{URL: address, Ntfy: true, Secret: Secret{Key: token, AskTopic: topic, ReplyTopic: topic + "-reply"}}
	topics, err := account.topics(ctx)
	if err != nil {
		return Account{}, "", err
	}
	switch exposed, err := topics.Exposed(ctx); {
	case err != nil:
		return Account{}, "", fmt.Errorf("reading the reply topic: %w; nothing was saved (see docs/guides/phone.md for access control)", err)
	case !exposed:
		return account, "This machine can ask but cannot read the questions, so an agent cannot approve itself.", nil
	case len(topic) < 20:
		return Account{}, "", errors.New("that topic can be guessed and read, so others could approve; leave out --topic, or set up access control as docs/guides/phone.md shows")
	}
	return account, "Whoever learns that address can read and approve questions, an agent included.\nAccess control closes that gap: see docs/guides/phone.md.", nil
}

// MachineName is what a server is asked to call this machine.
func MachineName() string {
	const limit = 50
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(redact.Visible(host), ".")
	return cmp.Or(strings.ToValidUTF8(host[:min(len(host), limit)], ""), "machine")
}

// Own reports whether the key was given to Gate, and not found among Pushary's settings.
func (a Account) Own() bool { return a.own }

// Unlock returns the account's secret, from the keychain if it is there.
func (a Account) Unlock(ctx context.Context) (Secret, error) { return a.secret(ctx) }

// Probe returns what a server says of the account. It changes nothing that Gate remembers, and is not for ntfy.
func (a Account) Probe(ctx context.Context, cfg config.Config) (remote.Account, error) {
	server, err := a.server(ctx, cfg)
	if err != nil {
		return remote.Account{}, err
	}
	scratch, err := os.MkdirTemp("", "gate-probe-")
	if err != nil {
		return remote.Account{}, err
	}
	defer os.RemoveAll(scratch)
	server.Cache = &policycache.Cache{Dir: scratch}
	return server.Probe(ctx)
}
