package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"time"

	"agentgate/internal/sys/qr"
	"agentgate/remote"
)

// personsTime is how long a person has for each thing that they do on the phone, such as installing an app.
const personsTime = 10 * time.Minute

// prove ends with a phone that has answered, or with what keeps it from that.
func (s *session) prove(ctx context.Context, p *phone) error {
	if s.DryRun {
		if _, answered := p.Answered(); !answered {
			s.say("Would send a test question.")
		}
		return nil
	}
	said, err := s.probe(ctx, p)
	if err != nil {
		return err
	}
	if at, answered := p.Answered(); answered && !isUnpaired(said) {
		s.say("The phone answered a test question on %s. gate login --test sends another.", at.Local().Format(time.DateOnly))
		return mayRing(said)
	}
	if p.invite != nil {
		err = p.invite(ctx)
	} else if isUnpaired(said) {
		err = todo("No device is signed in. Run gate-server link --qr on the server, scan it, and run gate setup again.")
	}
	if err != nil {
		return err
	}
	if s.Ask == nil {
		return todo("Have the phone answer a test question: run gate login --test.")
	}
	if err := s.awaitAnswer(ctx, p); err != nil {
		return err
	}
	if said, err = s.probe(ctx, p); err != nil {
		return err
	}
	return mayRing(said)
}

// probe returns nothing for ntfy, which does not tell who subscribes.
func (s *session) probe(ctx context.Context, p *phone) (remote.Account, error) {
	if p.Ntfy {
		return remote.Account{}, nil
	}
	said, err := p.Probe(ctx, s.cfg)
	if err != nil {
		return said, fmt.Errorf("%w; for a new key, run gate setup --url %s", err, p.URL)
	}
	return said, nil
}

func isUnpaired(said remote.Account) bool { return said.Paired != nil && !*said.Paired }

func mayRing(said remote.Account) error {
	if said.Silent {
		return todo("No device gets notifications, so a question shows only in an open page. On the phone, open Devices and tap Turn on.")
	}
	return nil
}

func (s *session) awaitAnswer(ctx context.Context, p *phone) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt) // so that the question is taken off the phone
	defer stop()
	s.say("Waiting for the phone to answer a test question. Ctrl-C stops, and gate setup goes on from here.")
	err := eventually(ctx, personsTime, time.Second, func() error {
		said, err := s.probe(ctx, p)
		if isUnpaired(said) {
			return errors.New("no phone has signed in")
		}
		return err
	})
	var answer string
	if err == nil {
		asking, cancel := context.WithTimeout(ctx, personsTime)
		defer cancel()
		answer, err = p.Try(asking, s.cfg)
	}
	switch {
	case err == nil:
		s.say("The phone answered: %s.", answer)
	case ctx.Err() != nil:
		return errors.New("you stopped before the phone had answered")
	}
	return err
}

func (s *session) showLink(instruction, link string) {
	fmt.Fprint(s.Out, "\n"+qr.Draw(link, s.Out))
	s.say("%s\n  %s", instruction, link)
	if qr.IsLocal(link) {
		s.say("There is no QR code, since only this machine can open that address.")
	}
}
