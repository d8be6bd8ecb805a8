package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gate": main, "codemod": codemod})
}

// codemod is a compiled program, which Gate cannot read, that wrecks the test's work tree in which it starts.
func codemod() {
	if dir, err := os.Getwd(); err == nil && dir == filepath.Join(os.Getenv("WORK"), "dev", "app") {
		testtree.NewVandal(dir, 1).Steps(60)
	}
}

// TestScripts runs the transcripts in testdata/script, each with its own empty $HOME.
func TestScripts(t *testing.T) {
	testscript.Run(t, scriptParams(t, "testdata/script"))
}

func scriptParams(t *testing.T, dir string) testscript.Params {
	payloads, err := filepath.Abs("../../testdata/payloads")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "dev")
			env.Setenv("HOME", home)
			env.Setenv("PAYLOADS", payloads)
			return os.MkdirAll(home, 0o755)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// projects fills $HOME as testhome.Fill does, and enters the app.
			"projects": func(ts *testscript.TestScript, _ bool, _ []string) {
				testhome.Fill(t, ts.Getenv("HOME"))
				ts.Check(ts.Chdir(filepath.Join(ts.Getenv("HOME"), "app")))
			},
			"payload": payload,
			"call":    call,
		},
	}
}

// payload HOST/NAME [OLD NEW]... prints a sample with replacements, for "stdin stdout".
func payload(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(filepath.Join(ts.Getenv("PAYLOADS"), args[0]+".json"))
	emit(ts, strings.NewReplacer(append(args[1:], testhome.CaseHome, ts.Getenv("HOME"))...).Replace(text))
}

// call TOOL [FIELD VALUE]... prints a Claude Code call made in the current folder.
func call(ts *testscript.TestScript, _ bool, args []string) {
	var fields []string
	for i := 1; i+1 < len(args); i += 2 {
		fields = append(fields, strconv.Quote(args[i])+":"+strconv.Quote(args[i+1]))
	}
	emit(ts, `{"hook_event_name":"PreToolUse","session_id":"s1","cwd":`+strconv.Quote(ts.MkAbs("."))+
		`,"tool_name":"`+args[0]+`","tool_input":{`+strings.Join(fields, ",")+`}}`)
}

func emit(ts *testscript.TestScript, text string) {
	_, err := ts.Stdout().Write([]byte(text))
	ts.Check(err)
}
