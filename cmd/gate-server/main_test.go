package main

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/sys/version"
	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/testhome"
)

func TestFirstRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt")
	}
	p := startServer(t)
	stop := func() string {
		t.Helper()
		if _ = p.cmd.Process.Signal(os.Interrupt); p.cmd.Wait() != nil {
			t.Fatal("the shutdown was not clean:", p.cmd.ProcessState)
		}
		return p.stdout.String()
	}
	p.client().Must(t, "GET", "/healthz", nil)
	if link := p.command("link"); !strings.HasPrefix(link, "http://"+p.address+"/#token=") || strings.Contains(link, "\n") {
		t.Errorf("link printed %q", link)
	}
	welcome := stop()
	_, token, _ := strings.Cut(welcome, "/#token=")
	if !strings.Contains(token, "no QR code") || strings.Contains(token, "█") {
		t.Fatalf("want a link, and no QR code for loopback, in %q", welcome)
	}
	if link := p.command("link", "--qr", "--url", "https://gate.example.com"); !strings.Contains(link, "█") {
		t.Errorf("no QR code in %q", link)
	}

	p.start()
	p.client().SignIn(t, strings.Fields(token)[0], "phone")
	machine := p.client().Machine(p.command("key", "create", "my laptop"))
	machine.Must(t, "GET", "/api/mcp/policy", nil)
	if list := p.command("key", "list"); !strings.Contains(list, "my laptop") || strings.Contains(list, "never") {
		t.Errorf("key list printed %q", list)
	}
	if said := p.fails("key", "revoke", "laptop"); !strings.Contains(said, "key list") {
		t.Errorf("revoking an unknown machine printed %q", said)
	}
	p.command("key", "revoke", "my laptop")
	machine.Want(t, 401, "GET", "/api/mcp/policy", nil)
	stop()

	p.start()
	p.client().Must(t, "GET", "/healthz", nil)
	if welcome := stop(); strings.Contains(welcome, "token") {
		t.Errorf("with a device signed in, the server still printed %q", welcome)
	}
}

func TestHTTPS(t *testing.T) {
	donor := httptest.NewTLSServer(nil) // for its certificate, and a client that trusts it
	defer donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "both.pem")
	both := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})) + string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	if err := os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(both, "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	p := startServer(t, "--tls-cert", file, "--tls-key", file)
	phone := apitest.Client{URL: "https://" + p.address, HTTP: donor.Client()}
	phone.Must(t, "GET", "/healthz", nil)
	phone = phone.SignIn(t, p.token(), "phone")
	apitest.Has(t, phone.Must(t, "GET", "/api/v1/session", nil), object{"url": phone.URL})
	if !strings.HasPrefix(phone.Header.Get("Cookie"), "__Host-") {
		t.Error("the cookie is not bound to HTTPS")
	}
}

func TestMistakesNameTheWayOut(t *testing.T) {
	for _, c := range []struct {
		line, want string
		code       int
	}{
		{"--version", "gate-server " + version.String() + "\n", 0},
		{"--help", "key create NAME", 0},
		{"help key create", "gate-server key create NAME", 0},
		{"--help=false key create laptop", "Usage:", 0},
		{"help keys", "unknown command", 2},
		{"completion fish", "complete -c gate-server", 0},
		{"key", "create NAME", 2},
		{"key list all", "key list", 2},
		{"link now", "help link", 2},
		{"--lisen x", "-lisen", 2},
		{"serve now", "unknown command", 2},
		{"key create", "create NAME", 2},
		{"--url gate.example.com", "such as https://", 2},
		{"--url https://example.com/gate", "no path", 2},
		{"--acme", "needs --url", 2},
		{"--acme --url http://gate.example.com", "https://", 2},
		{"--tls-cert a", "go together", 2},
		{"--retention 0", "1 to 36500", 2},
		{"--tls-cert absent.pem --tls-key absent.pem", "absent.pem", 1},
		{"--listen nowhere", "--listen", 1},
		{"--database gate.db", "postgres://", 1},
		{"link", "--data and --database", 1},
		{"key list", "--data and --database", 1},
		{"backup", "backup FILE", 2},
		{"backup x --database postgres://127.0.0.1/gate", "pg_dump", 1},
		{"restore absent.zip", "absent.zip", 1},
		{"restore \x1b[2J", "U+001B", 1},
	} {
		var out bytes.Buffer
		code := run(t.Context(), append([]string{"--data", t.TempDir()}, strings.Fields(c.line)...), &out, &out)
		if code != c.code || !strings.Contains(out.String(), c.want) || strings.Contains(out.String(), "\x1b") {
			t.Errorf("%q: exit %d, %q; want %d and %q", c.line, code, out.String(), c.code, c.want)
		}
	}
}

func TestAnAgentMayRunNoCommand(t *testing.T) {
	home := testhome.Empty(t)
	for _, command := range rootCommand().Commands() {
		if name := command.Name(); name != "help" && name != "completion" {
			call := gate.Call{Dir: home, Actions: []gate.Action{{Kind: gate.RunCommand, Command: "gate-server " + name + " a"}}}
			if d := new(gate.Gate).Check(t.Context(), call); d.Verdict != gate.Deny {
				t.Errorf("gate-server %s: %s", name, d.Verdict)
			}
		}
	}
}
