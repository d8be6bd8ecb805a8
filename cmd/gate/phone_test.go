package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"agentgate/internal/testkit/testserver"
)

// TestPhone runs the transcripts in testdata/phone, each with its own server at $URL, which takes $KEY.
// They log in with --no-keychain, since a scratch home does not keep them out of the real one.
func TestPhone(t *testing.T) {
	params := scriptParams(t, "testdata/phone")
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		server := testserver.Start(testserver.Script{})
		env.Defer(server.Stop)
		env.Values["server"] = server
		env.Setenv("URL", server.URL)
		env.Setenv("KEY", testserver.Key)
		env.Setenv("PUSHARY_BASE_URL", server.URL)
		env.Setenv("XDG_CONFIG_HOME", env.WorkDir+"/config")
		env.Setenv("XDG_STATE_HOME", env.WorkDir+"/state")
		return setUp(env)
	}
	server := func(ts *testscript.TestScript) *testserver.Server { return ts.Value("server").(*testserver.Server) }
	// server JSON replaces the server's script.
	params.Cmds["server"] = func(ts *testscript.TestScript, _ bool, args []string) {
		var script testserver.Script
		ts.Check(json.Unmarshal([]byte(args[0]), &script))
		server(ts).Change(func(s *testserver.Script) { *s = script })
	}
	// sent NAME prints what the server got, one request a line.
	params.Cmds["sent"] = func(ts *testscript.TestScript, _ bool, args []string) {
		emit(ts, fmt.Sprintln(strings.Join(server(ts).Seen(args[0]), "\n")))
	}
	// soon FILE TEXT feeds FILE to the hook until its answer holds TEXT.
	params.Cmds["soon"] = func(ts *testscript.TestScript, _ bool, args []string) {
		for end := time.Now().Add(20 * time.Second); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
			ts.Check(ts.Exec("sh", "-c", `gate hook < "$0"`, args[0]))
			if strings.Contains(ts.ReadFile("stdout"), args[1]) {
				return
			}
		}
		ts.Fatalf("the hook never said %q", args[1])
	}
	testscript.Run(t, params)
}
