package server

import (
	"testing"

	"agentgate/internal/server/store"
	"agentgate/internal/testkit/apitest"
)

// A colleague is a person with one device and one machine.
type colleague struct {
	apitest.Client
	store.Person
	laptop   apitest.Client
	laptopID string
}

// A team has the first admin, an approver and two members.
type team struct {
	*fixture
	admin, approver, ann, bob colleague
}

func startTeam(t *testing.T) team { return teamOn(startOn(t, t.TempDir(), "", "")) }

func teamOn(f *fixture) team {
	add := func(name string, role store.Role) colleague {
		return f.equip(must(f.store.AddPerson(f.t.Context(), name, role)))
	}
	return team{f, f.equip(must(f.store.FirstAdmin(f.t.Context()))), add("Priya", store.Approver), add("Ann", store.Member), add("Bob", store.Member)}
}

func (f *fixture) equip(p store.Person) colleague {
	m, key, err := f.store.AddMachine(f.t.Context(), p.ID, p.Name+"-laptop")
	return colleague{f.anyone.SignIn(f.t, must(f.store.Invite(f.t.Context(), p.ID)), "phone"), p, f.anyone.Machine(must(key, err)), m.ID}
}

// askOther asks a question that the machine's owner cannot approve.
func (c colleague) askOther(t *testing.T, command string) string {
	question := apitest.Question("s", command)
	question["gate"] = object{"needsOther": true, "scopes": []object{{"scope": "run", "words": "for this run"}}}
	return c.laptop.Tool(t, "ask_user", question)["correlationId"].(string)
}
