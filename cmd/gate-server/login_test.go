package main

import (
	"strings"
	"testing"

	"agentgate/remote"
)

func TestLoginByCodeOutlastsARestart(t *testing.T) {
	p := startServer(t)
	phone := p.client().SignIn(t, p.token(), "phone")
	for method, want := range map[string]string{"POST": "pk_", "DELETE": "refused"} {
		login, err := remote.StartLogin(t.Context(), phone.URL, "box")
		if err != nil {
			t.Fatal(err)
		}
		result := make(chan string)
		go func() {
			key, err := login.Wait(t.Context())
			if err != nil {
				key = err.Error()
			}
			result <- key
		}()
		p.kill()
		p.start()
		phone.Must(t, "GET", "/api/v1/logins/"+login.Code, nil)
		phone.Must(t, method, "/api/v1/logins/"+login.Code, object{})
		if got := <-result; !strings.Contains(got, want) {
			t.Errorf("after %s: got %q", method, got)
		} else if method == "POST" {
			p.client().Machine(got).Must(t, "GET", "/api/mcp/mode", nil)
		}
	}
}
