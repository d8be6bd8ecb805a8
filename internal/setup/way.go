package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"agentgate/gate"
	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/sys/cmdline"
	"agentgate/internal/sys/wire"
)

// A phone is an account that this machine is connected to, and the way to bring a device onto it.
type phone struct {
	connect.Account
	// invite shows the person what to scan. It is nil where devices are added elsewhere.
	invite func(context.Context) error
}

func (s *session) check() (err error) {
	switch s.Phone = strings.ToLower(s.Phone); {
	case s.Phone != "" && !slices.Contains([]string{"ntfy", "server", "none"}, s.Phone):
		return cmdline.UsageError("--phone takes ntfy, server or none")
	case s.Phone == "none" && s.URL != "":
		return cmdline.UsageError("--url does not go with --phone none")
	case s.Port < 0 || s.Port > 65535:
		return cmdline.UsageError("--port takes a number from 1 to 65535")
	case s.URL != "":
		if s.URL, err = wire.CleanURL(s.URL); err != nil {
			return cmdline.UsageError("--url: " + err.Error())
		}
	}
	return nil
}

// connect takes the way that the flags name, or else the one in use, or else the one that the person picks.
// It returns nil if there is no phone to try.
func (s *session) connect(ctx context.Context) (*phone, error) {
	if s.Phone == "none" {
		return s.stayAtDesk(ctx)
	}
	if s.cfg.Offline {
		return nil, fmt.Errorf("%s sets offline, so Gate contacts nobody; remove that line, or use --phone none", config.Path())
	}
	s.URL = cmp.Or(s.URL, s.cfg.PinnedServer()) // an administrator has made the choice
	current, err := connect.Find(s.cfg)
	_, answered := current.Answered()
	switch {
	case s.Phone == "ntfy":
		return s.useNtfy(ctx)
	case s.Phone == "server":
		return s.useServer(ctx)
	case s.URL != "":
		return s.join(ctx)
	case errors.Is(err, gate.ErrNoApprover):
		return s.choose(ctx, nil)
	case err != nil:
		return nil, err
	case current.Ntfy:
		return s.useNtfy(ctx)
	case s.runs(current):
		return s.host(ctx)
	case current.Own() || answered:
		return s.keep(current), nil
	}
	return s.choose(ctx, &current)
}

// runs reports whether an account is on the server that gate setup installed.
func (s *session) runs(account connect.Account) bool {
	return s.record.Server.exists() && account.URL == s.record.Server.local()
}

type way struct {
	about string
	take  func(context.Context) (*phone, error)
}

func (s *session) choose(ctx context.Context, pushary *connect.Account) (*phone, error) {
	ways := []way{
		{"ntfy: needs only the ntfy app. Its operator, and whoever learns the topic, can see and answer the questions.", s.useNtfy},
		{"Your own server, on this machine: needs Tailscale or an HTTPS address. Only your devices see the questions.", s.host},
		{"A server that already runs: needs its address and a device that is signed in. Its operator can see the questions.", s.join},
	}
	if pushary != nil {
		ways = append(ways, way{
			"Pushary: uses the key in " + pushary.Source + ". Pushary can see the questions.",
			func(context.Context) (*phone, error) { return s.keep(*pushary), nil },
		})
	}
	ways = append(ways, way{"No phone for now.", s.stayAtDesk})
	s.say("How should Gate reach your phone? Secrets are redacted whichever you choose.")
	for i, w := range ways {
		s.say("  %d  %s", i+1, w.about)
	}
	for s.Ask != nil {
		answer := s.Ask(fmt.Sprintf("Choose 1 to %d:", len(ways)))
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(ways) {
			return ways[n-1].take(ctx)
		}
		if answer == "" { // as at the end of input
			break
		}
	}
	return nil, todo("Choose a way to your phone: run gate setup on a terminal, or add --phone ntfy or --phone server.")
}

func (s *session) stayAtDesk(context.Context) (*phone, error) {
	if current, err := connect.Find(s.cfg); err == nil && !s.cfg.Offline {
		s.say("Gate still asks through %s, with the key in %s. gate logout says how to end that.", current.URL, current.Source)
	} else {
		s.say("Questions stay at the desk. Run gate setup again to add a phone.")
	}
	return nil, nil
}

func (s *session) keep(account connect.Account) *phone {
	s.say("Connected to %s, with the key in %s.", account.URL, account.Source)
	return &phone{Account: account}
}

// maySwitch is asked before anything is made for a new login.
func (s *session) maySwitch(address string, ntfy bool) error {
	switch {
	case os.Getenv("GATE_KEY") != "":
		return errors.New("GATE_KEY is set, and would win over a new login; unset it")
	case s.Ask == nil && connect.ServerKillIsOn(): // a stopped agent must not get past the kill by leaving the server
		return errors.New("leaving a server whose kill switch is on needs a terminal")
	}
	return connect.MayLeaveFor(address, ntfy)
}

func (s *session) save(ctx context.Context, account connect.Account) (connect.Account, error) {
	saved, err := connect.Save(ctx, account, !s.NoKeychain)
	if err == nil {
		s.note(s.cfg, "login", saved.URL)
	}
	return saved, err
}

func (s *session) useNtfy(ctx context.Context) (*phone, error) {
	account, _ := connect.Find(s.cfg) // one that cannot be read is replaced
	elsewhere := s.URL != "" && s.URL != account.URL
	var ceiling string
	if !account.Ntfy || elsewhere {
		if err := s.maySwitch(s.URL, true); err != nil {
			return nil, err
		}
		if s.DryRun {
			s.say("Would make a random topic at %s, show its QR code and send a test question.", cmp.Or(s.URL, connect.NtfyURL))
			return nil, nil
		}
		made, who, err := connect.NewNtfy(ctx, s.URL, "", "")
		if err != nil {
			return nil, err
		}
		if account, err = s.save(ctx, made); err != nil {
			return nil, err
		}
		ceiling = who + "\n"
	}
	p := s.keep(account)
	p.invite = func(ctx context.Context) error {
		secret, err := account.Unlock(ctx)
		if err == nil {
			s.showLink("On the phone, scan this, or subscribe in the ntfy app to", account.URL+"/"+secret.AskTopic)
			s.say("%s", ceiling)
		}
		return err
	}
	return p, nil
}

// useServer joins the server at --url if one is there, and otherwise runs one here.
func (s *session) useServer(ctx context.Context) (*phone, error) {
	current, err := connect.Find(s.cfg)
	usesAnother := err == nil && current.Own() && !current.Ntfy && !s.runs(current)
	switch {
	case s.URL == "" || s.URL == s.record.Server.URL:
		return s.host(ctx)
	case usesAnother && current.URL == s.URL:
		return s.join(ctx) // even while it is down
	case s.runs(current) && leadsTo(ctx, s.URL, current) == nil: // a new name for the server here
		return s.host(ctx)
	case serves(ctx, s.URL) == nil:
		return s.join(ctx)
	}
	return s.host(ctx)
}
