package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentgate/internal/testkit/testport"
)

// Two connections for all clients, so that no client keeps one to itself.
const bouncerConfig = `[databases]
* = host=127.0.0.1 port=%s user=gate
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
`

// PgBouncer starts PgBouncer in transaction mode, and returns the URL of a database through it.
func (s *Server) PgBouncer(t testing.TB, url string) string {
	t.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/pgbouncer")
	}
	if err != nil {
		missing(t, "pgbouncer")
	}
	port := testport.Reserve(t)
	cmd := exec.Command(program, "pgbouncer.ini")
	cmd.Dir = folder(t)
	if err := os.WriteFile(filepath.Join(cmd.Dir, "pgbouncer.ini"), fmt.Appendf(nil, bouncerConfig, s.port, port), 0o644); err != nil {
		t.Fatal(err)
	}
	dropRoot(t, cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial("tcp", loopback(port)); err == nil {
			_ = conn.Close()
			return strings.Replace(url, loopback(s.port), loopback(port), 1)
		}
	}
	t.Fatal("PgBouncer did not start")
	return ""
}

func loopback(port string) string { return "127.0.0.1:" + port }
