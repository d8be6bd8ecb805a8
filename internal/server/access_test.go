package server

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/server/store"
	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/pgtest"
)

var yes = object{"value": "yes"}

func TestTeamOnEachDatabase(t *testing.T) {
	for name, database := range map[string]func(*testing.T) func(testing.TB) string{
		"SQLite":     func(*testing.T) func(testing.TB) string { return func(testing.TB) string { return "" } },
		"PostgreSQL": func(t *testing.T) func(testing.TB) string { return pgtest.Start(t).Database },
	} {
		t.Run(name, func(t *testing.T) {
			fresh := database(t)
			for name, test := range map[string]func(*testing.T, team){
				"lists": testListsHoldOnlyWhatIsInReach, "switches": testSwitchesStayWithinReach, "another's yes": testAnothersYes,
				"removal": testRemovalEndsEverything, "last admin": testLastAdminStays, "links": testLinksKeepTheirPerson,
			} {
				t.Run(name, func(t *testing.T) { test(t, teamOn(startOn(t, t.TempDir(), fresh(t), ""))) })
			}
		})
	}
}

// keepBusy gives a person one of everything, each with their name in it.
func (c colleague) keepBusy(t *testing.T) (questionIDs []string) {
	answered, waiting := c.laptop.Ask(t, c.Name+"-run", "rm "+c.Name), c.laptop.Ask(t, c.Name+"-run", "rm -r "+c.Name)
	c.Must(t, "POST", apitest.AnswerPath(answered), yes)
	c.laptop.Tool(t, "send_notification", object{"title": "Done", "gate": object{"report": c.Name + "'s report", "kind": "finished"}})
	c.laptop.Must(t, "PUT", grantsPath, object{"grants": []object{{"id": "g", "words": c.Name + "'s grant"}}})
	c.Must(t, "PUT", "/api/v1/kill", object{"on": true, "machineId": c.laptopID, "session": c.Name + "-stopped"})
	c.Must(t, "PUT", "/api/v1/away", object{"on": true})
	return []string{answered, waiting, c.Must(t, "POST", "/api/v1/questions/test", nil)["id"].(string)}
}

