package approval

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"os"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/internal/host"
	"agentgate/internal/sys/state"
)

// proxiedLasts is how long a call may take from the host's hook to gate mcp, a prompt at the desk included.
const proxiedLasts = 10 * time.Minute

// A proxied is a note that a host's hook has put an MCP call to the person. If
// the call then reaches gate mcp, they have approved it, on the phone or at the host's prompt.
type proxied struct {
	Tool  string    `json:"tool"` // the host's name for it, which ends with the server's
	Made  time.Time `json:"made"`
	Nonce string    `json:"nonce"`
	Run   string    `json:"run"`
}

// proxiedPath is named for a call's arguments, since each host spells a tool's name in its own way.
func proxiedPath(call gate.Call) (path string, isMCP bool) {
	if len(call.Actions) != 1 || call.Actions[0].Kind != gate.UseTool {
		return "", false
	}
	var input any
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(call.Actions[0].Input, "{}")))
	if decoder.UseNumber(); decoder.Decode(&input) != nil {
		return "", false
	}
	canonical, _ := json.Marshal(input) // it has just been JSON
	return state.Path("held", digest(string(canonical))+".proxied"), true
}

// NoteForProxy spares the person a second question about a call that a host's hook lets go on to gate mcp.
func NoteForProxy(call gate.Call) error {
	path, isMCP := proxiedPath(call)
	if !isMCP || call.Host == host.MCP.Name {
		return nil
	}
	return save(path, proxied{Tool: call.Actions[0].Name, Made: time.Now(), Nonce: rand.Text(), Run: call.Session})
}

// ForgetForProxy takes back the note about a call that has run or been turned down.
func ForgetForProxy(call gate.Call) {
	if path, isMCP := proxiedPath(call); isMCP && call.Host != host.MCP.Name {
		_ = os.Remove(path) // most calls have none
	}
}

// ForgetTurnForProxy takes back all of a run's notes once its turn is over, since most hosts do not say that a call was turned down.
func ForgetTurnForProxy(session string) {
	entries, _ := os.ReadDir(state.Path("held"))
	for _, entry := range entries {
		var note proxied
		if path := state.Path("held", entry.Name()); strings.HasSuffix(path, ".proxied") && load(path, &note) == nil && note.Run == session {
			_ = os.Remove(path) // another hook may have been first
		}
	}
}

// askedByHost lets through, once, a call of gate mcp's that the host's own hook has just asked about.
func (in Inquiry) askedByHost(p progress) progress {
	var note proxied
	path, isMCP := proxiedPath(in.Call)
	if in.Call.Host != host.MCP.Name || p.NeedsOther || !isMCP || load(path, &note) != nil {
		return p
	}
	age, name := time.Since(note.Made), in.Call.Actions[0].Name
	sameTool := note.Tool == name || strings.HasSuffix(note.Tool, "_"+name) || strings.HasSuffix(note.Tool, "-"+name)
	if sameTool && age >= 0 && age < proxiedLasts && useOnce(note.Nonce) {
		p.Verdict, p.By, p.Reason = gate.Pass, "the host's hook", ""
		p.Decision, p.shared, p.once = in.unlessKilled(p.Decision), false, true
	}
	return p
}
