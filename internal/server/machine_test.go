package server

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/pgtest"
)

func TestPusharyProtocol(t *testing.T) {
	f := start(t)
	has(t, f.machine.Must(t, "GET", "/api/mcp/policy", nil), object{"policies": []any{}, "defaultTimeoutSeconds": 45, "defaultTimeoutAction": "wait"})
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode?session=s1", nil), object{"kill": false, "override": nil, "watch": true, "paired": false})
	has(t, f.machine.Tool(t, "ask_user", apitest.Question("s1", "rm a")), object{"noDevices": true})

	phone := f.signedIn("phone")
	asked := f.machine.Tool(t, "ask_user", apitest.Question("s1", "rm -rf build"))
	has(t, asked, object{"status": "pending", "expiresInSeconds": 600, "noDevices": nil})
	id := asked["correlationId"].(string)
	has(t, f.machine.Tool(t, "wait_for_answer", object{"correlationId": id, "timeoutMs": 1.5}), object{"answered": false})
	has(t, first(phone.Must(t, "GET", "/api/v1/questions", nil), "questions"),
		object{"id": id, "question": "Allow this command?", "command": "rm -rf build", "machine": "laptop"})

	verdict := f.waiter(f.machine, id)
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "no", "message": "Use make clean"})
	has(t, <-verdict, object{"answered": true, "value": "no", "message": "Use make clean", "by": "phone"})
	has(t, phone.Want(t, 409, "POST", apitest.AnswerPath(id), object{"value": "yes"}), object{"error": "too late: it was already denied by phone"})
	has(t, f.machine.Tool(t, "cancel_question", object{"correlationId": id}), object{"cancelled": false})

	id = f.machine.Ask(t, "s1", "rm b")
	has(t, f.machine.Tool(t, "cancel_question", object{"correlationId": id}), object{"cancelled": true, "status": nil})
	has(t, phone.Must(t, "GET", "/api/v1/questions", nil), object{"questions": []any{}})
}

func TestQuestionEndsWithTheHooksWait(t *testing.T) {
	f := start(t)
	f.signedIn("phone")
	question := apitest.Question("s", "rm a")
	question["waitEndsAt"] = time.Now().Add(-time.Hour).Format(time.RFC3339)
	has(t, f.machine.Tool(t, "ask_user", question), object{"expiresInSeconds": 600})
	question["waitEndsAt"] = time.Now().Add(48 * time.Hour).Format(time.RFC3339)
	has(t, f.machine.Tool(t, "ask_user", question), object{"expiresInSeconds": 86400})
	question["wait"], question["waitEndsAt"] = true, time.Now().Add(5*time.Second).Format(time.RFC3339Nano)
	has(t, f.machine.Tool(t, "ask_user", question), object{"answered": false, "status": "expired"})
}

func TestBadArgumentsAreRefusedByName(t *testing.T) {
	f := start(t)
	for want, arguments := range map[string]any{
		"question is required": object{"question": " "},
		"question cannot be":   object{"question": 1},
		"a JSON object":        []int{1},
		"2 to 6 options":       object{"question": "?", "type": "select"},
		"type must be":         object{"question": "?", "type": "notice"},
		"at most 32000":        object{"question": "?", "actionBody": strings.Repeat("x", maxText+1)},
		"at most 500":          object{"question": "?", "agentName": strings.Repeat("x", maxLabel+1)},
		"session id":           object{"question": "?", "sessionId": "a\x00"},
		"at most 256 KiB":      object{"question": strings.Repeat("x", maxBody)},
	} {
		if _, err := f.machine.TryTool("ask_user", arguments); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	f.machine.Want(t, 400, "POST", "/api/mcp/mcp", "{")
}

func TestKeyCanAskButNeverDecide(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	id := f.machine.Ask(t, "s", "rm a")
	f.anyone.With("Cookie", "gate="+f.key).Want(t, 401, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	f.anyone.Want(t, 401, "POST", "/api/v1/session", object{"token": f.key})
	if _, err := f.machine.TryTool("answer", object{"correlationId": id, "value": "yes"}); err == nil {
		t.Error("a machine has a tool that answers")
	}
	for _, path := range []string{"/api/mcp/policy", "/api/mcp/mode", "/api/mcp/mcp", "/metrics"} {
		phone.Want(t, 401, "GET", path, nil)
	}
	other := f.anyone.Machine(f.newKey("desktop"))
	has(t, other.Tool(t, "wait_for_answer", object{"correlationId": id}), object{"status": "missing"})
	has(t, other.Tool(t, "cancel_question", object{"correlationId": id}), object{"cancelled": false})
	has(t, phone.Must(t, "GET", "/api/v1/questions", nil), object{"total": 1})
}

func TestKillReachesWatchersAndWaiters(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	other := f.anyone.Machine(f.newKey("other"))
	machineID := first(phone.Must(t, "GET", "/api/v1/agents", nil), "machines")["id"].(string)
	state := f.machine.Must(t, "GET", "/api/mcp/mode?watch=", nil)
	change := func(method, path string, body any) {
		watcher := f.later(modeEvent, func() (object, error) {
			reply, err := f.machine.Try("GET", "/api/mcp/mode?watch="+state["version"].(string), nil)
			return reply.Body, err
		})
		phone.Must(t, method, path, body)
		state = <-watcher
	}
	killed := func(c apitest.Client, session string, want bool) {
		t.Helper()
		has(t, c.Must(t, "GET", "/api/mcp/mode?session="+session, nil), object{"kill": want})
	}

	verdict := f.waiter(f.machine, f.machine.Ask(t, "a", "rm a"))
	change("PUT", "/api/v1/kill", object{"on": true, "machineId": machineID, "session": "a"})
	has(t, state, object{"kill": false, "sessions": []string{"a"}})
	has(t, <-verdict, object{"answered": true, "value": "no", "status": "stopped"})
	killed(f.machine, "a", true)
	killed(f.machine, "b", false)
	killed(other, "a", false)

	change("PUT", "/api/v1/kill", object{"on": true})
	has(t, state, object{"kill": true})
	killed(other, "%00", true)
	for _, body := range []any{object{}, object{"on": "false"}, object{"on": false, "machine": machineID}, `{"on":false}{}`} {
		phone.Want(t, 400, "PUT", "/api/v1/kill", body)
	}
	change("PUT", "/api/v1/kill", "\ufeff{\"on\": false}\r\n")
	has(t, state, object{"kill": false, "sessions": []string{"a"}})

	change("DELETE", "/api/v1/machines/"+machineID, nil)
	has(t, state, object{"watch": nil})
	f.machine.Want(t, 401, "GET", "/api/mcp/mode", nil)
}

func TestOverrideIsLiveAndNeverCached(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	policy := phone.Must(t, "GET", "/api/v1/policy", nil)
	policy["modeOverride"], policy["defaultTimeoutAction"] = "terminal_only", "deny"
	phone.Must(t, "PUT", "/api/v1/policy", policy)
	phone.Want(t, 409, "PUT", "/api/v1/policy", policy)
	has(t, f.machine.Must(t, "GET", "/api/mcp/policy", nil), object{"modeOverride": nil, "defaultTimeoutAction": "deny"})
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"override": object{"mode": "terminal_only"}})
}

