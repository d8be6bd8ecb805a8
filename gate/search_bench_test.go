package gate_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

// BenchmarkJudgingASearch reports the time to judge a search of 200,000 one-line files, over the time that the search takes.
// Half of the files are tracked and half are ignored by git. The one that the ignore file names comes last.
func BenchmarkJudgingASearch(b *testing.B) {
	const files = 200_000
	app := testhome.Empty(b) + "/app"
	testhome.Write(b, app, map[string]string{".gitignore": "/data/\n", "data/zz/people.csv": "alice\n"})
	for i := range files / 200 {
		fillFolder(b, fmt.Sprintf("%s/code/d%d", app, i), ".js")
		fillFolder(b, fmt.Sprintf("%s/data/d%d", app, i), ".json")
	}
	testhome.Git(b, app, "init -b main", "add -A")
	ignoring := gate.Policy{Ignore: []string{"*.csv\n/private/\nsecrets*\n"}}
	for _, c := range []struct {
		name, command string
		policy        gate.Policy
		want          gate.Verdict
	}{
		{"grep", "grep -r alice .", gate.Policy{}, gate.Pass},
		{"grep with an ignore file", "grep -r alice .", ignoring, gate.Deny},
		{"rg", "rg alice .", gate.Policy{}, gate.Pass},
		{"rg with an ignore file", "rg alice .", ignoring, gate.Pass},
	} {
		b.Run(c.name, func(b *testing.B) {
			words := strings.Fields(c.command)
			if _, err := exec.LookPath(words[0]); err != nil {
				b.Skip(err)
			}
			var judging, searching time.Duration
			for b.Loop() {
				start := time.Now()
				if d := judge(b, app, c.policy, sh(c.command)); d.Verdict != c.want {
					b.Fatalf("got %s, want %s. %s", d.Verdict, c.want, d.Reason)
				}
				judging, start = judging+time.Since(start), time.Now()
				search := exec.CommandContext(b.Context(), words[0], words[1:]...)
				search.Dir = app
				_ = search.Run() // finding nothing is an exit code of 1
				searching += time.Since(start)
			}
			b.ReportMetric(judging.Seconds()/searching.Seconds(), "judging/search")
			b.ReportMetric(searching.Seconds()/float64(b.N), "s/search")
		})
	}
}

// fillFolder gives a folder a hundred files. They are hard links to one, which are far quicker to make.
func fillFolder(b *testing.B, dir, extension string) {
	testhome.Write(b, dir, map[string]string{"f0" + extension: "one line\n"})
	for i := 1; i < 100; i++ {
		if err := os.Link(dir+"/f0"+extension, fmt.Sprint(dir, "/f", i, extension)); err != nil {
			b.Fatal(err)
		}
	}
}
