package server

import (
	"regexp"
	"testing"

	"github.com/chromedp/chromedp"

	"agentgate/internal/testkit/apitest"
)

func openAs(tm team, c colleague) *tab {
	b := openTab(tm.fixture)
	b.do(chromedp.Navigate(SignInLink(b.origin, must(tm.store.Invite(tm.t.Context(), c.ID)))))
	b.shows(".connection", "Live")
	b.counts(".loading", 0)
	return b
}

func TestPagesShowOnePersonNothingOfTeams(t *testing.T) {
	f := start(t)
	b := openApp(f)
	f.signedIn("tablet").Must(t, "POST", apitest.AnswerPath(f.machine.Ask(t, "s", "rm a")), yes)
	f.machine.Ask(t, "s", "rm b")
	teamWords := regexp.MustCompile(`(?i)\b(admin|member|role|team|people|owner|my machines)\b`)
	for _, page := range [][2]string{{"Overview", ".card"}, {"History", ".entry"}, {"Policy", ".defaults"}, {"Devices", ".row"}} {
		b.press(page[0])
		b.until(`$("[data-page=` + page[0] + `] ` + page[1] + `") && !$(".loading")`)
		if word := teamWords.FindString(b.eval("document.body.innerText")); word != "" {
			t.Errorf("%s says %q", page[0], word)
		}
	}
	f.equip(must(f.store.AddPerson(t.Context(), "Ann", "member")))
	b.shows("nav", "Team")
}

func TestPageManagesPeople(t *testing.T) {
	tm := startTeam(t)
	b := openAs(tm, tm.admin)
	b.press("Team")
	b.shows(".people", "Priya Approver", "1 device · 1 machine")
	b.gallery("people", ".people .row")

	b.press("Add a person")
	b.write("dialog input", "<b>Dana</b>")
	b.choose("dialog select", "approver")
	b.gallery("add-person", "dialog")
	b.press("Make their link")
	b.shows("dialog h2", "Sign in <b>Dana</b>")
	dana := tm.anyone.SignIn(t, b.poll(`$$("dialog code").at(-1).textContent`, "a code", func(code string) bool { return len(code) == 24 }), "phone")
	b.counts("dialog", 0)
	b.shows(".people", "<b>Dana</b> Approver Seen just now")

	b.press("Edit admin")
	b.choose("dialog select", "member")
	b.press("Save")
	b.shows("dialog", "last admin")
	b.gallery("edit-person", "dialog")
	b.press("Close", "Edit <b>Dana</b>", "Remove")
	b.shows("dialog", "stop working at once")
	b.counts("dialog", 1)
	b.gallery("remove-person", "dialog")
	b.press("Remove")
	b.counts(".people .row", 4)
	dana.Want(t, 401, "GET", "/api/v1/session", nil)
	b.press("Devices")
	b.shows("main", "Signed in as an admin", "Bob · Seen")
	b.gallery("team-devices", "[data-page=Devices] .row")
}

func TestPageFollowsTheReadersRole(t *testing.T) {
	tm := startTeam(t)
	b := openAs(tm, tm.ann)
	bobs := tm.bob.askOther(t, "terraform destroy")
	tm.ann.askOther(t, "kubectl delete namespace prod")
	b.shows(".card", "needs a yes from an approver or an admin other than you")
	b.counts(".card", 1)
	b.until(`control("Deny") && !control("Approve") && !control("Leave to desk") && !control("Team")`)
	b.gallery("needs-other-owner", ".card")

	b.press("Stop all")
	b.press("Resume all")
	b.sees("Calls will go through again")
	b.press("Resume")
	b.lacks("Resume all")
	tm.approver.Must(t, "PUT", "/api/v1/kill", object{"on": true, "machineId": tm.ann.laptopID})
	b.sees("An approver or an admin can resume it", "Set by Priya on phone")
	b.until(`!control("Resume")`)
	b.gallery("locked", ".reach .banner")
	tm.approver.Must(t, "PUT", "/api/v1/kill", object{"on": false, "machineId": tm.ann.laptopID})

	b.press("Policy")
	b.sees("Only an admin can change")
	b.until(`$(".defaults select:disabled")`)
	b.gallery("member-policy", ".defaults")

	b.press("Overview")
	tm.admin.Must(t, "PATCH", "/api/v1/people/"+tm.ann.ID, object{"role": "approver"})
	b.shows(".card", "other than Bob")
	b.gallery("needs-other-approver", ".card")
	b.press("Approve")
	b.shows(".card .state", "Approved By Ann on Chrome")
	has(t, tm.bob.outcomeOf(t, bobs), object{"value": "yes", "byOther": true})

	tm.admin.Must(t, "DELETE", "/api/v1/people/"+tm.ann.ID, nil)
	b.sees("This device was signed out")
}
