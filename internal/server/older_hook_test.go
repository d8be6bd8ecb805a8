package server

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"agentgate/internal/testkit/apitest"
)

// A recording holds the requests that the first release's hook sent, in order. Replaying
// them changes only what that hook took from an earlier reply or from its clock.
type recording struct {
	t           *testing.T
	machine     apitest.Client
	requests    *json.Decoder
	id, version string
	wait        time.Duration
}

// next returns a function that sends the next request, which must hold these words.
func (r *recording) next(words string) func() (object, error) {
	r.t.Helper()
	var request struct {
		Method, Path string
		Body         object
	}
	if err := r.requests.Decode(&request); err != nil || !strings.Contains(string(must(json.Marshal(request))), words) {
		r.t.Fatalf("the next request is %v, %v; want %s", request, err, words)
	}
	if params, ok := request.Body["params"].(object); ok {
		arguments := params["arguments"].(object)
		for name, value := range map[string]string{"correlationId": r.id, "waitEndsAt": time.Now().Add(r.wait).Format(time.RFC3339Nano)} {
			if arguments[name] != nil {
				arguments[name] = value
			}
		}
		return func() (object, error) { return r.machine.TryTool(params["name"].(string), arguments) }
	}
	if start, version, _ := strings.Cut(request.Path, "watch="); version != "" {
		request.Path = start + "watch=" + r.version
	}
	return func() (object, error) {
		reply, err := r.machine.Try(request.Method, request.Path, nil)
		return reply.Body, err
	}
}

func (r *recording) expect(words string, want object) object {
	r.t.Helper()
	reply := must(r.next(words)())
	has(r.t, reply, want)
	return reply
}

func (r *recording) ask() {
	r.t.Helper()
	r.id = r.expect("ask_user", object{"status": "pending", "noDevices": nil})["correlationId"].(string)
}

func TestHookOfTheFirstRelease(t *testing.T) {
	f := start(t)
	phone := f.signedIn("phone")
	file := must(os.Open("testdata/protocol1-hook.jsonl"))
	defer file.Close()
	r := &recording{t: t, machine: f.machine, requests: json.NewDecoder(file), wait: 10 * time.Minute}
	running := object{"kill": false, "watch": true, "paired": true, "override": nil}

	r.expect("session=", running)
	r.expect("policy", object{"policies": []any{}, "defaultMode": "push_only", "defaultTimeoutSeconds": 45, "defaultTimeoutAction": "wait"})
	r.version = r.expect("watch=", object{"kill": false, "watch": true})["version"].(string)
	r.ask()
	phone.Must(t, "POST", apitest.AnswerPath(r.id), object{"value": "yes"})
	r.expect("wait_for_answer", object{"answered": true, "value": "yes", "by": "phone"})
	watch := r.next("watch=")

	r.expect("session=", running)
	r.ask()
	phone.Must(t, "POST", apitest.AnswerPath(r.id), object{"value": "no", "message": "Not today"})
	r.expect("wait_for_answer", object{"answered": true, "value": "no", "message": "Not today"})

	r.expect("session=", running)
	r.wait = 2 * time.Second
	r.ask()
	r.expect("wait_for_answer", object{"answered": false})
	r.expect("cancel_question", object{"status": nil})
	has(t, cardOf(t, phone, r.id), object{"status": "expired", "command": "terraform destroy", "project": "app"})

	watcher := f.later(modeEvent, watch)
	phone.Must(t, "PUT", "/api/v1/kill", object{"on": true})
	state := <-watcher
	has(t, state, object{"kill": true, "watch": true})
	r.version = state["version"].(string)
	watcher = f.later(modeEvent, r.next("watch="))
	eventually(t, "the kill to be confirmed", func() bool {
		return len(first(phone.Must(t, "GET", "/api/v1/agents", nil), "kills")["confirmed"].([]any)) == 1
	})
	r.expect("session=", object{"kill": true})
	r.expect("mode", object{"kill": true})
	phone.Must(t, "PUT", "/api/v1/kill", object{"on": false})
	has(t, <-watcher, object{"kill": false})
	r.next("watch=")
	if _, err := r.requests.Token(); !errors.Is(err, io.EOF) {
		t.Error("the recording has more")
	}
}
