package server

import (
	"strings"
	"testing"

	"agentgate/internal/sys/wire"
	"agentgate/internal/testkit/apitest"
)

const teamPolicyPath = "/api/v1/team-policy"

// saveTeamPolicy replaces whatever is in force.
func saveTeamPolicy(t *testing.T, admin apitest.Client, toml string) object {
	t.Helper()
	policy := admin.Must(t, "GET", teamPolicyPath, nil)
	policy["toml"] = toml
	return admin.Must(t, "PUT", teamPolicyPath, policy)
}

// followTeam is two turns of a watcher: it learns of the team's policy, and says that it holds it.
func followTeam(t *testing.T, machine apitest.Client) (query string) {
	t.Helper()
	state := machine.Must(t, "GET", "/api/mcp/mode?watch=&teamPolicy=", nil)
	query = "/api/mcp/mode?watch=" + state["version"].(string) + "&teamPolicy=" + state["teamPolicy"].(string)
	machine.Must(t, "GET", query+"&wait=100", nil)
	return query
}

func TestTeamPolicyKeepsEachRevisionAndRefusesAStaleOne(t *testing.T) {
	s := startTeam(t)
	has(t, s.ann.Must(t, "GET", teamPolicyPath, nil), object{"toml": "", "revision": 0})
	const strict = "\ufeff# Ours\r\nmode = \"confirm\"\r\n"
	saved := s.admin.Must(t, "PUT", teamPolicyPath, object{"toml": strict, "revision": 0})
	has(t, saved, object{"toml": strict, "revision": 1, "by": "admin", "report": false})
	for _, stale := range []int{0, 2, -1} {
		has(t, s.admin.Want(t, 409, "PUT", teamPolicyPath, object{"toml": "", "revision": stale}), object{"policy": saved})
	}
	s.admin.Want(t, 400, "PUT", teamPolicyPath, object{"revision": 1})
	has(t, saveTeamPolicy(t, s.admin.Client, "report = true"), object{"revision": 2, "report": true})

	has(t, s.admin.Must(t, "GET", teamPolicyPath+"/revisions/1", nil), saved)
	s.admin.Want(t, 404, "GET", teamPolicyPath+"/revisions/3", nil)
	has(t, first(s.admin.Must(t, "GET", teamPolicyPath+"/revisions", nil), "revisions"), object{"revision": 2, "by": "admin"})
	has(t, s.ann.laptop.Must(t, "GET", wire.TeamPolicyPath, nil), object{"revision": 2, "toml": "report = true", "by": nil})
}

func TestInvalidTeamPolicyNamesItsLineAndChangesNothing(t *testing.T) {
	s := startTeam(t)
	good := saveTeamPolicy(t, s.admin.Client, `mode = "confirm"`)
	for toml, line := range map[string]any{
		"\nmode = ":                 2,
		"# a\r\n\r\nmodes = 'plan'": 3,
		"\nmode = 'strict'":         2,
		"\n\nreport = 'yes'":        3,
		"[[rules]]\nverdict = 'ask'\ncommand = 'a'\n\n[[rules]]\ncommand = 'b'":      5,
		"rules = [\n{ verdict = 'ask', command = 'a' },\n\n{ verdict = 'deny' },\n]": 4,
		"[egress]\nallow = ['https://a b/']":                                         2,
		strings.Repeat("#\n", wire.MaxTeamPolicy/2+1):                                nil,
	} {
		refused := s.admin.Want(t, 400, "PUT", teamPolicyPath, object{"toml": toml, "revision": 1})
		has(t, refused, object{"line": line})
		has(t, s.admin.Must(t, "POST", teamPolicyPath+"/check", object{"toml": toml, "command": "ls"}), object{"problem": refused["error"], "line": line, "trial": nil})
	}
	draft := object{"toml": `rules = [{ verdict = "ask", command = "npm test", approver = "other" }]`, "command": "npm test"}
	has(t, s.admin.Must(t, "POST", teamPolicyPath+"/check", draft)["trial"], object{"verdict": "ask", "needsOther": true})
	has(t, s.admin.Must(t, "GET", teamPolicyPath, nil), good)
}

// testTeamPolicyReachesAWatcher passes only if the server wakes a poll, since the watcher never asks again.
func (p pair) testTeamPolicyReachesAWatcher(t *testing.T) {
	has(t, p.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"teamPolicy": ""})
	for i, toml := range []string{`mode = "confirm"`, ""} {
		query := followTeam(t, p.machine)
		watcher := p.hooks.later(modeEvent, func() (object, error) {
			reply, err := p.machine.Try("GET", query, nil)
			return reply.Body, err
		})
		saveTeamPolicy(t, p.phone, toml)
		want := object{"teamPolicy": wire.TeamPolicy{Revision: int64(i + 1), TOML: toml}.Tag()}
		has(t, <-watcher, want)
		has(t, p.machine.Must(t, "GET", "/api/mcp/mode", nil), want)
	}
}

func TestTeamPolicyReachesAWatcherOnAnotherServer(t *testing.T) {
	newPair(t, "", "").testTeamPolicyReachesAWatcher(t)
}
