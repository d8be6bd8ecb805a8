package hooks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"agentgate/gate"
	"agentgate/internal/sys/pathname"
)

// Digest identifies exactly what the call does and where. It is the same for
// every event that fires for one call, and when the agent makes the call again
// with another id or another description of its purpose.
func (r *Request) Digest() string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", r.Call.Host)
	edits := false
	for _, a := range r.Call.Actions {
		if r.dialect.name == "cursor" {
			a.Server = "" // only one of its two events names the server
		}
		fmt.Fprintf(sum, "%q", []string{
			string(a.Kind), r.folder(a), a.Command, a.Path, a.Content, a.Glob, a.URL, a.Query, a.Server, a.Name, a.Input,
		})
		if a.Terminal != gate.MainTerminal { // another terminal may be in another folder
			fmt.Fprintf(sum, "%q%q", a.Terminal, a.TerminalID)
		}
		edits = edits || a.Kind == gate.EditFile
	}
	if edits { // an Action leaves out the text that an edit replaces
		for key, value := range r.input.ForEach {
			if key.Str != "explanation" && key.Str != "instruction" && key.Str != "description" {
				fmt.Fprintf(sum, "%q%q", key.Str, value.String())
			}
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (r *Request) folder(a gate.Action) string {
	if a.Dir == "" || pathname.IsAbs(a.Dir) {
		return cmp.Or(hostPath(a.Dir), r.Call.Dir)
	}
	return pathname.Clean(pathname.Abs(r.Call.Dir, a.Dir))
}
