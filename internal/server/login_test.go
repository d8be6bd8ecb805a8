package server

import (
	"strings"
	"testing"

	"agentgate/internal/testkit/apitest"
)

func (f *fixture) startCodeLogin(name string) (path string, machine apitest.Client) {
	login := f.anyone.Must(f.t, "POST", "/api/mcp/login", object{"name": name})
	return "/api/v1/logins/" + login["code"].(string), f.anyone.Machine(login["key"].(string))
}

func TestCodeConnectsOneMachineOnce(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	path, box := f.startCodeLogin("laptop")
	box.Want(t, 401, "GET", "/api/mcp/mode", nil)
	for _, stranger := range []apitest.Client{f.anyone, box, f.machine} {
		stranger.Want(t, 401, "POST", path, object{})
	}
	waiting := f.later(loginEvent, func() (object, error) {
		reply, err := box.Try("GET", "/api/mcp/login", nil)
		return reply.Body, err
	})
	typed := strings.ToLower(strings.ReplaceAll(path, "-", "%20"))
	has(t, phone.Must(t, "GET", typed, nil), object{"name": "laptop", "address": "127.0.0.1"})
	has(t, phone.Must(t, "POST", typed, object{})["machine"], object{"name": "laptop (2)"})
	has(t, <-waiting, object{"confirmed": true})
	box.Must(t, "GET", "/api/mcp/mode", nil)
	phone.Want(t, 404, "POST", path, object{})
	if log := f.log.String(); strings.Contains(log, path[len(path)-9:]) || strings.Contains(log, "pk_") {
		t.Errorf("the log holds a code or a key: %s", log)
	}
}

func TestRefusedCodeConnectsNothing(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	path, box := f.startCodeLogin("box")
	phone.Want(t, 400, "POST", path, object{"name": "a\u202eb"}) // which spends nothing
	phone.Must(t, "DELETE", path, nil)
	phone.Want(t, 404, "POST", path, object{})
	box.Want(t, 410, "GET", "/api/mcp/login", nil)
	box.Want(t, 401, "GET", "/api/mcp/mode", nil)
	f.anyone.Want(t, 400, "POST", "/api/mcp/login", object{"name": "\x1b[2J"})
}

func TestCodesAreRateLimited(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	f.loginStarts, f.codeTries = newLimiter(0, 1), newLimiter(0, 1)
	path, _ := f.startCodeLogin("box")
	f.anyone.Want(t, 429, "POST", "/api/mcp/login", object{"name": "box"})
	phone.Want(t, 404, "GET", "/api/v1/logins/BBBB", nil)
	phone.Want(t, 429, "POST", path, object{})
}