func testListsHoldOnlyWhatIsInReach(t *testing.T, tm team) {
	cursor := must(tm.store.Cursor(t.Context()))
	anns := append(tm.ann.keepBusy(t), "Ann", tm.ann.ID, tm.ann.laptopID)
	bobs := tm.bob.keepBusy(t)
	shows := func(c colleague, path string, words ...string) bool {
		text := string(must(json.Marshal(c.Must(t, "GET", "/api/v1/"+path, nil))))
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	for _, path := range []string{"questions", "history", "history?q=report", "history?machine=" + tm.ann.laptopID, "agents", "grants", "devices"} {
		got := []bool{shows(tm.bob, path, anns...), shows(tm.ann, path, anns...), shows(tm.approver, path, anns...), shows(tm.admin, path, anns...)}
		if want := []bool{false, true, path != "devices", true}; !slices.Equal(got, want) {
			t.Errorf("%s shows Ann's things to Bob, Ann, the approver and the admin: %v, want %v", path, got, want)
		}
	}
	has(t, tm.bob.Must(t, "GET", "/api/v1/questions?limit=1", nil), object{"total": 2})
	approved := func(c colleague) (total float64) {
		for _, day := range c.Must(t, "GET", "/api/v1/history/days?count=2", nil)["days"].([]any) {
			n, _ := day.(object)["counts"].(object)["approved"].(float64)
			total += n
		}
		return total
	}
	if mine, all := approved(tm.bob), approved(tm.approver); mine != 1 || all != 2 {
		t.Errorf("the chart counts %v for Bob and %v for the approver", mine, all)
	}

	heard := func(c colleague) (text string) {
		for stream := bufio.NewScanner(get(t, c.Client, fmt.Sprint("/api/v1/events?after=", cursor))); stream.Scan() && !strings.Contains(text, bobs[2]); {
			text += stream.Text()
		}
		return text
	}
	text := heard(tm.bob)
	if contains(t, text, bobs...); slices.ContainsFunc(anns, func(word string) bool { return strings.Contains(text, word) }) || strings.Contains(text, reset) {
		t.Errorf("Bob heard %s", text)
	}
	contains(t, heard(tm.approver), anns[:3]...)

	tm.bob.Must(t, "DELETE", "/api/v1/grants/g", nil)
	tm.bob.Want(t, 404, "DELETE", "/api/v1/grants/g?machine="+tm.ann.laptopID, nil)
	has(t, tm.ann.mode(t), object{"revokedGrants": []string{}})
}

func (c colleague) mode(t *testing.T) object { return c.laptop.Must(t, "GET", "/api/mcp/mode", nil) }

func testSwitchesStayWithinReach(t *testing.T, tm team) {
	states := func(name string, ann, bob bool) {
		t.Helper()
		has(t, tm.ann.mode(t), object{name: ann})
		has(t, tm.bob.mode(t), object{name: bob})
	}
	on, off := object{"on": true}, object{"on": false}
	tm.admin.Must(t, "PUT", "/api/v1/away", on)
	tm.ann.Must(t, "PUT", "/api/v1/away", on)
	tm.bob.Must(t, "PUT", "/api/v1/away", off)
	states("away", true, false)

	tm.ann.Must(t, "PUT", "/api/v1/kill", on)
	tm.bob.Must(t, "PUT", "/api/v1/kill", off)
	states("kill", true, false)
	tm.ann.Must(t, "PUT", "/api/v1/kill", off)
	states("kill", false, false)

	t.Log("a member cannot lift an approver's stop, even one that came on top of their own")
	tm.ann.Must(t, "PUT", "/api/v1/kill", on)
	tm.approver.Must(t, "PUT", "/api/v1/kill", object{"on": true, "machineId": tm.ann.laptopID})
	tm.ann.Must(t, "PUT", "/api/v1/kill", on)
	tm.ann.Want(t, 403, "PUT", "/api/v1/kill", off)
	tm.ann.Want(t, 403, "DELETE", "/api/v1/machines/"+tm.ann.laptopID, nil)
	has(t, first(tm.ann.Must(t, "GET", "/api/v1/agents", nil), "kills"), object{"locked": true, "by": "Priya on phone"})
	tm.approver.Must(t, "PUT", "/api/v1/kill", on)
	has(t, first(tm.bob.Must(t, "PUT", "/api/v1/kill", off), "stillStopped"), object{"locked": true, "unconfirmed": []string{tm.bob.laptopID}})
	states("kill", true, true)
}

func (c colleague) outcomeOf(t *testing.T, id string) object {
	return c.laptop.Tool(t, "wait_for_answer", object{"correlationId": id, "timeoutMs": 0})
}

func testAnothersYes(t *testing.T, tm team) {
	owner := tm.admin // whose role is no way round
	id := owner.askOther(t, "terraform destroy")
	has(t, cardOf(t, owner.Client, id), object{"needsOther": true, "onlyDeny": true, "scopes": nil, "owner": nil})
	has(t, cardOf(t, tm.approver.Client, id), object{"needsOther": true, "onlyDeny": nil, "owner": "admin"})
	owner.Want(t, 403, "POST", apitest.AnswerPath(id), yes)
	owner.Want(t, 400, "POST", apitest.AnswerPath(id), object{"defer": true})
	tm.approver.Want(t, 400, "POST", apitest.AnswerPath(id), object{"value": "yes", "scope": "run"})
	for _, ending := range []object{
		{"status": "approved", "cause": "silence"}, {"status": "approved_by_rule", "cause": "rule"}, {"status": "deferred", "cause": "hook"},
	} {
		recorded := apitest.Question("s", "terraform destroy")
		recorded["gate"] = object{"needsOther": true, "ending": ending}
		for tool, arguments := range map[string]object{"ask_user": recorded, "cancel_question": {"correlationId": id, "ending": ending}} {
			if _, err := owner.laptop.TryTool(tool, arguments); err == nil || !strings.Contains(err.Error(), "someone other") {
				t.Errorf("%s with %v: %v", tool, ending, err)
			}
		}
	}
	has(t, owner.outcomeOf(t, id), object{"status": "pending"})
	tm.approver.Must(t, "POST", apitest.AnswerPath(id), yes)
	has(t, owner.outcomeOf(t, id), object{"value": "yes", "scope": "once", "byOther": true, "person": "Priya", "by": "Priya on phone"})

	own := owner.laptop.Ask(t, "s", "rm a")
	owner.Must(t, "POST", apitest.AnswerPath(own), yes)
	has(t, owner.outcomeOf(t, own), object{"value": "yes", "byOther": nil})

	owner.Must(t, "PATCH", "/api/v1/people/"+tm.approver.ID, object{"role": "member"})
	has(t, owner.outcomeOf(t, owner.askOther(t, "terraform destroy")), object{"ending": object{"status": "unheard", "cause": "no_device"}})
}

func testRemovalEndsEverything(t *testing.T, tm team) {
	leaver := tm.approver
	code, waiting := pairingCode(t, leaver.Client), leaver.laptop.Ask(t, "s", "rm a")
	fromTheShell := must(tm.store.Invite(t.Context(), leaver.ID))
	parked := tm.ann.askOther(t, "rm b")
	park(t, tm.ann.laptop, parked, true)
	leaver.Must(t, "POST", apitest.AnswerPath(parked), yes)
	tm.admin.Must(t, "PATCH", "/api/v1/people/"+leaver.ID, object{"name": "Priya Rao"})
	tm.ann.laptop.Must(t, "PUT", grantsPath, object{"grants": []object{
		{"id": "before renaming", "by": "Priya on phone"}, {"id": "since", "by": "Priya Rao on tablet"}, {"id": "kept", "by": "Ann on phone"},
	}})
	stream := get(t, leaver.Client, "/api/v1/events")
	version := poll(t, leaver.laptop, "")
	watcher := tm.later(modeEvent, func() (object, error) {
		reply, err := leaver.laptop.Try("GET", "/api/mcp/mode?watch="+version, nil)
		return reply.Body, err
	})

	tm.admin.Must(t, "DELETE", "/api/v1/people/"+leaver.ID, nil)
	must(io.ReadAll(stream))
	has(t, <-watcher, object{"code": "key_revoked"})
	leaver.Want(t, 401, "GET", "/api/v1/session", nil)
	has(t, cardOf(t, tm.admin.Client, waiting), object{"status": "withdrawn", "cause": "revoked", "owner": "Priya Rao"})
	has(t, tm.ann.mode(t), object{"revokedGrants": []string{"before renaming", "since"}})
	has(t, tm.ann.laptop.Tool(t, "cancel_question", object{"correlationId": parked, "used": true}), object{"used": false})
	tm.admin.Want(t, 404, "POST", "/api/v1/machines?person="+leaver.ID, object{"name": "late"})

	t.Log("nothing comes back with the person, and a namesake inherits nothing")
	namesake := tm.equip(must(tm.store.AddPerson(t.Context(), "Priya Rao", store.Member)))
	namesake.Want(t, 404, "GET", "/api/v1/questions/"+waiting, nil)
	has(t, tm.admin.Must(t, "PATCH", "/api/v1/people/"+leaver.ID, object{"role": "member"})["person"], object{"name": "Priya Rao (2)"})
	leaver.Want(t, 401, "GET", "/api/v1/session", nil)
	for _, token := range []string{code, fromTheShell} {
		tm.anyone.Want(t, 401, "POST", "/api/v1/session", object{"token": token})
	}
}

func testLastAdminStays(t *testing.T, tm team) {
	self := "/api/v1/people/" + tm.admin.ID
	contains(t, tm.admin.Want(t, 400, "DELETE", self, nil)["error"].(string), "last admin")
	tm.admin.Want(t, 400, "PATCH", self, object{"role": "approver"})
	for _, wrong := range []object{{"role": "owner"}, {"name": "ANN"}, {"name": "a\x00"}, {"name": " "}} {
		tm.admin.Want(t, 400, "PATCH", "/api/v1/people/"+tm.bob.ID, wrong)
	}

	who := store.Identity{Issuer: "https://id.example", Subject: "1", Name: " Dana\n\u202eWu" + strings.Repeat("!", 99), Role: store.Admin}
	signIn := func() store.Person {
		d, _, err := tm.store.SignInAs(t.Context(), who, "phone")
		return must(d, err).Person
	}
	dana := signIn()
	contains(t, dana.Name, "Dana Wu!")
	tm.admin.Must(t, "DELETE", self, nil)
	if who.Role = store.Member; signIn() != dana || must(tm.store.FirstAdmin(t.Context())) != dana {
		t.Error("the provider took away the last admin")
	}
	if who.Issuer = "https://other.example"; signIn().ID == dana.ID {
		t.Error("the same subject at another issuer is the same person")
	}
}

func testLinksKeepTheirPerson(t *testing.T, tm team) {
	whose := func(token string) any {
		return tm.anyone.SignIn(t, token, "new").Must(t, "GET", "/api/v1/session", nil)["device"].(object)["person"]
	}
	token := pairingCode(t, tm.ann.Client)
	tm.bob.Want(t, 400, "POST", "/api/v1/session", object{"token": token})
	has(t, whose(token), object{"name": "Ann", "role": "member"})

	code := tm.startLogin("box")["code"].(string)
	has(t, tm.bob.Must(t, "POST", "/api/v1/logins/"+code, object{})["machine"], object{"person": "Bob"})

	t.Log("an admin who steps down keeps no way into another's account")
	tm.admin.Must(t, "PATCH", "/api/v1/people/"+tm.bob.ID, object{"role": "admin"})
	token = tm.bob.Must(t, "POST", "/api/v1/invitations?person="+tm.admin.ID, nil)["token"].(string)
	tm.admin.Must(t, "PATCH", "/api/v1/people/"+tm.bob.ID, object{"role": "member"})
	tm.anyone.Want(t, 401, "POST", "/api/v1/session", object{"token": token})
}

func TestPushesGoOnlyToThoseWhoShouldRing(t *testing.T) {
	tm := startTeam(t)
	subscribe := func(c colleague) {
		c.Must(t, "PUT", "/api/v1/push", tm.endpoint.subscription("https://"+strings.ToLower(c.Name)+".example/a"))
	}
	// A push too many is caught by the next expectation, or by the count at the end.
	total := 0
	rings := func(id string, want ...string) {
		t.Helper()
		var got []string
		for range want {
			d := tm.endpoint.next()
			got = append(got, fmt.Sprint(d.host, " ", d.message.ID == id, d.message.Actions))
		}
		if total += len(want); !slices.Equal(slices.Sorted(slices.Values(got)), want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	subscribe(tm.approver)
	subscribe(tm.bob)
	tm.ann.laptop.Tool(t, "send_notification", object{"title": "Done"})
	rings(tm.ann.laptop.Ask(t, "s", "rm a"), "priya.example true [yes no]")
	subscribe(tm.ann)
	rings(tm.ann.laptop.Ask(t, "s", "rm b"), "ann.example true [yes no]")
	rings(tm.ann.askOther(t, "rm c"), "ann.example true [no]", "priya.example true [yes no]")
	tm.admin.Must(t, "DELETE", "/api/v1/people/"+tm.approver.ID, nil)
	rings(tm.ann.askOther(t, "rm d"), "ann.example true [no]")
	tm.stop()
	if extra := len(tm.endpoint.received); extra > 0 {
		t.Errorf("%d pushes beyond the %d expected", extra, total)
	}
}
