package server

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAPersonTurnsAwayOn(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	laptop, other := f.machineID(f.key), f.anyone.Machine(f.newKey("other"))
	want := func(away, back bool, shownBy any) {
		t.Helper()
		has(t, f.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"away": away, "back": back})
		shown, _ := first(phone.Must(t, "GET", "/api/v1/agents", nil), "machines")["away"].(object)
		has(t, shown, object{"by": shownBy})
	}
	f.machine.Must(t, "PUT", "/api/mcp/away", object{"on": true})
	want(false, false, "laptop")
	phone.Must(t, "PUT", "/api/v1/away", object{"on": false})
	want(false, true, nil)
	f.machine.Must(t, "PUT", "/api/mcp/away", object{"on": false})
	want(false, false, nil)

	phone.Must(t, "PUT", "/api/v1/away", object{"on": true})
	want(true, false, "phone")
	f.machine.Must(t, "PUT", "/api/mcp/away", object{"on": false})
	want(false, false, nil)
	has(t, other.Must(t, "GET", "/api/mcp/mode", nil), object{"away": true})
	f.machine.Must(t, "PUT", "/api/mcp/away", object{"on": true})
	want(false, false, "laptop") // a machine cannot take its own "back" away again

	phone.Must(t, "PUT", "/api/v1/away", object{"on": false})
	phone.Must(t, "PUT", "/api/v1/away", object{"on": true, "machineId": laptop, "forMs": 3600_000})
	want(true, false, "phone")
	has(t, other.Must(t, "GET", "/api/mcp/mode", nil), object{"away": false})
	for _, body := range []object{{}, {"on": true, "forMs": -1}, {"on": true, "forMs": 1e300}, {"on": true, "machine": laptop}} {
		phone.Want(t, 400, "PUT", "/api/v1/away", body)
	}
	phone.Want(t, 404, "PUT", "/api/v1/away", object{"on": true, "machineId": "nobody"})
}

func TestGrantIsRevokedUntilItsMachineDropsIt(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	other := f.anyone.Machine(f.newKey("other"))
	grants := []object{{"id": "a", "words": "pushes to origin/main\u202e"}, {"id": "b", "words": "old", "expiresAt": 1}}
	f.machine.Must(t, "PUT", grantsPath, object{"grants": grants})
	other.Must(t, "PUT", grantsPath, object{"grants": grants[:1]})
	has(t, first(phone.Must(t, "GET", "/api/v1/grants", nil), "grants"), object{"id": "a", "machine": "laptop", "words": "pushes to origin/main<U+202E>"})

	phone.Must(t, "DELETE", "/api/v1/grants/a?machine="+f.machineID(f.key), nil)
	phone.Want(t, 404, "DELETE", "/api/v1/grants/c", nil)
	f.machine.Must(t, "PUT", grantsPath, object{"grants": grants})
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"revokedGrants": []string{"a"}})
	has(t, other.Must(t, "GET", "/api/mcp/mode", nil), object{"revokedGrants": []string{}})
	has(t, first(phone.Must(t, "GET", "/api/v1/grants", nil), "grants"), object{"machine": "other"})
	f.machine.Must(t, "PUT", grantsPath, object{"grants": nil})
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"revokedGrants": []string{}})

	most := make([]object, maxGrants)
	for i := range most {
		most[i] = object{"id": fmt.Sprint(i), "words": strings.Repeat("word ", 60)}
	}
	f.machine.Must(t, "PUT", grantsPath, object{"grants": most})
	f.machine.Want(t, 400, "PUT", grantsPath, object{"grants": append(most, grants[0])})
	f.machine.Want(t, 400, "PUT", grantsPath, object{"grants": []object{{"id": "a\x00"}}})
}
