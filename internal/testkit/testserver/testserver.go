// Package testserver is a loopback server that speaks Pushary's protocol, well or badly, for tests.
package testserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"sync"
	"time"
)

// Key is the one key that the server takes.
const Key = "pk_test.key"

// The faults that are not an HTTP status or a body.
const (
	Hang = "hang"
	Drop = "drop"
)

// A Script says how the server behaves.
type Script struct {
	Rules         []Rule
	Override      string
	Kill          bool
	Sessions      []string // killed runs
	Watchable     bool
	Answer        any    // the person's; nil is silence
	Late          bool   // the answer comes only as the question is withdrawn
	LateStatus    string // what a poll after the withdrawal says of the question
	Version       string // of the policy. With one, the server has Gate's additions to the protocol
	Revoked       bool   // the key is refused as gate-server refuses a revoked one
	LastPollFails bool   // a poll after the withdrawal gets HTTP 500
	Message       string
	Asked         map[string]any // more fields for ask_user's result
	Stream        bool           // reply as an event stream
	// Broken maps "policy", "mode", a tool's name or "*" to an HTTP status, Hang, Drop or a body.
	Broken map[string]any
}

// A Rule is one rule of the policy. Seconds is the wait in every mode.
type Rule struct {
	Tool, Mode string
	Seconds    int
	Action     string
}

// A Server follows a Script and records what it is sent.
type Server struct {
	*httptest.Server
	mu      sync.Mutex
	script  Script
	version int
	changed chan struct{}
	seen    map[string][]string
}

// Start starts a server. The caller stops it.
func Start(script Script) *Server {
	s := newServer(script)
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

func newServer(script Script) *Server {
	return &Server{script: script, changed: make(chan struct{}), seen: map[string][]string{}}
}

// Stop ends waiting requests and closes the server.
func (s *Server) Stop() {
	s.Listener.Close()
	s.CloseClientConnections()
	s.Close()
}

// Change edits the script and wakes long polls.
func (s *Server) Change(edit func(*Script)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.script)
	s.version++
	close(s.changed)
	s.changed = make(chan struct{})
}

// Seen returns the arguments or query of each request of that name, or with "*" of all.
func (s *Server) Seen(name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen[name])
}

func (s *Server) current() (Script, string, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.script, fmt.Sprint("v", s.version), s.changed
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Params struct {
			Name      string
			Arguments json.RawMessage
		}
	}
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &call)
	name, sent := cmp.Or(call.Params.Name, path.Base(r.URL.Path)), r.URL.RawQuery+string(call.Params.Arguments)
	s.mu.Lock()
	s.seen[name], s.seen["*"] = append(s.seen[name], sent), append(s.seen["*"], sent)
	s.mu.Unlock()
	script, _, _ := s.current()
	switch fault := cmp.Or(script.Broken[name], script.Broken["*"]); {
	case r.Header.Get("Authorization") != "Bearer "+Key:
		w.WriteHeader(http.StatusUnauthorized)
	case script.Revoked:
		http.Error(w, `{"code":"key_revoked"}`, http.StatusUnauthorized)
	case fault != nil:
		misbehave(w, r, fault)
	case script.LastPollFails && name == "wait_for_answer" && len(s.Seen("cancel_question")) > 0:
		w.WriteHeader(http.StatusInternalServerError)
	case name == "policy":
		_ = json.NewEncoder(w).Encode(policy(script))
	case name == "mode":
		_ = json.NewEncoder(w).Encode(s.mode(r))
	default:
		content := []any{map[string]any{"type": "text", "text": string(marshal(s.tool(r, name, call.Params.Arguments)))}}
		reply := marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "result": map[string]any{"content": content}})
		format := "%s"
		if script.Stream {
			w.Header().Set("Content-Type", "text/event-stream")
			format = ": open\r\n\r\nevent: message\r\ndata: %s\r\n\r\n"
		}
		fmt.Fprintf(w, format, reply)
	}
}

func misbehave(w http.ResponseWriter, r *http.Request, fault any) {
	if status, ok := fault.(int); ok {
		w.Header().Set("Retry-After", "3600")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
		return
	}
	switch fault {
	case Hang:
		<-r.Context().Done()
	case Drop:
		panic(http.ErrAbortHandler)
	default:
		fmt.Fprint(w, fault)
	}
}

func policy(script Script) map[string]any {
	rules := []any{}
	for _, r := range script.Rules {
		rules = append(rules, map[string]any{"tool": r.Tool, "mode": r.Mode, "timeoutSeconds": r.Seconds, "timeoutAction": r.Action, "pushFirstSeconds": r.Seconds})
	}
	return map[string]any{"policies": rules, "defaultTimeoutSeconds": 1, "defaultTimeoutAction": "escalate", "defaultPushFirstSeconds": 1, "version": script.Version}
}

func (s *Server) mode(r *http.Request) map[string]any {
	script, version, changed := s.current()
	if r.FormValue("watch") == version {
		wait, err := time.ParseDuration(r.FormValue("wait") + "ms")
		if err != nil || script.Version == "" {
			wait = 25 * time.Second
		}
		select {
		case <-time.After(wait):
		case <-changed:
		case <-r.Context().Done():
		}
		script, version, _ = s.current()
	}
	reply := map[string]any{"override": nil, "kill": script.Kill || slices.Contains(script.Sessions, r.FormValue("session"))}
	if script.Override != "" {
		reply["override"] = map[string]any{"mode": script.Override}
	}
	if script.Version != "" {
		reply["protocol"], reply["policyVersion"] = 2, script.Version
	}
	if script.Watchable {
		reply["watch"], reply["version"], reply["sessions"] = true, version, script.Sessions
	}
	return reply
}

func (s *Server) tool(r *http.Request, name string, arguments []byte) map[string]any {
	script, _, changed := s.current()
	switch name {
	case "ask_user":
		result := map[string]any{"correlationId": "q1"}
		maps.Copy(result, script.Asked)
		return result
	case "wait_for_answer":
		if script.Answer != nil && (!script.Late || len(s.Seen("cancel_question")) > 0) {
			return map[string]any{"answered": true, "value": script.Answer, "message": script.Message}
		}
		if script.LateStatus != "" && len(s.Seen("cancel_question")) > 0 {
			return map[string]any{"answered": false, "status": script.LateStatus}
		}
		var wait struct{ TimeoutMs int }
		_ = json.Unmarshal(arguments, &wait)
		select {
		case <-time.After(time.Duration(wait.TimeoutMs) * time.Millisecond):
		case <-changed:
		case <-r.Context().Done():
		}
		return map[string]any{"answered": false}
	}
	return map[string]any{"cancelled": !script.Late}
}

func marshal(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