type withKey string

func (key withKey) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(r)
}

func TestOfficialMCPClient(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	transport := &mcp.StreamableClientTransport{Endpoint: f.anyone.URL + "/api/mcp/mcp", HTTPClient: &http.Client{Transport: withKey(f.key)}}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), transport, nil))
	defer session.Close()
	if tools := must(session.ListTools(t.Context(), nil)).Tools; len(tools) != 4 {
		t.Fatalf("got %d tools", len(tools))
	}
	call := func(name string, arguments object) any {
		result := must(session.CallTool(t.Context(), &mcp.CallToolParams{Name: name, Arguments: arguments}))
		if result.IsError {
			return object{"error": result.Content[0].(*mcp.TextContent).Text}
		}
		return result.StructuredContent
	}
	has(t, call("ask_user", object{"question": "Which?", "type": "select"}), object{"error": "a select question needs 2 to 6 options"})
	has(t, call("ask_user", object{"question": "Go on?", "timeoutMs": 1, "callbackUrl": "ignored"}), object{"answered": false, "timedOut": true})
	has(t, call("send_notification", object{"title": "Tests pass", "body": "All 12"}), object{"sent": true})
	has(t, first(phone.Must(t, "GET", "/api/v1/history", nil), "questions"), object{"status": "told", "question": "Tests pass", "context": "All 12"})

	linked := object{"askQuestion": object{"question": "Which next?", "type": "select", "options": []string{"docs", "release"}}}
	id := call("send_notification", object{"title": "Done", "context": linked}).(object)["linkedCorrelationId"].(string)
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "docs"})
	has(t, call("wait_for_answer", object{"correlationId": id}), object{"answered": true, "value": "docs"})
}

func TestOlderMCPHandshake(t *testing.T) {
	f := start(t)
	hello := object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "test", "version": "1"}}
	reply := f.machine.Must(t, "POST", "/api/mcp/mcp", object{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
	has(t, reply["result"], object{"protocolVersion": "2025-06-18"})
	has(t, f.machine.With("Mcp-Protocol-Version", "2025-06-18").Tool(t, "ask_user", apitest.Question("s", "rm a")), object{"noDevices": true})
}

func TestAskedOnOneServerAnsweredOnAnother(t *testing.T) {
	dir, database := filepath.Join(t.TempDir(), "data"), pgtest.Start(t).Database(t)
	a, b := startOn(t, dir, database, ""), startOn(t, dir, database, "")
	machine, phone := a.anyone.Machine(b.newKey("laptop")), b.signedIn("phone")
	id := machine.Ask(t, "s", "rm a")
	verdict := a.waiter(machine, id)
	phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"})
	has(t, <-verdict, object{"answered": true, "value": "yes", "by": "phone"})
	if a.sender.Keys != b.sender.Keys {
		t.Error("the servers sign pushes with different keys")
	}
}

func TestShutdownReleasesWaiters(t *testing.T) {
	f := start(t)
	f.signedIn("phone")
	verdict := f.waiter(f.machine, f.machine.Ask(t, "s", "rm a"))
	f.stop()
	has(t, <-verdict, object{"answered": false, "status": "pending"})
}
