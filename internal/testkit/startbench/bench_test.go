package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentgate/internal/testkit/testhome"
)

func built(b *testing.B) (bench, []program) {
	scratch := bench{b.TempDir()}
	programs, err := scratch.prepare("")
	if err != nil {
		b.Fatal(err)
	}
	return scratch, programs
}

// BenchmarkRules times whole processes with 2,000 rules against those with 20.
func BenchmarkRules(b *testing.B) {
	scratch, programs := built(b)
	for _, count := range []int{20, 2000} {
		config := b.TempDir()
		testhome.Write(b, config, map[string]string{"gate/config.toml": testhome.Settings(count, 0)})
		programs = append(programs, program{argv: append(slices.Clone(programs[1].argv), "--config-home", config)})
	}
	for b.Loop() {
		results, err := scratch.race(programs, scratch.calls()[1], 300)
		if err != nil || results[3].answer != "pass" {
			b.Fatal(err, results)
		}
		b.ReportMetric(results[3].ms(50)/results[2].ms(50), "x-20-rules")
	}
}

// BenchmarkRun replays an agent run with checkpoints on: the everyday shell calls of the labelled cases,
// a read or an edit after each, and a new prompt after every twenty. None of the calls is carried out.
func BenchmarkRun(b *testing.B) {
	_, programs := built(b)
	cases, err := os.ReadFile("../../../testdata/cases/blind-everyday.jsonl")
	if err != nil {
		b.Fatal(err)
	}
	commands := gjson.GetBytes(cases, "..#.command").Array()
	app := filepath.Join(testhome.New(b), "app")
	send := func(p program, event map[string]any) time.Duration {
		event["session_id"], event["cwd"] = "bench", app
		stdin, _ := json.Marshal(event)
		cmd, start := exec.Command(p.argv[0], p.argv[1:]...), time.Now()
		cmd.Dir, cmd.Stdin = app, strings.NewReader(string(stdin))
		if _, err := cmd.Output(); err != nil {
			b.Fatal(err)
		}
		return time.Since(start)
	}
	var empty, all, shell result
	call := func(tool string, input map[string]string) {
		event := map[string]any{"hook_event_name": "PreToolUse", "tool_use_id": fmt.Sprint("toolu_", len(all.times)), "tool_name": tool, "tool_input": input}
		empty.times, all.times = append(empty.times, send(programs[0], event)), append(all.times, send(programs[1], event))
		if tool == "Bash" {
			shell.times = append(shell.times, all.times[len(all.times)-1])
			event["hook_event_name"], event["tool_response"] = "PostToolUse", map[string]string{"stdout": ""}
			send(programs[1], event)
		}
	}
	for b.Loop() {
		for i, command := range commands {
			if i%20 == 0 {
				send(programs[1], map[string]any{"hook_event_name": "UserPromptSubmit", "prompt": "Go on."})
			}
			call("Bash", map[string]string{"command": command.Str})
			call([]string{"Read", "Edit"}[i%2], map[string]string{"file_path": filepath.Join(app, "src/app.js"), "new_string": "run()"})
		}
	}
	b.ReportMetric(all.ms(50)/empty.ms(50), "x-empty-median")
	b.ReportMetric(shell.ms(50)/empty.ms(50), "x-empty-shell-median")
	b.ReportMetric(all.ms(99)/empty.ms(50), "x-empty-p99")
}
