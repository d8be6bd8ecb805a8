package connect

import (
	"fmt"
	"testing"

	"agentgate/internal/config"
	"agentgate/internal/testkit/testserver"
)

func TestDiagnoseWarnsOfAPhoneWithoutNotifications(t *testing.T) {
	server, _ := setUp(t, testserver.Script{})
	logIn(t, server)
	for _, silent := range []bool{true, false} {
		server.Change(func(s *testserver.Script) {
			s.Broken = map[string]any{"mode": fmt.Sprintf(`{"kill":false,"paired":true,"silent":%t}`, silent)}
		})
		checks := Diagnose(t.Context(), config.Config{})
		if phone := checks[len(checks)-1]; phone.Name != "phone" || !phone.OK || phone.Warns != silent {
			t.Errorf("with silent %t: %+v", silent, phone)
		}
	}
}
