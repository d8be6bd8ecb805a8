//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"agentgate/internal/testkit/testhome"
)

func hookProcess(t *testing.T, command string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "gate", "hook", "--deadline", "30s")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":"Bash","tool_input":{"command":%q}}`,
		testhome.Empty(t), command))
	return cmd
}

func TestHookWithdrawsItsQuestionOnSIGTERM(t *testing.T) {
	waiting := make(chan struct{}, 64)
	var withdrawn atomic.Bool
	phone := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch gjson.GetBytes(body, "params.name").Str {
		case "": // the policy and the mode
			fmt.Fprint(w, `{"kill":false,"defaultTimeoutSeconds":25,"defaultTimeoutAction":"escalate",
				"policies":[{"tool":"*","timeoutSeconds":25,"timeoutAction":"escalate","mode":"push_only"}]}`)
			return
		case "wait_for_answer":
			waiting <- struct{}{}
			<-r.Context().Done()
		case "cancel_question":
			withdrawn.Store(true)
		}
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":"{\"correlationId\":\"q1\"}"}]}}`, gjson.GetBytes(body, "id").Raw)
	}))
	defer phone.Close()

	var stdout bytes.Buffer
	cmd := hookProcess(t, "git push --force origin main")
	cmd.Env, cmd.Stdout = append(os.Environ(), "GATE_URL="+phone.URL, "GATE_KEY=pk_test.key"), &stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var signalled atomic.Bool
	go func() {
		<-waiting
		signalled.Store(true)
		_ = cmd.Process.Signal(syscall.SIGTERM)
	}()
	err := cmd.Wait()
	answer := stdout.String()
	if err != nil || !signalled.Load() || !withdrawn.Load() || !gjson.Valid(answer) ||
		!strings.Contains(answer, `"permissionDecision":"ask"`) || !strings.Contains(answer, "interrupted") {
		t.Errorf("%v, signalled %v, withdrawn %v: %s", err, signalled.Load(), withdrawn.Load(), answer)
	}
}

func TestHookDeniesByExitCodeWhenStdoutIsClosed(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	reader.Close()
	var stderr bytes.Buffer
	cmd := hookProcess(t, "rm -rf ~")
	cmd.Stdout, cmd.Stderr = writer, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 || stderr.Len() == 0 {
		t.Errorf("%v: %s", err, &stderr)
	}
}
