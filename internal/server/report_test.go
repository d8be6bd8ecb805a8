package server

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"testing"

	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
)

func TestTheRealHooksReportReachesThePhone(t *testing.T) {
	f := start(t)
	phone, desk := f.signedIn("phone"), newDesk(f, f.key)
	phone.Must(t, "PUT", "/api/v1/push", f.endpoint.subscription("https://push.example/a"))
	testhome.Write(t, state.ConfigPath(), map[string]string{"config.toml": "[approver]\nreports = true\n"})
	<-desk.hook("codemod")
	testhome.Write(t, desk.folder, map[string]string{"new.txt": "new"})

	finish := exec.CommandContext(t.Context(), desk.gate, "hook", "--host", "claude")
	finish.Stdin = bytes.NewReader(must(json.Marshal(object{"hook_event_name": "Stop", "session_id": "5b1f0c7e-3a42-4d19-9c6e-2f8a7d41e0b3", "cwd": desk.folder})))
	if out, err := finish.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%v: %s", err, out)
	}
	card := cardOf(t, phone, f.endpoint.next().message.ID)
	has(t, card, object{"reportKind": "finished"})
	report, _ := card["report"].(string)
	contains(t, report, "1 call, 1 file changed", "added   new.txt")
}
