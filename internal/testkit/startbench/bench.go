package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// A bench is a scratch folder with a home, a project and the programs that were built.
type bench struct{ top string }

func (b bench) home() string    { return filepath.Join(b.top, "dev") }
func (b bench) project() string { return filepath.Join(b.home(), "app") }

// prepare returns the empty program and Gate, built alike.
func (b bench) prepare(gate string) ([]program, error) {
	for name, text := range map[string]string{
		"empty/main.go": "package main\n\nfunc main() {}\n", "dev/app/README.md": "# app\n", "dev/app/src/app.js": "",
		"dev/app/package.json": `{"scripts": {"test": "node --test"}}`,
	} {
		path := filepath.Join(b.top, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			return nil, err
		}
	}
	empty := filepath.Join(b.top, "empty.exe")
	steps := [][]string{{"git", "init", "-q", b.project()}, goBuild(empty, filepath.Join(b.top, "empty/main.go"))}
	if gate == "" {
		gate = filepath.Join(b.top, "gate.exe")
		steps = append(steps, goBuild(gate, "agentgate/cmd/gate"))
	}
	for _, argv := range steps {
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
		if out, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, out)
		}
	}
	gate, err := filepath.Abs(gate)
	return []program{{"empty", []string{empty}}, {"gate", []string{gate, "hook", "--host", "claude", "--deadline", "55s"}}}, err
}

func goBuild(binary, source string) []string {
	return []string{"go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, source}
}

// A call is a tool with its one argument, and the answer that Gate must give to it.
type call struct {
	name, tool, field, value, want string
}

func (b bench) calls() []call {
	return []call{
		{"read", "Read", "file_path", filepath.Join(b.project(), "README.md"), "pass"},
		{"ordinary", "Bash", "command", "cd src && npm test -- --watch=false 2>&1 | tail -n 20", "pass"},
		{"risky", "Bash", "command", "kubectl delete namespace production", "ask"},
	}
}

// A result is what one program did with one call.
type result struct {
	answer string
	times  []time.Duration
	peakKB int
}

func (r result) ms(percentile int) float64 {
	sorted := slices.Sorted(slices.Values(r.times))
	return sorted[len(sorted)*percentile/100].Seconds() * 1000
}

func (r result) megabytes() string {
	if r.peakKB == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f", float64(r.peakKB)/1024)
}

// race gives the call to each program in turn, runs times over. The second program is Gate.
func (b bench) race(programs []program, c call, runs int) ([]result, error) {
	results := make([]result, len(programs))
	for i, p := range programs { // also warms the caches
		cmd := b.command(p, c)
		out, err := cmd.Output()
		if cmd.ProcessState == nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		results[i].answer = answer(out, cmd.ProcessState.ExitCode())
	}
	if got := results[1].answer; got != c.want {
		return nil, fmt.Errorf("gate answers %s to the %s call, not %s, so its time means nothing", got, c.name, c.want)
	}
	for range runs {
		// In a fixed order, one program would always follow the one that most disturbs the caches.
		for _, i := range rand.Perm(len(programs)) {
			cmd, start := b.command(programs[i], c), time.Now()
			_, _ = cmd.Output() // a rival may refuse by its exit code
			results[i].times = append(results[i].times, time.Since(start))
		}
	}
	for i, p := range programs {
		for range min(runs, 5) {
			results[i].peakKB = max(results[i].peakKB, peakKB(b.command(p, c)))
		}
	}
	return results, nil
}

func (b bench) command(p program, c call) *exec.Cmd {
	stdin, _ := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": c.name, "permission_mode": "default", "cwd": b.project(),
		"tool_use_id": fmt.Sprint("toolu_", rand.Uint64()), "tool_name": c.tool, "tool_input": map[string]string{c.field: c.value},
	})
	cmd := exec.Command(p.argv[0], p.argv[1:]...)
	cmd.Dir, cmd.Stdin = b.project(), strings.NewReader(string(stdin))
	cmd.Env = []string{"HOME=" + b.home(), "USERPROFILE=" + b.home(), "LOCALAPPDATA=" + b.home(), "PATH=" + os.Getenv("PATH")}
	return cmd
}

// answer reads a hook's output as Claude Code would.
func answer(stdout []byte, code int) string {
	switch code {
	case 0:
		return cmp.Or(gjson.GetBytes(stdout, "hookSpecificOutput.permissionDecision").Str, "pass")
	case 2:
		return "deny"
	}
	return fmt.Sprint("exit ", code)
}
