package released

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/server"
	"agentgate/internal/server/store"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/apitest"
)

func TestStateOpensWhole(t *testing.T) {
	if os.Getenv(role) != "tests" {
		_, _ = os.Stat(archivePath) // so that go test's cache notices a new archive
		isolate(t)
		return
	}
	archive, err := os.ReadFile(archivePath)
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]func(*testing.T){
		"settings": settingsApply, "ledger": ledgerVerifies, "undo": undoRestores, "review": reviewRemembers,
		"held": callIsHeld, "kills": killsHold, "runs": runKeepsItsProject, "shadow": shadowIsAccepted,
		"install": uninstallRestores, "server": serverServes,
	} {
		t.Run(name, func(t *testing.T) { inReleasedHome(t, archive, test) })
	}
}

const archivePath = "../../../testdata/released/home.tar.gz"

func settingsApply(t *testing.T) {
	contains(t, gate(t, "check", "--json", "npm publish"), "{\n  \"verdict\": \"deny\"", "Releases come from CI.")
	contains(t, gate(t, "check", "--json", "acme deploy"), "{\n  \"verdict\": \"ask\"", "acme.deploy")
	// Only a trusted .gate.toml can allow.
	contains(t, gate(t, "check", "--json", "terraform apply"), "{\n  \"verdict\": \"allow\"")
}

func ledgerVerifies(t *testing.T) {
	contains(t, gate(t, "audit", "verify"), "intact: 10 records", read(t, "anchor"))
	then := strings.Split(read(t, "events.jsonl"), "\n")
	now := slices.Collect(strings.Lines(gate(t, "audit", "--json", "--last", "0")))
	if len(now) != len(then) {
		t.Fatalf("%d events are listed, of %d", len(now), len(then))
	}
	for i := range then {
		apitest.Has(t, object(t, now[i]), object(t, then[i]))
	}
	gate(t, "kill")
	contains(t, gate(t, "audit", "verify", "--anchor", read(t, "anchor")), "intact: 11 records")
}

func object(t *testing.T, text string) (o apitest.Object) {
	if err := json.Unmarshal([]byte(text), &o); err != nil {
		t.Fatal(err)
	}
	return o
}

func undoRestores(t *testing.T) {
	contains(t, gate(t, "undo", "--list"), "rm -r notes", "3 files")
	gate(t, "undo", "--yes")
	contains(t, read(t, "app/notes/ideas.md"), "an idea")
	if target, err := os.Readlink("notes/latest"); target != "ideas.md" {
		t.Errorf("the link leads to %q: %v", target, err)
	}
	if info, err := os.Stat("notes/run.sh"); err != nil || info.Mode().Perm() != 0o755 {
		t.Errorf("the script came back as %v: %v", info, err)
	}
}

func reviewRemembers(t *testing.T) {
	contains(t, gate(t, "review", "--run", "editing"), "changed 1 file", "-version 2, unsaved", "+edition 2, unsaved")
	gate(t, "review", "--run", "editing", "--discard", "--yes")
	contains(t, read(t, "app/app.txt"), "version 2, unsaved")
	contains(t, read(t, "app/kept.txt"), "edition 1")
}

func callIsHeld(t *testing.T) {
	contains(t, gate(t, "approve", "--list"), "Codex in "+home+"/app", "kubectl delete namespace shop", "deletes Kubernetes resources")
}

func killsHold(t *testing.T) {
	const input = `{"command":"ls"}`
	for _, session := range []string{"killed-here", "killed-there"} {
		contains(t, hook(t, session, "app", "Bash", input), `"deny"`, "kill switch")
	}
	if answer := hook(t, "editing", "app", "Bash", input); answer != "" {
		t.Errorf("a run that nobody killed got %s", answer)
	}
}

// The run began in app, which the config confines, and is still held to it after a cd.
func runKeepsItsProject(t *testing.T) {
	const input = `{"file_path":"` + home + `/other/new.txt","content":""}`
	contains(t, hook(t, "editing", "other", "Write", input), `"deny"`)
	if answer := hook(t, "new", "other", "Write", input); answer != "" {
		t.Errorf("a run that began in the other project got %s", answer)
	}
}

func shadowIsAccepted(t *testing.T) {
	_, row, _ := strings.Cut(gate(t, "shadow", "--list"), "\n")
	id, _, _ := strings.Cut(row, " ")
	gate(t, "shadow", "--resume", id, "--accept")
	contains(t, read(t, "app/draft.txt"), "draft")
}

func uninstallRestores(t *testing.T) {
	gate(t, "uninstall", "claude")
	if got := read(t, ".claude/settings.json"); got != `{ "model": "opus" }` {
		t.Errorf("the settings came back as %s", got)
	}
}

// serverServes shows the server the key of the saved login, and the cookie of the phone that was signed in.
func serverServes(t *testing.T) {
	account, err := connect.Find(config.Config{})
	if err != nil {
		t.Fatal(err)
	}
	client := serve(t, account.URL)
	machine, phone := client.Machine(account.Secret.Key), client.With("Cookie", read(t, "cookie"))
	apitest.Has(t, machine.Must(t, "GET", "/api/mcp/mode?session=killed-there", nil), apitest.Object{"kill": true})
	apitest.Has(t, machine.Must(t, "GET", "/api/mcp/mode?session=asking", nil), apitest.Object{"kill": false})
	for status, wants := range map[string][]string{"denied": {"terraform destroy", "Not on a Friday."}, "approved": {"acme deploy"}} {
		history, _ := json.Marshal(phone.Must(t, "GET", "/api/v1/history?status="+status, nil))
		contains(t, string(history), append(wants, `"laptop"`, `"phone"`)...)
	}
}

// serve opens the server's data and answers requests in memory, on the test's clock.
func serve(t *testing.T, address string) apitest.Client {
	db, err := store.Open(t.Context(), state.ServerDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	base, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	app, err := server.New(t.Context(), db, server.Options{URL: base, Retention: 90 * 24 * time.Hour, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	return apitest.Client{URL: address, HTTP: &http.Client{Transport: inMemory{app.Handler()}}}
}

type inMemory struct{ http.Handler }

func (m inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	m.ServeHTTP(w, r)
	return w.Result(), nil
}
