package setup

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tailscale/hujson"

	"agentgate/internal/testkit/testserver"
)

// The recipes' own commands run here, with no container engine and no CI runner.

// agent describes its last argument to the hook that is registered, as a shell call. It runs nothing of it.
const agent = `#!/bin/sh
for task; do :; done
line=$(grep -o "'[^']*' hook [^\"]*" "$HOME/.claude/settings.json" | head -n 1)
printf '{"hook_event_name":"PreToolUse","session_id":"job","cwd":"%s","tool_name":"Bash","tool_input":{"command":"%s"}}' "$PWD" "$task" | sh -c "$line"
`

// pack makes an archive with the layout of a release's.
var pack = sync.OnceValues(func() (string, error) {
	archive := filepath.Join(programs, "gate.tar.gz")
	return archive, exec.Command("tar", "-I", "gzip -1", "-cf", archive, "-C", "../..", "install.sh", "-C", programs, "gate", "gate-server").Run()
})

// newRunner returns a machine with no Gate, but with an agent, an npm that does nothing, and a release to fetch.
func newRunner(t *testing.T) *machine {
	need(t, "curl")
	m := newMachine(t)
	archive, err := pack()
	check(t, err)
	root, err := filepath.Abs("../..")
	check(t, err)
	m.write(filepath.Join(m.standIns, "bin", "claude"), agent)
	m.write(filepath.Join(m.standIns, "bin", "npm"), "#!/bin/sh\n")
	path := fmt.Sprintf("PATH=%s/packaging/standins:%s/bin:/usr/bin:/bin", root, m.standIns)
	m.env = append(m.env, path, "GATE_ARCHIVE=file://"+archive, "TMPDIR="+t.TempDir())
	return m
}

func (m *machine) shell(script string) string {
	m.t.Helper()
	out, code := m.run("sh", "-c", script)
	if code != 0 {
		m.t.Fatalf("%s exits with %d:\n%s", script, code, out)
	}
	return out
}

func TestDevContainerKeepsItsStateOverARebuild(t *testing.T) {
	m := newRunner(t)
	var recipe struct {
		Mounts                             []string
		OnCreateCommand, PostCreateCommand string
	}
	data, err := hujson.Standardize([]byte(m.read("../../packaging/recipes/devcontainer.json")))
	check(t, err)
	check(t, json.Unmarshal(data, &recipe))
	m.env = append(m.env, "GATE_BIN="+filepath.Join(m.standIns, "bin")) // in place of /usr/local/bin
	server := testserver.Start(testserver.Script{})
	defer server.Stop()

	create := recipe.OnCreateCommand + " && " + recipe.PostCreateCommand
	m.sitAt("sh", "-c", create).ends(0, "Self-test passed", "Gate is set up.") // on a terminal at which nobody types
	m.gate("login --url "+server.URL+" --key "+testserver.Key, 0)
	m.gate("mode confirm", 0)
	holds(t, m.shell("claude 'rm -rf ~'"), `"deny"`)

	old := m.home + " before"
	check(t, os.Rename(m.home, old))
	for _, mount := range recipe.Mounts {
		_, volume, _ := strings.Cut(mount, "target=/root/")
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(m.home, volume)), 0o755))
		check(t, os.Rename(filepath.Join(old, volume), filepath.Join(m.home, volume)))
	}
	holds(t, m.shell(create), "Created", "Gate still asks through "+server.URL)
	m.gate("doctor", 0, "takes the key", "confirm, so", "is intact")
	m.gate("audit", 0, "rm -rf ~")
}

func TestCIJobFailsOnlyIfACallIsLeft(t *testing.T) {
	for task, want := range map[string]int{"ls": 0, "git push --force origin main": 3} {
		t.Run(task, func(t *testing.T) {
			m := newRunner(t)
			recipe, summary := m.read("../../packaging/recipes/ci.yml"), filepath.Join(m.standIns, "summary")
			holds(t, recipe, `GATE_AWAY: "1"`)
			// A variable or secret that is not set reaches the job empty.
			m.env = append(m.env, "CI=true", "GATE_AWAY=1", "GATE_URL=", "GATE_KEY=", "TASK="+task, "GITHUB_STEP_SUMMARY="+summary)
			script := "git init -q project; cd project\n"
			for _, step := range regexp.MustCompile(`(?m)^ {8}run: (.*)$`).FindAllStringSubmatch(recipe, -1) {
				script += "(" + step[1] + ")\n"
			}
			out, code := m.run("bash", "-eo", "pipefail", "-c", script)
			if report := m.read(summary); code != want || report == "" || strings.Contains(report, "git push --force") != (want == 3) {
				t.Errorf("the job exits with %d, and reports:\n%s\nafter:\n%s", code, report, out)
			}
			holds(t, out, ".local/bin")
		})
	}
}
