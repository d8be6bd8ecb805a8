package openid

import (
	"encoding/json"
	"testing"

	"agentgate/internal/server/store"
)

func TestRoleComesFromTheClaim(t *testing.T) {
	for _, c := range []struct {
		claim, said, members string
		want                 store.Role
	}{
		{"groups", `{"groups": ["staff", "security", "leads"]}`, "staff", store.Admin},
		{"groups", `{"groups": "leads"}`, "staff", store.Approver},
		{"groups", `{"groups": [{"a": 1}, ["security"], 7, "staff"]}`, "staff", store.Member},
		{"groups", `{"groups": ["Security", "security-fans", "*"]}`, "staff", store.NoRole},
		{"groups", `{"roles": ["security"]}`, "staff", store.NoRole},
		{"groups", `{}`, Anyone, store.Member},
		{"realm_access.roles", `{"realm_access": {"roles": ["leads"]}}`, "staff", store.Approver},
		{"https://example.com/roles", `{"https://example.com/roles": ["leads"]}`, "staff", store.Approver},
	} {
		var said claims
		if err := json.Unmarshal([]byte(c.said), &said); err != nil {
			t.Fatal(err)
		}
		config := Config{RoleClaim: c.claim, Admins: []string{"security"}, Approvers: []string{"leads"}, Members: []string{c.members}}
		if got := config.role(said); got != c.want {
			t.Errorf("%s of %s: got %q, want %q", c.claim, c.said, got, c.want)
		}
	}
}
