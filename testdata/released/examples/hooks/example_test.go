package hooks_test

import (
	"fmt"
	"strings"

	"agentgate/gate"
	"agentgate/hooks"
)

func Example() {
	stdin := strings.NewReader(`{"hook_event_name":"BeforeTool","tool_name":"run_shell_command","tool_input":{"command":"rm -rf ~"}}`)

	request, err := hooks.Read(stdin, "")
	if err != nil {
		fmt.Print(request.Answer(gate.Decision{Verdict: gate.Ask, Reason: err.Error()}).Stdout)
		return
	}
	fmt.Println(request.Call.Agent, "wants to run", request.Call.Actions[0].Command)
	fmt.Print(request.Answer(gate.Decision{Verdict: gate.Deny, Reason: "Not home."}).Stdout)
	// Output:
	// Gemini CLI wants to run rm -rf ~
	// {"decision":"deny","reason":"Not home."}
}
