package ledger

import (
	"encoding/json"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
)

func TestEveryEventHidesWhatReachesAProgramAsItsSecret(t *testing.T) {
	home := testhome.Empty(t)
	const secret = "marigold77"
	call := shellCall("for p in " + secret + "; do mysql -p$p; rm -rf ~/x/$p; done")
	call.Dir = home
	must(t, Record(config.Ledger{}, call, new(gate.Gate).Check(t.Context(), call)))
	must(t, Record(config.Ledger{}, call, gate.Decision{Verdict: gate.Deny, Rule: "kill"}))
	must(t, Sending(config.Ledger{}, call, "gate.example.com"))
	must(t, Outcome(config.Ledger{}, call, Done, ""))
	for _, event := range events(t) {
		text, err := json.Marshal(event)
		must(t, err)
		if strings.Contains(string(text), secret) || !strings.Contains(string(text), "rm -rf ~/x/$p") {
			t.Errorf("%s", text)
		}
	}
}
