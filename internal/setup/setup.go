// Package setup leads a person from an unguarded machine to a phone that has answered.
//
// Each step first looks at what is there, so the whole can be stopped anywhere and run again.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/install"
	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/run"
	"agentgate/redact"
)

// A Console is where the person is.
type Console struct {
	Out io.Writer
	Ask func(question string) string // nil without a terminal
}

// say keeps what a server or a program has said from steering the terminal.
func (c Console) say(format string, args ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, args...), "\n") {
		fmt.Fprintln(c.Out, redact.Visible(line))
	}
}

// agrees asks a question whose default answer is no.
func (c Console) agrees(question string) bool {
	return c.Ask != nil && slices.Contains([]string{"y", "yes"}, strings.ToLower(c.Ask(question+" [y/N]")))
}

func (c Console) note(cfg config.Config, kind, text string) {
	if err := ledger.Note(cfg.Ledger, kind, text); err != nil {
		c.say("Not recorded in the ledger: %v", err)
	}
}

// Options are the flags of gate setup.
type Options struct {
	Phone      string // ntfy, server, none, or "" to ask
	URL        string
	Port       int // for the server on this machine; 0 keeps the last one
	DryRun     bool
	NoKeychain bool
}

// ErrUnfinished says that a step failed. Run has told the person which.
var ErrUnfinished = errors.New("the set-up is not finished")

// A todo stops the set-up at something that is for the person to do. It is no failure.
type todo string

func (t todo) Error() string { return string(t) }

// A session is one run of gate setup.
type session struct {
	Options
	Console
	cfg    config.Config
	record record

	left   []string
	failed bool
}

// Run takes every step that is still to take. guard registers Gate in the hosts, as gate install does.
func Run(ctx context.Context, o Options, console Console, guard func() error) (err error) {
	s := &session{Options: o, Console: console}
	if s.DryRun {
		s.Ask = nil
	}
	if err := s.check(); err != nil {
		return err
	}
	if s.cfg, err = config.Load(); err != nil {
		return err
	}
	if s.record, err = loadRecord(); err != nil {
		return err
	}
	s.leave(guardHosts(guard))
	s.leave(checkPath())
	s.say("")
	phone, err := s.connect(ctx)
	s.leave(err)
	if err == nil || s.DryRun {
		s.leave(s.offerParking())
	}
	if err == nil && phone != nil {
		s.leave(s.prove(ctx, phone))
	}
	return s.finish()
}

// leave puts what stopped a step on the list of what is left.
func (s *session) leave(err error) {
	if err == nil {
		return
	}
	if _, planned := errors.AsType[todo](err); planned {
		s.left = append(s.left, err.Error())
		return
	}
	s.left, s.failed = append(s.left, "Mend this, and run gate setup again: "+err.Error()+"."), true
}

func (s *session) finish() error {
	if len(s.left) > 0 {
		s.say("\nLeft to do:\n  - %s", strings.Join(s.left, "\n  - "))
	} else if !s.DryRun {
		s.say("\nGate is set up. gate doctor checks it at any time.")
	}
	if s.DryRun {
		s.say("\nThis was a dry run, so nothing was changed.")
	} else {
		s.remindOfHosts()
	}
	if s.failed {
		return ErrUnfinished
	}
	return nil
}

// remindOfHosts repeats what has scrolled away by now. Only a call shows that a host has taken the hook up.
func (s *session) remindOfHosts() {
	for _, host := range install.Hosts() {
		if _, called := run.LastSeen(host.Name); !called && host.Present() {
			s.say("%s has not called Gate yet. %s", host.Title, host.Next)
		}
	}
}

func guardHosts(guard func() error) error {
	if !slices.ContainsFunc(install.Hosts(), install.Host.Present) {
		return todo("No agent was found on this machine. Once you have one, run gate install.")
	}
	if guard() != nil {
		return errors.New("not every agent could be guarded, for the reason above")
	}
	return nil
}

// checkPath is for the person's own commands. The hosts are given Gate's whole path.
func checkPath() error {
	binary, err := install.Binary()
	if err != nil {
		return err
	}
	found, err := exec.LookPath("gate")
	if err != nil {
		return todo(filepath.Dir(binary) + " is not on your PATH. Add it, so that your shell finds gate.")
	}
	ours, _ := os.Stat(binary)
	if theirs, _ := os.Stat(found); !os.SameFile(ours, theirs) {
		return todo("Your shell finds another gate, " + found + ". Put " + filepath.Dir(binary) + " before it on your PATH.")
	}
	return nil
}

// offerParking asks once. Later runs keep whatever the config says by then.
func (s *session) offerParking() error {
	switch {
	case s.cfg.Away || s.record.AskedParking:
		return nil
	case s.DryRun:
		s.say("Would ask whether to park questions that nobody answers.")
		return nil
	case s.Ask == nil:
		return nil
	}
	s.say("\nA question that nobody answers stops the agent until you are back. Gate can park it instead: the agent\n" +
		"goes on with other work, and you have a day to answer. A call that risks only local work which Gate\n" +
		"has just saved then goes ahead unasked.")
	if s.agrees("Park unanswered questions?") {
		if err := config.SetAway(); err != nil {
			return err
		}
		s.note(s.cfg, "away", "for good, by gate setup")
		s.say("Set away = true in %s.", config.Path())
	} else {
		s.say("gate away turns it on for a while, when you leave.")
	}
	s.record.AskedParking = true
	return s.record.save()
}
