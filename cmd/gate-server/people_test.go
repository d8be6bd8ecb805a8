package main

import (
	"bytes"
	"strings"
	"testing"

	"agentgate/internal/testkit/apitest"
)

func TestPeopleFromTheCommandLine(t *testing.T) {
	p := startServer(t)
	signIn := func(flags ...string) (apitest.Client, any) {
		_, token, _ := strings.Cut(p.command(append([]string{"link"}, flags...)...), "/#token=")
		phone := p.client().SignIn(t, token, "phone")
		return phone, phone.Must(t, "GET", "/api/v1/session", nil)["device"].(object)["person"]
	}
	says := func(got, want string) {
		t.Helper()
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
	admins := p.client().Machine(p.command("key", "create", "desktop"))
	if list := p.command("key", "list"); strings.Contains(list, "admin") {
		t.Errorf("one person alone is shown %q", list)
	}
	ann, person := signIn("--user", "Ann")
	apitest.Has(t, person, object{"name": "Ann", "role": "member"})
	laptop := p.client().Machine(p.command("key", "create", "laptop", "--user", "ann"))
	says(p.command("key", "list"), "never Ann")
	ann.Must(t, "POST", apitest.AnswerPath(laptop.Ask(t, "s", "rm a")), object{"value": "yes"})
	_, person = signIn()
	apitest.Has(t, person, object{"name": "admin", "role": "admin"})
	ann.Want(t, 404, "POST", apitest.AnswerPath(admins.Ask(t, "s", "rm a")), object{"value": "yes"})

	signIn("--user", "ann", "--role", "approver")
	signIn("--user", "ann")
	says(p.command("user", "list"), "admin admin Ann approver")
	says(p.fails("key", "create", "box", "--user", "Anne"), "link --user")
	says(p.fails("link", "--user", "admin", "--role", "member"), "last admin")
	says(p.fails("user", "remove", "admin"), "last admin")
	p.command("user", "remove", "Ann")
	ann.Want(t, 401, "GET", "/api/v1/session", nil)
	laptop.Want(t, 401, "GET", "/api/mcp/mode", nil)
}

func TestMistakenPeopleAndProviders(t *testing.T) {
	const provider = "--oidc-client-id gate --oidc-issuer https://id.example "
	for line, want := range map[string]string{
		"link --role admin":                                     "needs --user",
		"link --user=":                                          "needs a name",
		"link --user ann --role boss":                           "admin, approver or member",
		"--oidc-issuer https://id.example":                      "go together",
		"--oidc-client-id gate --oidc-issuer http://id.example": "needs https://",
		provider + "--oidc-admin *":                             "only --oidc-member",
		provider + "--oidc-admin=":                              "need a value",
	} {
		var out bytes.Buffer
		if code := run(t.Context(), append([]string{"--data", t.TempDir()}, strings.Fields(line)...), &out, &out); code != 2 || !strings.Contains(out.String(), want) {
			t.Errorf("%q: exit %d, %q; want 2 and %q", line, code, out.String(), want)
		}
	}
}

func TestProviderFlagsReachTheSignInPage(t *testing.T) {
	p := startServer(t, "--oidc-issuer", "https://id.example/realm", "--oidc-client-id", "gate")
	apitest.Has(t, p.client().Want(t, 401, "GET", "/api/v1/session", nil), object{
		"provider": object{"name": "id.example", "url": p.client().URL + "/api/v1/oidc/start"},
	})
}
