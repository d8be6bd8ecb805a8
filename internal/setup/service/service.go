// Package service keeps gate-server running for one user, through systemd, launchd or Windows' Task Scheduler.
package service

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"agentgate/internal/setup/tool"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
)

// mark tells a file of Gate's from one that a person wrote under the same name.
const mark = "Written by gate setup"

// A Server is what to keep running.
type Server struct {
	Argv    []string
	Version string // goes into the file, so that an upgrade changes it and restarts the server
	Log     string // a file for the log, where the system keeps none
}

// A Manager is one system's way to run a user's service.
type Manager struct {
	File    string // that describes the service
	LogHint string // where a person finds why the server does not start

	describe    func(Server) []byte
	present     []string // succeeds if the manager can be used
	start, stop []step
	linger      []string // keeps the service up while the user is logged out
}

type step struct {
	argv    []string
	mayFail bool // as stopping does when nothing runs
}

// For returns the manager of a system, named as in runtime.GOOS.
func For(system string) (Manager, error) {
	switch system {
	case "darwin":
		return launchd()
	case "windows":
		return taskScheduler(), nil
	}
	return systemd(), nil
}

// Usable says why services cannot be run here, as in most containers.
func (m Manager) Usable(ctx context.Context) error {
	_, err := tool.Output(ctx, m.present...)
	return err
}

// Holds reports whether the file describes just this server. It fails on a file that is not Gate's to replace.
func (m Manager) Holds(server Server) (bool, error) {
	if strings.ContainsFunc(strings.Join(server.Argv, "")+server.Version+server.Log, unicode.IsControl) {
		return false, fmt.Errorf("a service cannot run %q, which holds a control character", server.Argv)
	}
	data, err := m.read()
	return bytes.Equal(data, m.describe(server)), err
}

// read returns nil if there is no file.
func (m Manager) read() ([]byte, error) {
	data, err := state.ReadFile(m.File, 1<<20)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err == nil && !strings.Contains(plaintext.Decode(data), mark):
		return nil, fmt.Errorf("%s was not written by gate setup, so it is left alone; move it away, or connect to its server with gate setup --url URL", m.File)
	}
	return data, err
}

// Plan returns the file and the commands of Start, for a person to read.
func (m Manager) Plan(server Server) (text string, commands []string) {
	for _, s := range m.start {
		commands = append(commands, strings.Join(s.argv, " "))
	}
	if m.linger != nil {
		commands = append(commands, strings.Join(m.linger, " "))
	}
	return plaintext.Decode(m.describe(server)), commands
}

// Start writes the file, and starts the server or restarts it.
func (m Manager) Start(ctx context.Context, server Server) error {
	if _, err := m.Holds(server); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.File), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(m.File, m.describe(server), 0o644); err != nil {
		return err
	}
	return run(ctx, m.start)
}

// Linger has the server start at boot and outlive a logout, on a system that lets a user ask for that.
func (m Manager) Linger(ctx context.Context) error {
	if m.linger == nil {
		return nil
	}
	_, err := tool.Output(ctx, m.linger...)
	return err
}

// Remove stops the server and takes its service away. The server's data stays.
func (m Manager) Remove(ctx context.Context) error {
	if data, err := m.read(); data == nil {
		return err
	}
	if err := run(ctx, m.stop); err != nil {
		return err
	}
	return os.Remove(m.File)
}

func run(ctx context.Context, steps []step) error {
	for _, s := range steps {
		if _, err := tool.Output(ctx, s.argv...); err != nil && !s.mayFail {
			return err
		}
	}
	return nil
}

func must(argv ...string) step { return step{argv: argv} }
func try(argv ...string) step  { return step{argv: argv, mayFail: true} }

// escapeXML spares gate the start-up cost of encoding/xml.
func escapeXML(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text)
}
