package pipeline

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/approval"
	"agentgate/internal/approval/connect"
	"agentgate/internal/approval/grant"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

// answer takes one call all the way, ledger included, and reports whether it was stopped.
func answer(stdin string) (stops bool) {
	_, stops = Hook{
		Deadline:      time.Minute,
		NewGate:       func(cfg config.Config, _ error) *gate.Gate { return &gate.Gate{Policy: cfg.For} },
		Connect:       func(cfg config.Config, sending func(string)) approval.Link { return connect.Open(cfg, sending) },
		Interruptible: func(ctx context.Context) context.Context { return ctx },
	}.Run(strings.NewReader(stdin))
	return stops
}

func toolCall(dir, tool string, input map[string]string) string {
	stdin, _ := json.Marshal(map[string]any{"hook_event_name": "PreToolUse", "cwd": dir, "tool_name": tool, "tool_input": input})
	return string(stdin)
}

// filled repeats a numbered line up to size.
func filled(line string, size int) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintf(&text, line, n)
	}
	return text.String()
}

// BenchmarkSize shows growth: where it is linear, MB/s stays level and B/op follows the size.
func BenchmarkSize(b *testing.B) {
	dir := filepath.Join(testhome.New(b), "app")
	run := func(name string, size int, stdin string) {
		b.Run(fmt.Sprintf("%s/%dKB", name, size/1000), func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			for b.Loop() {
				if answer(stdin) {
					b.Fatal("the call was stopped, so may not have been read to its end")
				}
			}
		})
	}
	for _, shape := range [][4]string{
		{"commands", "", "grep -c todo src/file%d.js | sort\n", ""},
		{"variables", "", "name%d=\"$PWD/some/value\"\n", ""},
		{"arguments", "wc -l", " src/file%d.js", ""},
		{"heredoc", "cat > out.txt <<'END'\n", "line %d of some text\n", "END"},
		{"python", "python3 - <<'END'\n", "print(len('row') + %d)\n", "END"},
		{"sql", "psql <<'END'\n", "INSERT INTO t VALUES (%d, 'a');\n", "END"},
		{"powershell", "Get-Location\n", "Get-Item src/file%d.js | Out-Null\n", ""},
	} {
		for _, size := range []int{1e3, 10e3, 100e3} { // at ten times that, some shapes pass a bound
			run(shape[0], size, toolCall(dir, "Bash", map[string]string{"command": shape[1] + filled(shape[2], size) + shape[3]}))
		}
	}
	for _, size := range []int{1e6, 10e6} {
		run("write", size, toolCall(dir, "Write", map[string]string{"file_path": dir + "/new.txt", "content": filled("line %d of some text\n", size)}))
	}
}

// BenchmarkGit compares a verdict, with its snapshot and record, to the one git command that it needs.
func BenchmarkGit(b *testing.B) {
	dir := testhome.Large(b, testhome.Empty(b), 100_000)
	testhome.Write(b, dir, map[string]string{"d1/f100": "changed\n", "d1/new.txt": "untracked\n"})
	for _, c := range [][2]string{
		{"git reset --hard", "status --porcelain --untracked-files=no"},
		{"git clean -fd", "status --porcelain --ignored=matching"},
		{"rm -rf d1", "status --porcelain --ignored=matching -- d1"},
	} {
		b.Run(c[0], func(b *testing.B) {
			stdin := toolCall(dir, "Bash", map[string]string{"command": c[0]})
			answer(stdin) // which takes the run's first checkpoint
			var verdict, alone time.Duration
			for b.Loop() {
				start := time.Now()
				stops := answer(stdin)
				between := time.Now()
				if err := exec.Command("git", append([]string{"--no-optional-locks", "-C", dir}, strings.Fields(c[1])...)...).Run(); err != nil || !stops {
					b.Fatal(err, stops)
				}
				verdict, alone = verdict+between.Sub(start), alone+time.Since(between)
			}
			b.ReportMetric(verdict.Seconds()*1000/float64(b.N), "ms/verdict")
			b.ReportMetric(float64(verdict)/float64(alone), "x-git")
		})
	}
}

// BenchmarkGrants shows that neither an ordinary call nor a granted one pays for the grants that are stored.
func BenchmarkGrants(b *testing.B) {
	for _, stored := range []int{1, 1000} {
		dir := filepath.Join(testhome.New(b), "app")
		grants := []gate.Grant{{Rule: "git.push-trunk", Target: "origin/main"}}
		for i := range stored - 1 {
			grants = append(grants, gate.Grant{Rule: "git.push-trunk", Target: fmt.Sprint("origin/release-", i)})
		}
		if err := grant.Give(grant.In(dir, ""), grants, "the desk"); err != nil {
			b.Fatal(err)
		}
		for name, command := range map[string]string{"ordinary": "npm test", "granted": "git push origin main"} {
			b.Run(fmt.Sprint(name, "/", stored), func(b *testing.B) {
				stdin := toolCall(dir, "Bash", map[string]string{"command": command})
				for b.Loop() {
					if answer(stdin) {
						b.Fatal("the call was stopped")
					}
				}
			})
		}
	}
}

// BenchmarkSettings shows how a call's time and memory grow with the rules and targets in the config.
func BenchmarkSettings(b *testing.B) {
	for _, count := range []int{20, 200, 2000} {
		for name, settings := range map[string]string{"rules": testhome.Settings(count, 0), "targets": testhome.Settings(0, count)} {
			b.Run(fmt.Sprint(name, "/", count), func(b *testing.B) {
				dir := filepath.Join(testhome.New(b), "app")
				if err := state.WriteFile(config.Path(), []byte(settings)); err != nil {
					b.Fatal(err)
				}
				stdin := toolCall(dir, "Bash", map[string]string{"command": "cd src && npm test 2>&1 | tail -n 20; psql -h db.test -c 'INSERT INTO t VALUES (1)'"})
				b.ReportAllocs()
				for b.Loop() {
					if answer(stdin) {
						b.Fatal("the call was stopped")
					}
				}
			})
		}
	}
}
