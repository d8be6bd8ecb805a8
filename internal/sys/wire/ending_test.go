package wire

import "testing"

func TestEndingSaysByWhomOrWhat(t *testing.T) {
	for want, ending := range map[string]Ending{
		"Approved by Pixel":                           {Approved, ByPerson, "Pixel"},
		"Stopped by Pixel":                            {Stopped, ByKill, "Pixel"},
		"Approved by the rule Bash(git push:*)":       {ApprovedByRule, ByRule, "Bash(git push:*)"},
		"Denied by the policy, since nobody answered": {Denied, BySilence, "Bash"},
		"Timed out":         {Expired, BySilence, ""},
		"No longer waiting": {Withdrawn, ByGone, ""},
		"No longer waiting, since the machine's key was revoked": {Withdrawn, ByRevoked, "Pixel"},
	} {
		if got := ending.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
