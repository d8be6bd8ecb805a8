package connect

import (
	"strings"
	"testing"

	"agentgate/internal/config"
	"agentgate/internal/testkit/testserver"
)

func TestDiagnoseSaysWhetherAPhoneCanRing(t *testing.T) {
	server, _ := setUp(t, testserver.Script{Answer: "yes"})
	logIn(t, server)
	says := func(mode, want string, warns bool) {
		t.Helper()
		server.Change(func(s *testserver.Script) { s.Broken = map[string]any{"mode": `{"kill":false` + mode + `}`} })
		checks := Diagnose(t.Context(), config.Config{})
		if phone := checks[len(checks)-1]; phone.Name != "phone" || !phone.OK || phone.Warns != warns || !strings.Contains(phone.Detail, want) {
			t.Errorf("with %s: %+v", mode, phone)
		}
	}
	says(`,"paired":true`, "gets notifications", false)
	says(`,"paired":true,"local":true`, "no HTTPS address", true)
	says(`,"paired":true,"override":{"mode":"terminal_only"}`, "leaves questions to the desk", true)
	says("", "none has answered", true)

	account, err := Find(config.Config{})
	if err == nil {
		_, err = account.Try(t.Context(), config.Config{})
	}
	if err != nil {
		t.Fatal(err)
	}
	says("", "answered a test question at", false)
	says(`,"paired":true,"silent":true`, "none gets notifications", true)
}
