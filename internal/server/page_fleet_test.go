package server

import (
	"os"
	"testing"

	"github.com/chromedp/chromedp"

	"agentgate/internal/sys/wire"
)

const policySource = "[name=toml]"

func (s team) openSection(name string) *tab {
	b := openApp(s.fixture)
	b.open("/#/team?show=" + name)
	return b
}

func (s team) policyIs(toml string, revision int) {
	s.t.Helper()
	has(s.t, s.admin.Must(s.t, "GET", teamPolicyPath, nil), object{"toml": toml, "revision": revision})
}

func TestPageChecksTriesSavesAndRestoresTheTeamsPolicy(t *testing.T) {
	s := startTeam(t)
	b := s.openSection("policy")
	b.sees("None yet", "Machines report nothing")
	b.write(policySource, "report = true\nmodes = \"auto\"")
	b.shows(".findings", `Line 2: unknown key "modes"`)
	b.press("Go to line 2")
	b.becomes(`document.activeElement.value.slice(document.activeElement.selectionStart, document.activeElement.selectionEnd)`, `modes = "auto"`)
	b.press("Save policy")
	b.shows("form > .problem", "Line 2")
	s.policyIs("", 0)

	const strict = "report = true\nrules = [{ verdict = \"deny\", command = \"npm test\", reason = \"<b>Not here</b>\" }]"
	b.write("[name=command]", "npm test")
	b.write(policySource, strict)
	b.shows(".trial", "Refused", "<b>Not here</b>")
	b.sees("Machines report their status")
	b.press("Save policy")
	b.shows(".revisions", "Revision 1 In force · admin")
	s.policyIs(strict, 1)

	saveTeamPolicy(t, s.admin.Client, "mode = \"auto\"\r\n")
	b.holds(policySource, "mode = \"auto\"\n")
	b.shows(".trial", "No opinion")
	b.lacks("Not saved yet")
	b.press("View revision 1")
	b.shows("dialog", "Not here")
	b.press("Restore")
	b.holds(policySource, strict)
	b.press("Save policy")
	b.shows(".revisions", "Revision 3 In force")
	s.policyIs(strict, 3)
}

func TestPageLosesNeitherSideOfATeamPolicyConflict(t *testing.T) {
	s := startTeam(t)
	const mine, theirs = `mode = "confirm"`, `confine = true`
	b := s.openSection("policy")
	b.write(policySource, mine)
	b.press("Fleet")
	b.sees("are kept, but not saved yet")
	b.do(chromedp.Reload())
	b.press("Team policy")
	b.holds(policySource, mine)

	slow, release := delay()
	defer release()
	b.net.spoil("PUT "+teamPolicyPath, slow)
	b.press("Save policy")
	saveTeamPolicy(t, s.admin.Client, theirs)
	release()
	b.shows(".saving", "admin saved revision 1 meanwhile")
	b.holds(policySource, mine)
	b.press("Save policy")
	b.shows("dialog", "Replace revision 1?", theirs)
	s.policyIs(theirs, 1)

	b.net.spoil("PUT "+teamPolicyPath, loseReply)
	b.press("Replace")
	b.becomes(`text("#toast")`, "Saved as revision 2")
	b.lacks("meanwhile")
	s.policyIs(mine, 2)
}

func TestPageListsTheFleetWithItsMarks(t *testing.T) {
	s := startTeam(t)
	b := s.openSection("fleet")
	b.sees("4 machines · 4 silent", "once the team's policy has report = true")
	s.mixedFleet()
	b.sees("4 machines · 1 silent · 3 outdated")
	b.becomes(`text(".member .pill")`, "Old policy | Silent | Old policy | Old version | Too old for a team policy")
	b.shows(".member:first-child", "Ann-laptop Ann", "revision 1", "revision 2 cannot be read")
	b.shows(".member:last-child", "admin-laptop admin · linux/amd64 Version 1.10.0 Hosts claude, codex Mode auto Policy revision 2 Seen just now")
	b.write("[name=machines]", "silent bob")
	b.becomes(`text(".member .name")`, "Bob-laptop")

	const markup = `<img src=x onerror="window.ran=1">`
	s.bob.laptop.Must(t, "PUT", wire.StatusPath, wire.MachineStatus{Version: markup, Mode: markup, Problem: markup})
	b.write("[name=machines]", "bob")
	b.shows(".member", markup, "Hosts none")
	b.do(chromedp.EmulateViewport(320, 640, chromedp.EmulateMobile, chromedp.EmulateTouch))
	b.becomes(`[document.documentElement.scrollWidth, window.ran, $("main img")]`, "320,,")
}

func TestPageMakesAndRevokesAnExportToken(t *testing.T) {
	s := startTeam(t)
	b := s.openSection("export")
	b.press("New token")
	b.write("dialog input", "siem")
	b.press("Make the token")
	b.sees("It is shown only now", s.anyone.URL+"/api/v1/audit?after=0")
	collector := s.anyone.Machine(b.eval(`$("dialog code").textContent`))
	has(t, ofKind(exported(t, collector, 0), "token")[0], object{"person": "admin", "target": "siem", "outcome": "added"})
	b.press("Done")
	b.until(`(await (await fetch(control("Download").href)).text()).includes('"target":"siem"')`)
	b.confirm("Revoke siem", "Revoke")
	b.sees("A log collector needs one")
	collector.Want(t, 401, "GET", "/api/v1/audit", nil)
}

func TestScreenshotsOfTheFleet(t *testing.T) {
	if *galleryDir == "" {
		t.Skip("needs -gallery")
	}
	must(0, os.MkdirAll(*galleryDir, 0o755))
	s := startTeam(t)
	s.mixedFleet()
	newCollector(t, s.admin.Client, "siem")
	b := s.openSection("policy")
	b.write("[name=command]", "terraform destroy -auto-approve")
	b.until(`$(".trial .pill")`)
	b.gallery("team-policy", ".tabs")
	b.gallery("team-trial", ".revisions")
	b.write(policySource, b.eval(`$("[name=toml]").value`)+"\n[[rules]]\ncommand = \"kubectl delete namespace --all --context production\"")
	b.gallery("team-fault", ".findings .warning")
	b.press("Discard", "View revision 1")
	b.gallery("team-revision", "dialog")
	b.press("Close", "Fleet")
	b.gallery("team-fleet", ".member")
	b.press("Export")
	b.gallery("team-export", ".tokens .row")
}

func TestPageShowsOnePersonNoTeamUntilTheySetItsPolicy(t *testing.T) {
	f := start(t)
	b := openApp(f)
	b.lacks("Team")
	saveTeamPolicy(t, f.signedIn("desk"), `mode = "confirm"`)
	b.do(chromedp.Reload())
	b.press("Team", "Team policy")
	b.holds(policySource, `mode = "confirm"`)
}
