package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"

	"agentgate/internal/approval/connect"
	"agentgate/redact"
	"agentgate/remote"
)

// keyOrCode gets a key from stdin if one is piped in, and otherwise by a code that a signed-in device confirms.
func keyOrCode(ctx context.Context, c *console, address string) (string, error) {
	if address == connect.PusharyURL {
		return readLoginKey(c)
	}
	if !c.interactive() {
		if key, err := readLoginKey(c); !errors.Is(err, errNoKey) {
			return key, err
		}
	}
	login, err := remote.StartLogin(ctx, address, machineName())
	if errors.Is(err, remote.ErrNoCodes) {
		return readLoginKey(c)
	}
	if err != nil {
		return "", err
	}
	c.printf("On a device that is signed in to Gate, open Devices and enter this code within %.0f minutes:\n\n  %s\n\nOr open %s\n",
		login.Life.Minutes(), c.paint(green, redact.Visible(login.Code)), redact.Visible(login.Link))
	key, err := confirmedOrPasted(ctx, c, login)
	if err != nil {
		return "", fmt.Errorf("%w; nothing was saved", err)
	}
	return key, nil
}

// confirmedOrPasted also takes a key at the terminal, from a person who has made one on the page.
func confirmedOrPasted(ctx context.Context, c *console, login *remote.Login) (string, error) {
	terminal, isFile := c.in.(*os.File)
	if !isFile || !c.interactive() {
		return login.Wait(ctx)
	}
	// A read that is still waiting at the end would leave the terminal without echo.
	before, err := term.GetState(int(terminal.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(terminal.Fd()), before) }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		key string
		err error
	}
	results := make(chan result, 2)
	c.printf("Paste the key instead, if you have one (it is not shown): ")
	defer c.printf("\n")
	go func() {
		key, err := readKey(c)
		for errors.Is(err, errNoKey) { // a stray Enter
			key, err = readKey(c)
		}
		if err == nil {
			results <- result{key, nil}
		}
	}()
	go func() {
		key, err := login.Wait(ctx)
		results <- result{key, err}
	}()
	first := <-results
	return first.key, first.err
}

// machineName is only a suggestion, which the person can change when confirming.
func machineName() string {
	const limit = 60
	host, _ := os.Hostname()
	host, _, _ = strings.Cut(redact.Visible(host), ".")
	return cmp.Or(strings.ToValidUTF8(host[:min(len(host), limit)], ""), "machine")
}
