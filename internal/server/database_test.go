package server

import (
	"bufio"
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"modernc.org/sqlite"

	"agentgate/internal/sys/wire"
	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/pgtest"
)

// A pair is a machine on one server and a phone on another, or on the same.
type pair struct {
	hooks          *fixture
	machine, phone apitest.Client
}

func newPair(t *testing.T, hooksDatabase, phoneDatabase string) pair {
	dir := filepath.Join(t.TempDir(), "data")
	hooks, phones := startOn(t, dir, hooksDatabase, ""), startOn(t, dir, phoneDatabase, "")
	return pair{hooks, hooks.anyone.Machine(phones.newKey("laptop")), phones.signedIn("phone")}
}

// hold starts a waiting hook and a watcher. Neither ever asks again, so only a server that
// wakes them passes. The function that it returns approves and stops, and logs how long those took.
func (p pair) hold(t *testing.T) (decide func()) {
	id, version := p.machine.Ask(t, "s", "rm a"), poll(t, p.machine, "")
	verdict := p.hooks.waiter(p.machine, id)
	watcher := p.hooks.later(modeEvent, func() (object, error) {
		reply, err := p.machine.Try("GET", "/api/mcp/mode?watch="+version, nil)
		return reply.Body, err
	})
	return func() {
		t.Helper()
		began := time.Now()
		p.phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
		p.phone.Must(t, "PUT", "/api/v1/kill", object{"on": true})
		has(t, <-verdict, object{"value": "yes"})
		state := <-watcher
		has(t, state, object{"kill": true})
		t.Logf("the answer and the kill arrived in %v", time.Since(began).Round(time.Millisecond))
		poll(t, p.machine, state["version"].(string))
		has(t, first(p.phone.Must(t, "GET", "/api/v1/agents", nil), "kills"), object{"unconfirmed": []any{}})
		p.phone.Must(t, "PUT", "/api/v1/kill", object{"on": false})
	}
}

func (f *fixture) healthy() bool {
	return must(f.anyone.Try("GET", "/healthz", nil)).Status == http.StatusOK
}

// burst sends requests side by side, so that every connection of a pool is used.
func (p pair) burst(t *testing.T) {
	var group sync.WaitGroup
	for range 30 {
		group.Go(func() {
			if _, err := p.machine.TryTool("send_notification", object{"title": "Done"}); err != nil {
				t.Error(err)
			}
			if reply, err := p.phone.Try("GET", "/api/v1/history", nil); reply.Status != http.StatusOK {
				t.Error(reply, err)
			}
		})
	}
	group.Wait()
}

func TestOnPostgreSQL(t *testing.T) {
	postgres := pgtest.Start(t)
	for name, test := range map[string]func(*testing.T, *pgtest.Server, string){
		"frozen connections": testFrozenConnections, "dropped connections": testDroppedConnections,
		"PgBouncer": testPgBouncer, "restore": testPostgresRestore, "roll call": testRollCallAcrossServers, "a team": testTeamAcrossServers,
	} {
		t.Run(name, func(t *testing.T) { test(t, postgres, postgres.Database(t)) })
	}
}

func testFrozenConnections(t *testing.T, postgres *pgtest.Server, database string) {
	proxy := postgres.Proxy(t, database)
	p := newPair(t, proxy.URL, database)
	p.burst(t)
	decide := p.hold(t)
	proxy.Freeze()
	decide()
	if log := p.hooks.log.String(); !strings.Contains(log, "gone silent") {
		t.Errorf("the log does not say why: %s", log)
	}
	p.burst(t)

	eventually(t, "a freeze to fail the health check", func() bool { proxy.Freeze(); return !p.hooks.healthy() })
	eventually(t, "the server to heal", p.hooks.healthy)
}

func testDroppedConnections(t *testing.T, postgres *pgtest.Server, database string) {
	p := newPair(t, database, database)
	for range 3 {
		p.burst(t)
		postgres.Run(t, "psql", database, "-c", `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()`)
	}
	p.hold(t)()
}

func testPgBouncer(t *testing.T, postgres *pgtest.Server, database string) {
	pooled := postgres.PgBouncer(t, database)
	p := newPair(t, pooled, pooled)
	p.burst(t)
	p.hold(t)()
	eventually(t, "the server to see the pooler", func() bool { return strings.Contains(p.hooks.log.String(), "a pooler") })
	eventually(t, "the server to be healthy", p.hooks.healthy)
}

func testRollCallAcrossServers(t *testing.T, _ *pgtest.Server, database string) {
	p := newPair(t, database, database)
	id := askAsGate(t, p.machine, "rm a", object{"waitMs": 600_000})
	verdict := p.hooks.waiter(p.machine, id)
	p.phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	has(t, <-verdict, object{"value": "yes"})

	id = askAsGate(t, p.machine, "rm b", object{"waitMs": 600_000})
	p.hooks.waitAndDie(p.machine, id)
	has(t, p.phone.Want(t, 409, "POST", apitest.AnswerPath(id), object{"value": "yes"})["question"], object{"cause": "gone"})
}

func testTeamAcrossServers(t *testing.T, _ *pgtest.Server, database string) {
	p := newPair(t, database, database)
	p.testTeamPolicyReachesAWatcher(t)
	p.testExportSkipsNothing(t)
	p.machine.Must(t, "PUT", wire.StatusPath, statusOf("1.0.0", 1))
	has(t, fleetOf(t, p.phone)["laptop"].(object)["status"], object{"version": "1.0.0"})
}

// restoreUnder goes back to a copy while a page is open, and then uses the servers again.
func (p pair) restoreUnder(t *testing.T, restore func()) {
	p.burst(t)
	page := bufio.NewScanner(get(t, p.phone, "/api/v1/events"))
	p.hold(t)()
	read := must(p.hooks.store.LastRecord(t.Context()))
	restore()
	for page.Scan() && !strings.Contains(page.Text(), `"kind":"reset"`) {
		continue
	}
	if page.Text() == "" {
		t.Errorf("the page was not told to load again: %v", page.Err())
	}
	has(t, p.phone.Must(t, "GET", "/api/v1/history", nil), object{"questions": []any{}})
	has(t, exported(t, p.phone, read)[0], object{"kind": "database", "outcome": "restored"})
	p.hold(t)()
}

func testPostgresRestore(t *testing.T, postgres *pgtest.Server, database string) {
	p, dump := newPair(t, database, database), filepath.Join(t.TempDir(), "dump")
	postgres.Run(t, "pg_dump", database, "--format=custom", "--file", dump)
	p.restoreUnder(t, func() { postgres.Run(t, "pg_restore", database, "--clean", "--single-transaction", dump) })
}

func TestSQLiteRestoreUnderARunningServer(t *testing.T) {
	p, older := newPair(t, "", ""), filepath.Join(t.TempDir(), "older.db")
	db := must(sql.Open("sqlite", filepath.Join(p.hooks.dir, "gate.db")+"?_pragma=busy_timeout(10000)"))
	defer db.Close()
	must(db.Exec(`VACUUM INTO $1`, older))
	p.restoreUnder(t, func() { // as the sqlite3 shell's .restore does
		conn := must(db.Conn(t.Context()))
		defer conn.Close()
		must(0, conn.Raw(func(driver any) error {
			restore := must(driver.(interface {
				NewRestore(string) (*sqlite.Backup, error)
			}).NewRestore(older))
			must(restore.Step(-1))
			return restore.Finish()
		}))
	})
}
