package catalog

import (
	"path"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
)

// onPartlyKnownPath is onPath inside an existing script, for a path with gaps.
// Scripts are full of those, so only the ones that are plainly a danger count.
func onPartlyKnownPath(in *invocation, e effect.Effect) {
	if _, unread := gap.Find(e.Target, gap.Excess); unread || wipesIfEmpty(e) {
		in.emit(e)
		return
	}
	emptied := gap.IfUnset(e.Target)
	if e.Kind != effect.Delete || emptied == "" || gap.In(emptied) {
		return
	}
	emptied = in.disk().abs(emptied)
	switch {
	case takesFolder(e, emptied): // the variable may be set in the terminal, so this is a question and no refusal
		in.emit(e)
	case len(in.call.machine.Glob(emptied)) > 0 && e.Remote == "":
		e.Target = emptied
		in.emit(e)
	}
}

// wipesIfEmpty spots rm -rf "$DIR/"*, which is a fault wherever it is written.
func wipesIfEmpty(e effect.Effect) bool {
	name, _ := gap.Find(e.Target, gap.Unknown)
	rest := gap.Replace(e.Target, "")
	wholeFolder := rest == "/" || rest == "/*"
	return e.Kind == effect.Delete && e.Tree && gap.Index(e.Target) == 0 && !strings.HasPrefix(name, "$(") && wholeFolder
}

// takesFolder reports whether a delete, without its variables, takes all of the
// folder that they were to pick a name in, or a system tree.
func takesFolder(e effect.Effect, emptied string) bool {
	before := e.Target[:gap.Index(e.Target)]
	after := gap.IfUnset(e.Target[len(before):])
	namesAll := strings.Trim(after, "/*") == "" && strings.HasSuffix("/"+before, "/")
	if namesAll && (e.Tree || strings.Contains(after, "*")) {
		return true
	}
	if path.Base(emptied) == "*" {
		emptied = path.Dir(emptied)
	}
	return e.Tree && wellknown.IsVital(pathname.Clean(emptied))
}
