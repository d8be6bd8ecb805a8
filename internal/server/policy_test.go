package server

import (
	"strings"
	"testing"
)

func TestDraftPolicyIsCheckedAndNotSaved(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	draft := phone.Must(t, "GET", "/api/v1/policy", nil)
	check := func(pattern, command string) object {
		draft["policies"] = []object{{"tool": pattern, "mode": "push_only", "timeoutSeconds": 0, "timeoutAction": "approve"}}
		return phone.Must(t, "POST", "/api/v1/policy/check", object{"policy": draft, "command": command})
	}
	good := check("Bash(rm:*)", "sudo rm a")
	has(t, good, object{"problem": nil, "warnings": []any{}})
	has(t, good["trial"], object{"rule": 0, "commands": []object{{"command": "rm a", "rule": 0}}})
	has(t, first(check("Bash(sudo rm:*)", ""), "warnings"), object{"rule": 0})
	for _, halfTyped := range []string{"", "Bash(", "(", "Bash(rm"} {
		if problem, _ := check(halfTyped, "rm a")["problem"].(string); !strings.HasPrefix(problem, "rule 1:") {
			t.Errorf("%q: got %q", halfTyped, problem)
		}
	}
	phone.Want(t, 400, "POST", "/api/v1/policy/check", object{"policy": draft, "command": strings.Repeat("x", maxTrial+1)})
	has(t, phone.Must(t, "GET", "/api/v1/policy", nil), object{"policies": []any{}})
}
