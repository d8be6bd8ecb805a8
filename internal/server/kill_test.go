package server

import (
	"testing"

	"agentgate/internal/testkit/apitest"
)

// poll is one turn of a watcher that has stored a version. It returns the server's.
func poll(t *testing.T, machine apitest.Client, stored string) string {
	t.Helper()
	return machine.Must(t, "GET", "/api/mcp/mode?wait=100&watch="+stored, nil)["version"].(string)
}

func (f *fixture) machineID(key string) string {
	return must(f.store.MachineByKey(f.t.Context(), key)).ID
}

func TestKillIsConfirmedOnlyOnceAMachineHasStoredIt(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	laptop, other := f.machineID(f.key), f.machineID(f.newKey("other"))
	reached := func(confirmed, unconfirmed []string) {
		t.Helper()
		has(t, first(phone.Must(t, "GET", "/api/v1/agents", nil), "kills"), object{"confirmed": confirmed, "unconfirmed": unconfirmed})
	}
	before := poll(t, f.machine, "")
	phone.Must(t, "PUT", "/api/v1/kill", object{"on": true})
	stopped := poll(t, f.machine, before)
	reached([]string{}, []string{laptop, other}) // the reply may have been lost
	poll(t, f.machine, stopped)
	reached([]string{laptop}, []string{other})

	cursor := must(f.store.Cursor(t.Context()))
	poll(t, f.machine, stopped)
	if must(f.store.Cursor(t.Context())) != cursor {
		t.Error("a poll that said nothing new was written")
	}

	// The machine may have heard of the resume, and not of the second stop.
	phone.Must(t, "PUT", "/api/v1/kill", object{"on": false})
	phone.Must(t, "PUT", "/api/v1/kill", object{"on": true})
	again := poll(t, f.machine, stopped)
	reached([]string{}, []string{laptop, other})
	poll(t, f.machine, again)
	narrower := phone.Must(t, "PUT", "/api/v1/kill", object{"on": true, "machineId": laptop, "session": "s"})["kills"].([]any)[1]
	has(t, narrower, object{"confirmed": []string{}, "unconfirmed": []string{laptop}})
	reached([]string{laptop}, []string{other})
}

func TestResumeSaysWhatIsStillStopped(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	laptop, other := f.machineID(f.key), f.machineID(f.newKey("other"))
	set := func(on bool, machine, session string, want ...string) {
		t.Helper()
		var got []string
		for _, kill := range phone.Must(t, "PUT", "/api/v1/kill", object{"on": on, "machineId": machine, "session": session})["stillStopped"].([]any) {
			got = append(got, kill.(object)["machineId"].(string)+"/"+kill.(object)["session"].(string))
		}
		has(t, object{"left": got}, object{"left": want})
	}
	set(true, "", "")
	set(true, laptop, "a")
	set(false, other, "", "/")
	set(false, laptop, "", "/", laptop+"/a")
	set(false, "", "", laptop+"/a")
	has(t, f.machine.Must(t, "GET", "/api/mcp/mode?session=a", nil), object{"kill": true, "all": false, "sessions": []string{"a"}})
	set(false, laptop, "a")
}

func TestRevokedKeyIsToldFromAnUnknownOne(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	version := poll(t, f.machine, "")
	verdict := f.waiter(f.machine, f.machine.Ask(t, "s", "rm a"))
	watcher := f.later(modeEvent, func() (object, error) {
		reply, err := f.machine.Try("GET", "/api/mcp/mode?watch="+version, nil)
		return reply.Body, err
	})
	phone.Must(t, "DELETE", "/api/v1/machines/"+f.machineID(f.key), nil)
	has(t, <-watcher, object{"code": "key_revoked"})
	has(t, (<-verdict)["ending"], object{"status": "withdrawn", "cause": "revoked", "by": "phone"})
	has(t, f.machine.Want(t, 401, "GET", "/api/mcp/policy", nil), object{"code": "key_revoked"})
	has(t, f.anyone.Machine(f.key+"0").Want(t, 401, "GET", "/api/mcp/mode", nil), object{"code": "key_unknown"})
}

func TestStatusNamesThePolicysVersion(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	current := func() any {
		t.Helper()
		version := f.machine.Must(t, "GET", "/api/mcp/policy", nil)["version"]
		has(t, f.machine.Must(t, "GET", "/api/mcp/mode", nil), object{"policyVersion": version, "protocol": 2})
		return version
	}
	before, policy := current(), phone.Must(t, "GET", "/api/v1/policy", nil)
	policy["modeOverride"] = "terminal_only"
	saved := phone.Must(t, "PUT", "/api/v1/policy", policy)
	has(t, phone.Want(t, 409, "PUT", "/api/v1/policy", policy), object{"policy": saved})
	if current() == before {
		t.Error("the version did not change")
	}
}
