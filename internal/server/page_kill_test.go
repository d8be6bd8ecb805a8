package server

import (
	"testing"

	"agentgate/internal/testkit/apitest"
)

// acknowledge does what a machine's watcher does: it fetches the state, and then names it.
func acknowledge(t *testing.T, machine apitest.Client) {
	t.Helper()
	state := machine.Must(t, "GET", "/api/mcp/mode?watch=&wait=100", nil)
	machine.Must(t, "GET", "/api/mcp/mode?wait=100&watch="+state["version"].(string), nil)
}

func TestPageSaysWhichMachinesHaveTheKill(t *testing.T) {
	f := start(t)
	builder := f.anyone.Machine(f.newKey("build-box"))
	acknowledge(t, f.machine)
	b := openApp(f)
	b.press("Stop all")
	b.shows(".reach", "has not reached 2 machines yet", "build-box (never connected) and laptop (seen ")

	acknowledge(t, f.machine)
	b.shows(".reach", "has not reached 1 machine yet", "working on build-box (never connected).", "Confirmed by laptop.")
	b.becomes(`text(".standing .pill")`, "Stop not confirmed | Stopped")
	b.lacks("All agents are stopped")

	acknowledge(t, builder)
	b.shows(".reach", "All agents are stopped. Confirmed by build-box and laptop.")
}

func TestPageKeepsOneRunStoppedPastStopAll(t *testing.T) {
	f := start(t)
	b := openApp(f)
	f.machine.Ask(t, "run-1", "git reset --hard")
	b.confirm("Stop every agent on laptop", "Stop")
	b.press("Stop all")
	b.sees("Resume all")
	b.confirm("Keep stopped VS Code", "Stop")

	b.press("Resume every agent on laptop")
	b.shows("dialog", "It stays stopped by Stop all.")
	b.press("Resume")
	b.becomes(`text("#toast")`, "It stays stopped by Stop all.")

	b.press("Resume all")
	b.shows("dialog", "1 run that you stopped separately will stay stopped.")
	b.press("Resume")
	b.until(`control("Stop all")`)
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode?session=run-1", nil), object{"kill": true})
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode?session=run-2", nil), object{"kill": false})
}

func TestPageTellsRunsApart(t *testing.T) {
	f := start(t)
	b := openApp(f)
	// Codex starts its ids with the time.
	const early, late = "019b6a3e-11aa-7c10-8000-5f0d21c4a7e1", "019b6a3e-52bb-7c10-8000-9e3b70d8b2f4"
	for _, session := range []string{early, late} {
		f.poseCommand(session, "git reset --hard", object{"repo": "app", "branch": "main"})
	}
	b.becomes(`text(".card .run")`, "run c4a7e1 | run d8b2f4")
	b.shows(".nested", "run c4a7e1 app · main", "run d8b2f4 app · main")
	b.confirm("Stop VS Code (run d8b2f4)", "Stop")
	b.shows(".card:last-child .state", "Stopped")
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode?session="+early, nil), object{"kill": false})
}
