package server

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"agentgate/internal/testkit/apitest"
)

func deviceID(t *testing.T, c apitest.Client) string {
	return c.Must(t, "GET", "/api/v1/session", nil)["device"].(object)["id"].(string)
}

func pairingCode(t *testing.T, c apitest.Client) string {
	return c.Must(t, "POST", "/api/v1/invitations", nil)["token"].(string)
}

func TestSigningOutVoidsADevicesCodes(t *testing.T) {
	f := start(t)
	owner, removed, leaving := f.signedIn("owner"), f.signedIn("removed"), f.signedIn("leaving")
	void := []string{pairingCode(t, removed), pairingCode(t, removed), pairingCode(t, leaving)}
	good := []string{pairingCode(t, owner), f.token()}
	id := deviceID(t, removed)
	owner.Must(t, "DELETE", "/api/v1/devices/"+id, nil)
	leaving.Must(t, "DELETE", "/api/v1/session", nil)
	void = append(void, must(f.store.InviteFrom(t.Context(), id, firstAdmin))) // from a request that was under way
	for _, code := range void {
		removed.Want(t, 401, "POST", "/api/v1/session", object{"token": code})
	}
	for _, code := range good {
		f.anyone.SignIn(t, code, "new")
	}
}

func TestRequestHeldOpenEndsWithItsDevice(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	id := f.machine.Ask(t, "s", "rm a")
	body, rest := io.Pipe()
	request := must(http.NewRequest(http.MethodPost, phone.URL+apitest.AnswerPath(id), body))
	request.Header = phone.With("Expect", "100-continue").Header
	status := make(chan int)
	go func() {
		response := must(http.DefaultClient.Do(request)) //nolint:bodyclose // the linter cannot see through must
		defer response.Body.Close()
		status <- response.StatusCode
	}()
	must(io.WriteString(rest, `{"value":`))
	phone.Must(t, "DELETE", "/api/v1/session", nil)
	must(io.WriteString(rest, `"yes"}`))
	_ = rest.Close()
	if got := <-status; got != http.StatusUnauthorized {
		t.Errorf("got %d", got)
	}
}

func TestPairingLinkKeepsADeviceThatIsSignedIn(t *testing.T) {
	f := start(t)
	phone := f.signedIn("My phone")
	phone.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/a"))
	code := f.token()
	session := phone.Must(t, "POST", "/api/v1/session", object{"token": code, "name": "Chrome on Android"})
	has(t, session, object{"kept": true})
	has(t, session["device"], object{"id": deviceID(t, phone), "name": "My phone", "push": true})
	f.anyone.Want(t, 401, "POST", "/api/v1/session", object{"token": code})
}

func TestDevicesCanBeToldApart(t *testing.T) {
	f := start(t)
	long := strings.Repeat("я", 60)
	for _, c := range [][2]string{
		{"Chrome", "Chrome"}, {"Chrome", "Chrome (2)"}, {"Chrome", "Chrome (3)"}, {long, long}, {long, long[:112] + " (2)"},
	} {
		has(t, f.signedIn(c[0]).Must(t, "GET", "/api/v1/session", nil)["device"], object{"name": c[1]})
	}
	for _, name := range []string{
		"\U0001F469\U0001F3FD\u200d\U0001F4BB laptop", "\u2764\ufe0f\u200d\U0001F525", "\U0001FAE9",
		"\U0001F3F4\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F",
	} {
		has(t, f.signedIn(name).Must(t, "GET", "/api/v1/session", nil)["device"], object{"name": name})
	}
}

func TestAddressThatNoMachineCanUseIsNamed(t *testing.T) {
	for url, problem := range map[string]bool{"http://nas:4283": true, "http://192.0.2.1": true, "https://nas": false, "http://localhost:4283": false} {
		session := startOn(t, t.TempDir(), "", url).signedIn("phone").Must(t, "GET", "/api/v1/session", nil)
		if _, got := session["machineProblem"]; got != problem {
			t.Errorf("%s: %v", url, session)
		}
	}
}

func TestSetupTicksOnlyWhatWasDone(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	setup := func() any { return phone.Must(t, "GET", "/api/v1/agents", nil)["setup"] }
	id := phone.Must(t, "POST", "/api/v1/questions/test", nil)["id"].(string)
	has(t, setup(), object{"machine": false, "push": false, "answered": false})
	has(t, phone.Must(t, "POST", apitest.AnswerPath(id), object{"value": "yes"}), object{"test": true})
	f.machine.Must(t, "GET", "/api/mcp/mode", nil)
	phone.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/a"))
	has(t, setup(), object{"machine": true, "push": true, "answered": true})
}
