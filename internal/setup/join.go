package setup

import (
	"context"
	"errors"
	"fmt"

	"agentgate/internal/approval/connect"
	"agentgate/internal/sys/wire"
	"agentgate/remote"
)

// join connects to a server that already runs, by a code that a signed-in device confirms.
func (s *session) join(ctx context.Context) (*phone, error) {
	address, err := s.address("The server's address:", "Run gate setup --url URL, with the server's address.")
	if err != nil {
		return nil, err
	}
	if address == s.record.Server.URL {
		return s.host(ctx)
	}
	if current, err := connect.Find(s.cfg); err == nil && current.URL == address && !isRefused(ctx, s.cfg, current) {
		return s.keep(current), nil
	}
	if err := s.maySwitch(address, false); err != nil {
		return nil, err
	}
	switch {
	case s.DryRun:
		s.say("Would show a code that connects this machine to %s, and send a test question.", address)
		return nil, nil
	case s.Ask == nil:
		return nil, todo("Connect this machine with gate login --url " + address + ", which shows a code to confirm.")
	}
	login, err := remote.StartLogin(ctx, address, connect.MachineName())
	if errors.Is(err, remote.ErrNoCodes) {
		return nil, fmt.Errorf("%s gives no login codes; check the address, or give it a key with gate login --url %[1]s", address)
	} else if err != nil {
		return nil, err
	}
	s.showLink("On a device that is signed in, enter "+login.Code+" under Devices, or open", login.Link)
	key, err := login.Wait(ctx)
	if err != nil {
		return nil, err
	}
	account, err := s.save(ctx, connect.Account{URL: address, Secret: connect.Secret{Key: key}})
	if err != nil {
		return nil, err
	}
	return s.keep(account), nil
}

// address returns --url, or else asks for one.
func (s *session) address(question string, otherwise todo) (string, error) {
	if s.URL != "" {
		return s.URL, nil
	}
	for s.Ask != nil {
		answer := s.Ask(question)
		if answer == "" {
			break
		}
		address, err := wire.CleanURL(answer)
		if err == nil {
			return address, nil
		}
		s.say("That will not do: %v.", err)
	}
	return "", otherwise
}
