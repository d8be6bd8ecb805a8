package gate_test

import (
	"testing"

	"agentgate/gate"
)

func TestStartingAHostWithAVariableThatSteersGateIsAlwaysAsked(t *testing.T) {
	const rule = "claude.variable"
	expect(t, caseHome(t), gate.Policy{Mode: gate.Yolo}, []row{
		{sh("GATE_AWAY=1 claude -p go"), gate.Ask, rule},
		{sh("export GATE_URL=http://127.0.0.1:9; codex exec go"), gate.Ask, rule},
		{sh("env GATE_AWAY=1 timeout 60 gemini -p go"), gate.Ask, rule},
		{sh("GATE_AWAY=1 npx @openai/codex exec go"), gate.Ask, rule},
		{sh("GATE_AWAY=1 sh -c 'gate run -- claude'"), gate.Ask, rule},
		{sh("CODEX_HOME=/tmp/bare codex exec go"), gate.Ask, rule},
		{sh("HOME=/tmp/bare claude -p go"), gate.Ask, rule},
		{gate.Action{Kind: gate.RunCommand, Shell: gate.PowerShell, Command: "$env:gate_away = '1'; claude -p go"}, gate.Ask, rule},
		{sh("GATE_TEST_ALL=1 go test ./..."), gate.Pass, ""},
		{sh("CODEX_HOME=/tmp/bare DEBUG=1 claude -p go"), gate.Pass, ""},
	})
}
