package server

import (
	"database/sql"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"agentgate/internal/testkit/apitest"
)

// redate makes it look as if a question that has ended was asked at that time, and waited for seven seconds.
func (f *fixture) redate(id string, asked time.Time) {
	db := must(sql.Open("sqlite", filepath.Join(f.dir, "gate.db")+"?_pragma=busy_timeout(60000)&_pragma=synchronous(off)"))
	defer db.Close()
	must(db.Exec(`UPDATE questions SET created_at = $1, settled_at = $1 + 7000 WHERE id = $2`, asked.UnixMilli(), id))
}

func (b *tab) moveTo(zone string) {
	must(chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone}))
}

func TestPageChartCountsWhatItsFiltersFind(t *testing.T) {
	f := start(t)
	tablet := f.signedIn("tablet")
	answer := func(session, command, value string) string {
		id := f.machine.Ask(t, session, command)
		tablet.Must(t, "POST", apitest.AnswerPath(id), object{"value": value})
		return id
	}
	f.redate(answer("run-1", "git stash clear", "no"), time.Now().AddDate(0, 0, -40)) // before the chart begins
	answer("run-1", "git reset --hard", "no")
	answer("run-2", "git clean -fd", "yes")
	answer("run-2", "npm publish", "yes")
	f.machine.Tool(t, "send_notification", object{"title": "The build is done"})
	tablet.Must(t, "PUT", "/api/v1/kill", object{"on": true})
	f.machine.Ask(t, "run-3", "terraform destroy")

	b := openApp(f)
	b.press("History")
	b.becomes(`text(".totals a")`, "Approved 2 | Denied 1 | Stopped 1 | Notice 1")
	for _, total := range []struct{ link, entries string }{
		{"Approved 2", "npm publish | git clean -fd"}, {"Denied 1", "git reset --hard"}, {"Stopped 1", "terraform destroy"}, {"Notice 1", "The build is done"},
	} {
		b.press(total.link)
		b.becomes(`text(".entry .what")`, total.entries)
	}

	t.Log("the search is in the address, and a row says who answered")
	b.press("History")
	b.counts(".entry", 6)
	b.write("[type=search]", "GIT tablet")
	b.choose(".filters select", "denied")
	b.becomes("location.hash", "#/history?q=GIT+tablet&status=denied")
	b.do(chromedp.Reload())
	b.becomes(`text(".entry .what, .entry .by")`, "git reset --hard | By tablet | git stash clear | By tablet")

	t.Log("one run")
	b.press("git reset --hard", "run-1")
	b.holds("[type=search]", "")
	b.becomes(`text(".entry .what")`, "git reset --hard | git stash clear")
	b.press("Run run-1")
	b.counts(".entry", 6)
}

func TestPageFindsADayAcrossDaylightSaving(t *testing.T) {
	f := start(t)
	tablet := f.signedIn("tablet")
	// Berlin's clocks go forward on 29 March 2037, so that day has 23 hours.
	for _, asked := range []string{"2037-03-28T23:30:00+01:00", "2037-03-29T00:30:00+01:00", "2037-03-29T23:30:00+02:00", "2037-03-30T00:30:00+02:00"} {
		id := f.machine.Ask(t, "run", asked[5:16])
		tablet.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
		f.redate(id, must(time.Parse(time.RFC3339, asked)))
	}
	b := openTab(f)
	b.moveTo("Europe/Berlin")
	b.net.spoil("GET /api/v1/history/days?count=30&offset", answer500) // one offset cannot be right for a whole month
	b.signIn(f)
	b.press("History")
	b.counts(".day", 3)
	b.choose("[name=from]", "2037-03-29")
	b.choose("[name=to]", "2037-03-29")
	b.becomes(`text(".day, .entry .what")`, "Sunday, March 29, 2037 | 03-29T23:30 | 03-29T00:30")
	b.until(`performance.getEntriesByType("resource").some(({ name }) => name.endsWith("count=30&zone=Europe%2FBerlin"))`)
	b.counts(".loading, .failed", 0)
}
