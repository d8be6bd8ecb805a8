package released

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"agentgate/internal/cli"
)

// home is where the release wrote its state, which is bound to paths by hashes and seals.
const home = "/home/dev"

// role tells a copy of the test binary what to be: "gate", or "tests" in their own namespaces.
const role = "GATE_TEST_ROLE"

func TestMain(m *testing.M) {
	if os.Getenv(role) == "gate" {
		os.Exit(cli.Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	m.Run()
}

// isolate runs the test again where it can mount its own /home and has no network.
func isolate(t *testing.T) {
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = []string{role + "=tests", "HOME=" + home, "PATH=" + os.Getenv("PATH")}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		// A process namespace ends the kill watcher that a hook leaves running.
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.CombinedOutput()
	_, ran := errors.AsType[*exec.ExitError](err)
	unavailable := !ran || bytes.Contains(out, []byte(noMount))
	switch {
	case err == nil:
	case unavailable && os.Getenv("GATE_TEST_ALL") != "1":
		t.Skipf("this needs user namespaces: %v\n%s", err, out)
	default:
		t.Errorf("%v:\n%s", err, out)
	}
}

const noMount = "cannot mount a private /home"

// inReleasedHome runs a test in a fresh copy of the home, a minute after the release last wrote to it.
func inReleasedHome(t *testing.T, archive []byte, test func(*testing.T)) {
	if os.Getpid() != 1 {
		t.Fatal(role, "is set outside the test's own namespaces")
	}
	if err := syscall.Mount("home", "/home", "tmpfs", 0, ""); err != nil {
		t.Fatal(noMount, err)
	}
	unpack := exec.Command("tar", "-xzmpf", "-", "-C", "/home")
	unpack.Stdin = bytes.NewReader(archive)
	if out, err := unpack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Chdir(home + "/app")
	made, err := time.Parse(time.RFC3339, read(t, "made"))
	if err != nil {
		t.Fatal(err)
	}
	// The first use of signals starts a goroutine that never ends, so it must not be in the bubble.
	_, stop := signal.NotifyContext(t.Context(), os.Interrupt)
	stop()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(made) + time.Minute)
		test(t)
	})
}

// read returns a file of the home without the space around it.
func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(home + "/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(data))
}

// gate runs a command on the test's clock.
func gate(t *testing.T, args ...string) string {
	t.Helper()
	var out strings.Builder
	if code := cli.Main(args, strings.NewReader(""), &out, &out); code != 0 {
		t.Fatalf("gate %q exits with %d:\n%s", args, code, &out)
	}
	return out.String()
}

// hook returns the answer to a call. It is a process on the real clock, so ask it only about what does not age.
func hook(t *testing.T, session, dir, tool, input string) string {
	t.Helper()
	cmd := exec.Command("/proc/self/exe", "hook", "--host", "claude")
	cmd.Env = append(os.Environ(), role+"=gate")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","session_id":%q,"cwd":%q,"tool_name":%q,"tool_input":%s}`,
		session, home+"/"+dir, tool, input))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from:\n%s", want, got)
		}
	}
}
