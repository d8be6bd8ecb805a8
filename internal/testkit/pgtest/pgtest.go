// Package pgtest starts a PostgreSQL server for one test, in a temporary folder.
package pgtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/jackc/pgx/v5"

	"agentgate/internal/testkit/testport"
)

// A Server is a running PostgreSQL.
type Server struct {
	port      string
	databases int
	bin       string
}

// Start starts a server that ends with the test. Without PostgreSQL the test
// is skipped, or fails if GATE_TEST_ALL is 1.
func Start(t testing.TB) *Server {
	t.Helper()
	bin := programs(t)
	dir := folder(t)
	run := func(name string, args ...string) {
		t.Helper()
		cmd := exec.Command(filepath.Join(bin, name), append([]string{"-D", filepath.Join(dir, "data")}, args...)...)
		cmd.Dir = dir
		dropRoot(t, cmd)
		if out, err := cmd.CombinedOutput(); err != nil {
			log, _ := os.ReadFile(filepath.Join(dir, "log"))
			t.Fatalf("%s: %v\n%s%s", name, err, out, log)
		}
	}
	run("initdb", "--username=gate", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	s := &Server{port: testport.Reserve(t), bin: bin}
	run("pg_ctl", "start", "--wait", "--log=log", "-o", "-h 127.0.0.1 -c unix_socket_directories= -c fsync=off -p "+s.port)
	t.Cleanup(func() { run("pg_ctl", "stop", "--mode=immediate") })
	return s
}

// Database makes an empty database and returns its URL.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	s.databases++
	name := "test" + strconv.Itoa(s.databases)
	conn, err := pgx.Connect(t.Context(), s.url("postgres"))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	if _, err := conn.Exec(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return s.url(name)
}

// Run runs one of PostgreSQL's client programs, such as psql or pg_dump, on a database.
func (s *Server) Run(t testing.TB, program, url string, args ...string) {
	t.Helper()
	if out, err := exec.Command(filepath.Join(s.bin, program), append([]string{"--dbname", url}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://gate@127.0.0.1:%s/%s?sslmode=disable", s.port, database)
}

// programs returns the folder of PostgreSQL's programs, which Debian keeps off PATH.
func programs(t testing.TB) string {
	t.Helper()
	if path, err := exec.LookPath("initdb"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			return filepath.Dir(path)
		}
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	missing(t, "PostgreSQL's initdb")
	return ""
}

func missing(t testing.TB, program string) {
	t.Helper()
	if os.Getenv("GATE_TEST_ALL") == "1" {
		t.Fatal(program, "is not on PATH")
	}
	t.Skip(program, "is not on PATH")
}

// folder is not t.TempDir, because another user may have to enter it.
func folder(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "gate-pg-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}
