package service

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"agentgate/internal/sys/plaintext"
	"agentgate/internal/testkit/testhome"
)

// awkward returns a server whose paths hold what each format would otherwise read as syntax.
func awkward(t *testing.T) Server {
	dir := filepath.Join(testhome.Empty(t), "R&D <100%h> $HOME é")
	testhome.Write(t, dir, map[string]string{"gate-server": "#!/bin/sh\n"})
	program := filepath.Join(dir, "gate-server")
	if err := os.Chmod(program, 0o755); err != nil {
		t.Fatal(err)
	}
	return Server{Argv: []string{program, "--data", dir}, Version: "gate-server 1.0.0--rc", Log: filepath.Join(dir, "log")}
}

func TestUnitsPassSystemdsChecker(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
		t.Skip(err)
	}
	server := awkward(t)
	written := string(describeUnit(server))
	if !strings.Contains(written, `100%%h> $HOME é/gate-server" "--data"`) || !strings.Contains(written, `100%%h> $$HOME é"`) {
		t.Errorf("the paths are not escaped in:\n%s", written)
	}
	packaged := func(name string) string {
		data, err := os.ReadFile("../../../packaging/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(data), "=/usr/bin/gate-server", "=/bin/true") // the checker wants the program to exist
	}
	for _, c := range []struct{ scope, text string }{
		{"--user", written}, {"--user", packaged("gate-server.user.service")}, {"--system", packaged("gate-server.service")},
	} {
		dir := t.TempDir()
		testhome.Write(t, dir, map[string]string{"gate-server.service": c.text})
		verify := exec.Command("systemd-analyze", c.scope, "verify", filepath.Join(dir, "gate-server.service"))
		verify.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+dir)
		// It only warns of a setting that it cannot read.
		if out, err := verify.CombinedOutput(); err != nil || strings.Contains(string(out), "gate-server.service") {
			t.Errorf("%v: %s\n%s", err, out, c.text)
		}
	}
}

func TestLaunchdAndTaskScheduler(t *testing.T) {
	for system, orders := range map[string]string{
		"darwin": "launchctl bootout gui/UID FILE\nlaunchctl enable gui/UID/agentgate.gate-server\nlaunchctl bootstrap gui/UID FILE\n" +
			"launchctl bootout gui/UID FILE\n",
		"windows": "schtasks /End /TN gate-server\nschtasks /Create /TN gate-server /XML FILE /F\nschtasks /Run /TN gate-server\n" +
			"schtasks /End /TN gate-server\nschtasks /Delete /TN gate-server /F\n",
	} {
		t.Run(system, func(t *testing.T) {
			server, notes := awkward(t), t.TempDir()
			standIns, _ := filepath.Abs("../../../packaging/standins")
			t.Setenv("PATH", standIns)
			t.Setenv("STANDINS", notes)
			manager, err := For(system)
			if err == nil {
				err = manager.Start(t.Context(), server)
			}
			if err != nil {
				t.Fatal(err)
			}
			data, _ := os.ReadFile(manager.File)
			texts := xmlTexts(t, plaintext.Decode(data))
			if !slices.Contains(texts, server.Argv[0]) && !slices.Contains(texts, `--headless "`+strings.Join(server.Argv, `" "`)+`"`) {
				t.Errorf("the command is not in %q", texts)
			}

			same, _ := manager.Holds(server)
			server.Version = "gate-server 2.0.0"
			if upgraded, err := manager.Holds(server); !same || upgraded || err != nil {
				t.Errorf("it holds the server: %t, and its next version: %t, %v", same, upgraded, err)
			}
			if err := manager.Remove(t.Context()); err != nil {
				t.Fatal(err)
			}
			got, _ := os.ReadFile(filepath.Join(notes, "orders"))
			want := strings.NewReplacer("UID", strconv.Itoa(os.Getuid()), "FILE", manager.File).Replace(orders)
			if _, err := os.Stat(manager.File); string(got) != want || err == nil {
				t.Errorf("the file is left (%v), or it ran\n%swant\n%s", err, got, want)
			}
		})
	}
}

// xmlTexts fails on a document that is not well-formed.
func xmlTexts(t *testing.T, document string) (texts []string) {
	decoder := xml.NewDecoder(strings.NewReader(document))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return texts
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, document)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
}

func TestALineBreakCannotAddASetting(t *testing.T) {
	server := awkward(t)
	t.Setenv("PATH", "")
	server.Argv[2] += "\nExecStartPre=/bin/true"
	if err := systemd().Start(t.Context(), server); err == nil || !strings.Contains(err.Error(), "control character") {
		t.Errorf("got %v", err)
	}
}
