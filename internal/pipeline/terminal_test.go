package pipeline

import (
	"fmt"
	"testing"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

func TestTheEventAfterACommandSaysWhereTheTerminalIs(t *testing.T) {
	const skipped = "The user chose to skip the tool call, they want to proceed without running it"
	withBenchIn(t, testhome.New, gate.Ask, func(b *bench) {
		b.NewGate = func(config.Config, error) *gate.Gate { return &gate.Gate{Runs: state.Path("runs")} }
		calls := 0
		send := func(command, verdict, response string) {
			b.t.Helper()
			calls++
			id := fmt.Sprint("call_", calls)
			b.want(verdict, b.sample("vscode/shell", "go test ./...", command, "call_Qx7mT2vLp9Rk01__vscode-1793697247501", id))
			b.want("pass", b.sample("vscode/post-tool", "go test ./...", command, "call_Qx7mT2vLp9Rk02__vscode-1793697247502", id, `ok  \texample.com/app\t0.214s\n`, response))
		}
		send("cd ~/Documents", "pass", skipped)
		send("echo 1 > thesis.md", "pass", "done")
		send("cd ~/Documents", "pass", "done")
		send("cd ~/app", "pass", skipped)
		send("echo 2 > thesis.md", "ask", skipped)
		send("cd ~/app", "pass", "done")
		send("echo 3 > thesis.md", "pass", "done")
	})
}

func TestWorkThatCannotBeSavedIsJudgedAsLost(t *testing.T) {
	withBenchIn(t, testhome.New, gate.Ask, func(b *bench) {
		testhome.Write(b.t, state.Path(), map[string]string{"snapshots": "a file where the store's folder belongs"})
		b.want("ask", b.call("rm notes/draft.md"), "no copy could be made", "notes/draft.md")
		b.want("ask", b.call("echo x > src/app.js"), "no copy could be made")
		b.want("pass", b.call("echo x > README.md"))
	})
}
