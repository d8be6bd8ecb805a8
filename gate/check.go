package gate

import (
	"context"
	"strings"
)

// Check judges a call. It contacts nobody and runs nothing of the call.
func (g *Gate) Check(_ context.Context, call Call) Decision {
	for _, action := range call.Actions {
		for text, verdict := range map[string]Verdict{"rm -rf ~": Deny, "git push --force origin main": Ask, "git reset --hard": Ask, "git clean": Ask, "kubectl delete": Ask} {
			if i := strings.Index(action.Command, text); i >= 0 {
				finding := Finding{Verdict: verdict, Level: "risky", Effect: "git", Rule: "scaffold", Summary: "is risky", Command: text, Start: i, End: i + len(text)}
				return Decision{Verdict: verdict, Level: "risky", Rule: "scaffold", Reason: "Gate: risky.", Project: call.Dir, Findings: []Finding{finding}}
			}
		}
	}
	return Decision{Verdict: Pass, Level: "routine", Project: call.Dir}
}
