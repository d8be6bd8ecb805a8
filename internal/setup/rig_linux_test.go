package setup

import (
	"cmp"
	"crypto/sha256"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"agentgate/internal/testkit/testport"
	"agentgate/internal/testkit/testterm"
)

// patience is how long a test waits before it fails. No test that passes waits for it.
const patience = 2 * time.Minute

// The tests run the real programs, since gate setup finds gate-server beside itself and starts it as a service.
// GATE_TEST_PROGRAMS names a folder with those of a release, in place of a build.
var programs string

var build = sync.OnceValue(func() (err error) {
	if programs = os.Getenv("GATE_TEST_PROGRAMS"); programs != "" {
		return nil
	}
	if programs, err = os.MkdirTemp("", "programs"); err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs, "agentgate/cmd/gate", "agentgate/cmd/gate-server").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

func TestMain(m *testing.M) {
	m.Run()
	if os.Getenv("GATE_TEST_PROGRAMS") == "" {
		_ = os.RemoveAll(programs)
	}
}

// A machine is an empty home, with the stand-ins of packaging/standins for its services and for Tailscale.
// All its HTTPS goes through a proxy to front, which passes it on to port, as Tailscale or Caddy would.
type machine struct {
	t              *testing.T
	home, standIns string // the second holds what the stand-ins were asked, and what they remember
	port           string
	front, proxy   *httptest.Server
	env            []string
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	t.Parallel()
	check(t, build())
	top := t.TempDir()
	m := &machine{t: t, home: filepath.Join(top, "my home"), standIns: filepath.Join(top, "standins"), port: testport.Reserve(t)}
	check(t, errors.Join(os.Mkdir(m.home, 0o755), os.Mkdir(m.standIns, 0o755)))
	m.startFront()
	trusted := filepath.Join(top, "trusted.pem")
	check(t, os.WriteFile(trusted, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: m.front.Certificate().Raw}), 0o600))
	standIns, err := filepath.Abs("../../packaging/standins")
	check(t, err)
	m.env = []string{
		"HOME=" + m.home, "PATH=" + standIns + ":" + programs + ":/usr/bin:/bin", "STANDINS=" + m.standIns,
		"HTTPS_PROXY=" + m.proxy.URL, "SSL_CERT_FILE=" + trusted, "DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(top, "no-keychain"),
	}
	t.Cleanup(func() { m.run("systemctl", "--user", "stop") })
	return m
}

func (m *machine) startFront() {
	onward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "127.0.0.1:" + m.port})
	onward.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	m.front = httptest.NewTLSServer(onward) // its certificate is for *.example.com
	m.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || !strings.HasSuffix(r.URL.Hostname(), ".example.com") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		server, err := net.Dial("tcp", m.front.Listener.Addr().String())
		if err != nil {
			return
		}
		client, _, _ := http.NewResponseController(w).Hijack()
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
		pass := func(to, from net.Conn) {
			_, _ = io.Copy(to, from)
			to.Close()
		}
		go pass(server, client)
		pass(client, server)
	}))
	m.t.Cleanup(func() {
		m.proxy.Close()
		m.front.CloseClientConnections()
		m.front.Close()
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func need(t *testing.T, program string) string {
	path, err := exec.LookPath(program)
	if err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
		t.Skip(err)
	}
	check(t, err)
	return path
}

func (m *machine) command(argv ...string) *exec.Cmd {
	cmd := exec.Command("env", argv...) // which looks on the machine's PATH
	cmd.Dir, cmd.Env = m.home, m.env
	return cmd
}

// run gives a program no terminal, and an input that never ends.
func (m *machine) run(argv ...string) (output string, code int) {
	m.t.Helper()
	silent, held, err := os.Pipe()
	check(m.t, err)
	defer silent.Close()
	defer held.Close()
	cmd := m.command(argv...)
	cmd.Stdin = silent
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// gate runs gate without a terminal, and checks its exit code and that it says each of these.
func (m *machine) gate(args string, code int, says ...string) string {
	m.t.Helper()
	out, got := m.run(strings.Fields("gate " + args)...)
	if got != code {
		m.t.Fatalf("gate %s exits with %d, not %d:\n%s", args, got, code, out)
	}
	holds(m.t, out, says...)
	return out
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			t.Fatalf("want %q of:\n%s", part, text)
		}
	}
}

func (m *machine) write(path, text string) {
	m.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(m.home, path)
	}
	check(m.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o755)))
}

// read returns "" for a file that is not there.
func (m *machine) read(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return string(data)
}

// footprint lists all that gate setup may have changed: the home but for the server's own data, and each order to a stand-in.
func (m *machine) footprint() string {
	var list strings.Builder
	check(m.t, filepath.WalkDir(m.home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == "gate-server" {
			return fs.SkipDir
		}
		fmt.Fprintf(&list, "%s %.6x\n", path, sha256.Sum256([]byte(m.read(path))))
		return err
	}))
	return list.String() + m.read(m.standIns, "orders")
}

func (m *machine) changesNothing(do func()) {
	m.t.Helper()
	before := m.footprint()
	if do(); m.footprint() != before {
		m.t.Fatalf("before:\n%s\nafter:\n%s", before, m.footprint())
	}
}

// A person sits at a terminal where gate runs, and counts what they have to do.
type person struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard *os.File
	closed   chan struct{}
	acts     int // answers and scans

	mu     sync.Mutex
	screen string
}

func (m *machine) sit(args string) *person { return m.sitAt(strings.Fields("gate " + args)...) }

func (m *machine) sitAt(argv ...string) *person {
	keyboard, terminal := testterm.Open(m.t)
	p := &person{t: m.t, cmd: m.command(argv...), keyboard: keyboard, closed: make(chan struct{})}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = terminal, terminal, terminal
	check(m.t, p.cmd.Start())
	terminal.Close()
	m.t.Cleanup(func() { _ = p.cmd.Process.Kill() })
	go func() {
		defer close(p.closed)
		_, _ = io.Copy(p, keyboard) // it ends with an error once gate has gone
	}()
	return p
}

func (p *person) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.screen += strings.ReplaceAll(string(data), "\r", "")
	return len(data), nil
}

func (p *person) text() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return regexp.MustCompile("\x1b[^m]*m").ReplaceAllString(p.screen, "")
}

// sees waits for a pattern, and returns its last group.
func (p *person) sees(pattern string) string {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for end := time.Now().Add(patience); ; {
		over := time.Now().After(end)
		select {
		case <-p.closed:
			over = true
		case <-time.After(10 * time.Millisecond):
		}
		if match := wanted.FindStringSubmatch(p.text()); match != nil {
			return match[len(match)-1]
		} else if over {
			p.t.Fatalf("no %s in:\n%s", pattern, p.text())
		}
	}
}

func (p *person) answers(question, answer string) {
	p.t.Helper()
	p.sees(regexp.QuoteMeta(question) + `.* $`)
	p.acts++
	fmt.Fprintln(p.keyboard, answer)
}

// ends waits for gate to exit with that code, having said each of these.
func (p *person) ends(code int, says ...string) {
	p.t.Helper()
	select {
	case <-p.closed:
	case <-time.After(patience):
		p.t.Fatalf("it does not end:\n%s", p.text())
	}
	if err := p.cmd.Wait(); p.cmd.ProcessState.ExitCode() != code {
		p.t.Fatalf("%v, not code %d:\n%s", cmp.Or(err, errors.New("success")), code, p.text())
	}
	holds(p.t, p.text(), says...)
}
