// Package testntfy runs the real ntfy server on loopback.
package testntfy

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// AccessControl holds the settings of a server that refuses whoever has not been given access.
const AccessControl = "auth-file: auth.db\nauth-default-access: deny-all\n"

// Without a cache file, ntfy fails a request that reads its cache while another writes it.
const usualSettings = "cache-file: cache.db\nweb-root: disable\nvisitor-request-limit-burst: 1000\n"

// Password is that of every user whom [Server.Run] adds.
const Password = "pw"

// A Server ends with its test.
type Server struct {
	URL string

	t   testing.TB
	dir string
}

// Start starts a server with these further settings. Without ntfy the test is skipped, or fails if GATE_TEST_ALL is 1.
func Start(t testing.TB, port, settings string) *Server {
	t.Helper()
	if _, err := exec.LookPath("ntfy"); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
		t.Skip(err)
	}
	s := &Server{URL: "http://127.0.0.1:" + port, t: t, dir: t.TempDir()}
	settings += "listen-http: 127.0.0.1:" + port + "\n" + usualSettings
	if err := os.WriteFile(filepath.Join(s.dir, "server.yml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	serve := s.command("serve")
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = serve.Wait() })
	for end := time.Now().Add(2 * time.Minute); ; time.Sleep(20 * time.Millisecond) {
		reply, err := http.Get(s.URL + "/v1/health")
		if err == nil {
			reply.Body.Close()
			return s
		} else if time.Now().After(end) {
			t.Fatal(err)
		}
	}
}

// Run runs one of ntfy's commands for this server, such as "user add phone", and returns what it prints.
func (s *Server) Run(line string) string {
	s.t.Helper()
	out, err := s.command(line).CombinedOutput()
	if err != nil {
		s.t.Fatalf("ntfy %s: %v\n%s", line, err, out)
	}
	return string(out)
}

func (s *Server) command(line string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), "ntfy", strings.Fields(line)...)
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.dir, "NTFY_CONFIG_FILE=server.yml", "NTFY_PASSWORD=" + Password}
	return cmd
}
