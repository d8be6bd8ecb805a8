package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"agentgate/internal/approval/connect"
	"agentgate/redact"
	"agentgate/remote"
)

// A given is a key, or why there is none.
type given struct {
	key string
	err error
}

// pipeGrace is how long a pipe may be silent before a code is shown. Under ssh or docker exec it may never close.
const pipeGrace = 2 * time.Second

// keyOrCode gets a key from stdin if one is piped in, and otherwise by a code that a signed-in device confirms.
func keyOrCode(ctx context.Context, c *console, address string) (string, error) {
	if address == connect.PusharyURL {
		return readLoginKey(c)
	}
	keys := make(chan given, 2)
	stdinsKey := func() (string, error) { return readLoginKey(c) }
	if !c.interactive() {
		stdinsKey = sync.OnceValues(stdinsKey)
		read := make(chan struct{})
		go func() {
			defer close(read)
			if key, err := stdinsKey(); !errors.Is(err, errNoKey) {
				keys <- given{key, err}
			}
		}()
		select {
		case <-read:
		case <-time.After(pipeGrace):
		}
		if len(keys) > 0 {
			return stdinsKey()
		}
	}
	login, err := remote.StartLogin(ctx, address, connect.MachineName())
	if errors.Is(err, remote.ErrNoCodes) {
		return stdinsKey()
	}
	if err != nil {
		return "", err
	}
	c.printf("On a device that is signed in to Gate, open Devices and enter this code within %.0f minutes:\n\n  %s\n\nOr open %s\n",
		login.Life.Minutes(), c.paint(green, redact.Visible(login.Code)), redact.Visible(login.Link))
	key, err := confirmedOrGiven(ctx, c, login, keys)
	if err != nil {
		return "", fmt.Errorf("%w; nothing was saved", err)
	}
	return key, nil
}

// confirmedOrGiven also takes a key that a slow pipe brings, or that a person who has made one on the page pastes.
func confirmedOrGiven(ctx context.Context, c *console, login *remote.Login, keys chan given) (string, error) {
	if terminal, isFile := c.in.(*os.File); isFile && c.interactive() {
		// A read that is still waiting at the end would leave the terminal without echo.
		fd := int(terminal.Fd())
		before, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, before) }()
		c.printf("Paste the key instead, if you have one (it is not shown): ")
		defer c.printf("\n")
		go func() {
			key, err := asKey(term.ReadPassword(fd))
			for errors.Is(err, errNoKey) { // a stray Enter
				key, err = asKey(term.ReadPassword(fd))
			}
			if err == nil {
				keys <- given{key, nil}
			}
		}()
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		key, err := login.Wait(ctx)
		keys <- given{key, err}
	}()
	first := <-keys
	return first.key, first.err
}
