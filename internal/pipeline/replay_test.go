package pipeline

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"agentgate/gate"
)

// questionMix is 91 calls in the mix that 59 real runs were asked about, by run. Where
// the count of a kind is known and its spread is not, each call has a run to itself.
func questionMix() (runs [][]string) {
	numbered := func(n int, format string) (calls []string) {
		for i := range n {
			calls = append(calls, strings.ReplaceAll(format, "#", strconv.Itoa(i)))
		}
		return calls
	}
	apart := func(calls []string) {
		for _, call := range calls {
			runs = append(runs, []string{call})
		}
	}
	runs = append(runs, numbered(13, "git push origin HEAD:main 2>&1 | tail -n 1#"))
	apart(numbered(7, "git push origin main"))
	for _, path := range numbered(8, "~/notes-#.md") {
		runs = append(runs, []string{"echo one >> " + path, "echo two >> " + path})
	}
	runs = append(runs, numbered(10, "echo '{\"hooks\":#}' > .claude/settings.json"))
	apart(numbered(2, "echo 'exit #' > .git/hooks/pre-commit"))
	apart(numbered(8, "gh issue comment # --body \"Call `parse(text, {strict: true})` first\""))
	apart(numbered(7, "git reset --hard"))
	runs = append(runs, numbered(6, "psql -d app -c 'ALTER TABLE users DROP COLUMN c#'"), slices.Repeat([]string{"vercel deploy --prod"}, 5))
	apart([]string{"psql -d app -c 'DELETE FROM users'", "npm publish"})
	apart(slices.Concat(numbered(8, "gh pr merge 1#"), numbered(7, "git push origin --delete old-#")))
	return runs
}

func TestAYesForTheRunSparesAThirdOfTheQuestions(t *testing.T) {
	inProject(t, gate.Allow, func(b *bench, _ string) {
		b.scope = gate.ForRun
		stopped := 0
		for i, run := range questionMix() {
			for _, command := range run {
				time.Sleep(time.Second)
				if reply, _ := b.Run(strings.NewReader(b.inRun(fmt.Sprint("run", i), command))); reply.Stdout != "" {
					stopped++
				}
			}
		}
		t.Logf("asked %d times", b.asked.Load())
		if stopped < 85 || b.asked.Load() > 60 {
			t.Errorf("Gate had a word on %d of 91 calls, and asked %d times", stopped, b.asked.Load())
		}
	})
}
