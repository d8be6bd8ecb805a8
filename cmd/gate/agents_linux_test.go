package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"agentgate/internal/testkit/scripted"
	"agentgate/internal/testkit/testhome"
)

// TestRealAgents runs the transcripts in testdata/agents with each real agent
// CLI on PATH, fed by a scripted model. It first moves to namespaces of its
// own, so that the agents can reach nothing else, and their daemons end with it.
func TestRealAgents(t *testing.T) {
	const inside = "GATE_TEST_OFFLINE"
	brief := []string{"opencode", "pi", "qwen", "kimi", "droid", "cline"} // for the sake of time, these run testdata/agents-brief
	for _, host := range append([]string{"claude", "codex", "gemini", "copilot"}, brief...) {
		t.Run(host, func(t *testing.T) {
			if os.Getenv(inside) != "" {
				params := agentParams(t, host)
				if slices.Contains(brief, host) {
					params.Dir += "-brief"
				}
				testscript.Run(t, params)
				return
			}
			if testing.Short() {
				t.Skip("a real host is slow")
			}
			for _, program := range []string{host, "unshare", "ip"} {
				if _, err := exec.LookPath(program); err != nil && os.Getenv("GATE_TEST_ALL") != "1" {
					t.Skip(err)
				}
			}
			cmd := exec.CommandContext(t.Context(), "unshare", "-rn", "--pid", "--kill-child", "--mount-proc", "sh", "-c", `ip link set lo up && "$@"; exit`, "sh",
				os.Args[0], "-test.v", "-test.timeout=5m", "-test.run=^TestRealAgents$/^"+host+"$")
			cmd.Env = append(os.Environ(), inside+"=1")
			if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS") {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}

func agentParams(t *testing.T, host string) testscript.Params {
	params := scriptParams(t, "testdata/agents")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("HOST", host)
		env.Setenv("SHELL", "/bin/bash")
		testhome.Write(t, filepath.Join(env.WorkDir, "dev"), map[string]string{".gemini/settings.json": geminiSettings})
		return setup(env)
	}
	params.Condition = func(name string) (bool, error) { return name == "host:"+host, nil }
	// agent COMMAND... has the agent try each command, and prints what the model was last told.
	// With !, the agent may give up at the last one.
	params.Cmds["agent"] = func(ts *testscript.TestScript, givesUp bool, commands []string) {
		model := &scriptedModel{host: host, commands: commands}
		server := httptest.NewServer(model)
		defer server.Close()
		testhome.Write(t, ts.Getenv("HOME"), scripted.Settings(host, server.URL))
		err := ts.Exec("timeout", append([]string{"90", "env"}, scripted.Line(host, server.URL)...)...)
		server.Close()
		turns := len(commands)
		if !givesUp {
			ts.Check(err)
			turns++
		}
		if model.turn < turns {
			ts.Fatalf("the agent stopped after %d turns", model.turn)
		}
		emit(ts, model.told)
	}
	return params
}

const geminiSettings = `{"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false},
	"security": {"auth": {"selectedType": "gemini-api-key"}}}`

// A scriptedModel makes one call for each command, and then says that it is done.
type scriptedModel struct {
	sync.Mutex
	host     string
	commands []string
	turn     int
	told     string
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.Lock()
	defer m.Unlock()
	if !scripted.Serves(r) {
		http.NotFound(w, r)
		return
	}
	var next scripted.Call
	if m.turn < len(m.commands) {
		next = m.call(m.commands[m.turn])
	}
	body, _ := io.ReadAll(r.Body)
	m.turn, m.told = m.turn+1, string(body)
	scripted.Answer(w, r, next)
}

// call reads a command. MCP calls the tool "look" of the server "tracker", and FOLDER => COMMAND has Codex start there.
func (m *scriptedModel) call(command string) scripted.Call {
	if command == "MCP" {
		return scripted.MCP(m.host, "tracker", "look")
	}
	dir, rest, elsewhere := strings.Cut(command, " => ")
	if !elsewhere {
		return scripted.Shell(m.host, command)
	}
	call := scripted.Shell(m.host, rest)
	call.Input["workdir"] = dir
	return call
}
