package realhosts

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agentgate/internal/testkit/testhome"
)

// programs names the folder of the built programs, for the copy of the test that runs in namespaces.
const programs = "GATE_TEST_PROGRAMS"

// built is where build has put the programs, if it has.
var built string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(built)
}

var build = sync.OnceValue(func() (err error) {
	if built, err = os.MkdirTemp("", "gate"); err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-o", built, "agentgate/cmd/gate", "agentgate/cmd/gate-server").CombinedOutput(); err != nil {
		return fmt.Errorf("%w:\n%s", err, out)
	}
	return nil
})

// isolate builds Gate and runs the test again with a network and processes of its own, so that the ports
// are free, nothing outside can be reached, and no process outlives it. Only that second run is inside.
func isolate(t *testing.T, host string) (_ machine, inside bool) {
	if os.Getenv(programs) != "" {
		home := os.Getenv("HOME")
		testhome.Fill(t, home)
		return machine{t, home, filepath.Join(home, "app")}, true
	}
	if testing.Short() {
		t.Skip("a real host takes a minute or two")
	}
	for _, program := range []string{host, "chromium", "unshare", "ip"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
			t.Skip(err)
		}
	}
	if err := build(); err != nil {
		t.Fatal(err)
	}
	home := testhome.Empty(t) // made out here, so that it is removed only after all that writes to it has ended
	cmd := exec.CommandContext(t.Context(), "unshare", "-rnp", "--kill-child", "--mount-proc", "sh", "-c", `ip link set lo up && "$@"; exit`, "sh",
		os.Args[0], "-test.v", "-test.timeout=20m", "-test.run=^"+strings.ReplaceAll(t.Name(), "/", "$/^")+"$", fmt.Sprint("-update-images=", *updateImages))
	cmd.Env = []string{programs + "=" + built, "PATH=" + built + ":" + os.Getenv("PATH"), "HOME=" + home, "SHELL=/bin/bash", "LANG=C.UTF-8"}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = t.Output(), t.Output(), &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Run(); err != nil {
		t.Error("the test failed in its namespaces:", err)
	}
	return machine{}, false
}

// A machine is a scratch home, with the terminal's view of it.
type machine struct {
	t         *testing.T
	home, app string
}

// sh runs a line in the app, as the person would in a terminal.
func (m machine) sh(line string) string {
	m.t.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Dir = m.app
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

// text returns a file below the home, or "" if it is not there.
func (m machine) text(name string) string {
	data, _ := os.ReadFile(filepath.Join(m.home, name))
	return string(data)
}

// serve starts a server and waits until it answers at address.
func (m machine) serve(address string, args ...string) {
	m.t.Helper()
	log := args[0] + ".log"
	out, err := os.Create(filepath.Join(m.home, log))
	if err != nil {
		m.t.Fatal(err)
	}
	defer out.Close()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = m.home, out, out
	if err := cmd.Start(); err != nil {
		m.t.Fatal(err)
	}
	if !eventually(func() bool {
		reply, err := http.Get(address + "/healthz")
		return err == nil && reply.Body.Close() == nil
	}) {
		m.t.Fatalf("%s does not answer:\n%s", args[0], m.text(log))
	}
}

// eventually waits for a condition. Its limit is only there to end a test that has failed.
func eventually(holds func() bool) bool {
	for end := time.Now().Add(3 * time.Minute); time.Now().Before(end); time.Sleep(150 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// holds expects a file below the home to have this text.
func (m machine) holds(name, want string) {
	m.t.Helper()
	if got := m.text(name); got != want {
		m.t.Errorf("%s holds %q, want %q", name, got, want)
	}
}
