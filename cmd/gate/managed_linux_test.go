package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// privateEtc gives a new mount namespace an /etc of its own, with the little that programs need to start.
const privateEtc = `ip link set lo up && cd "$0" && mkdir ssl && cp -RP /etc/ld.so.cache /etc/alternatives . && cp -RP /etc/ssl/certs ssl
echo 127.0.0.1 localhost > "$0/hosts" && touch "$0/private" && mount --bind "$0" /etc && cd "$OLDPWD" && exec "$@"`

// TestManaged runs the transcripts in testdata/managed: one with the hook alone, and one with each real
// agent CLI. Each has a mount namespace in which /etc is a scratch folder, and no network.
func TestManaged(t *testing.T) {
	const inside = "GATE_TEST_PRIVATE_ETC"
	for _, host := range []string{"hook", "claude", "codex", "gemini", "copilot", "qwen", "droid"} {
		t.Run(host, func(t *testing.T) {
			if os.Getenv(inside) != "" {
				runManagedScript(t, host)
				return
			}
			needed := []string{"unshare", "ip"}
			if host != "hook" {
				if needed = append(needed, host); testing.Short() {
					t.Skip("a real host is slow")
				}
			}
			for _, program := range needed {
				if _, err := exec.LookPath(program); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
					t.Skip(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), "unshare", "-rmn", "sh", "-c", privateEtc, t.TempDir(),
				os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^TestManaged$/^"+host+"$")
			cmd.Env = append(os.Environ(), inside+"=1")
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}

func runManagedScript(t *testing.T, host string) {
	if _, err := os.Stat("/etc/private"); err != nil {
		t.Fatal("this is the machine's own /etc")
	}
	params := agentParams(t, host)
	params.Dir, params.Files = "", []string{"testdata/managed/agent.txtar"}
	if host == "hook" {
		params.Files = []string{"testdata/managed/pins.txtar"}
	}
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		if err := os.WriteFile("/etc/passwd", []byte("root:x:0:0::"+env.WorkDir+"/dev:/bin/bash\n"), 0o644); err != nil {
			return err
		}
		return setup(env)
	}
	testscript.Run(t, params)
}
