package hooks

import (
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

func pi() dialect {
	d := plugin("pi", func(r *Request, p gjson.Result) {
		r.CanAsk = p.Get("can_ask").Bool() // only where Pi can show a dialog
		r.Call.Actions = alsoAs(piTool(r.Call.Tool, &r.input), piPath)
	})
	d.resume = generic().resume
	return d
}

func piTool(name string, in *arguments) []gate.Action {
	switch name {
	case "bash":
		return in.shell(gate.POSIX)
	case "powershell":
		return in.shell(gate.PowerShell)
	case "read":
		return in.file(gate.ReadFile)
	case "write":
		return in.file(gate.WriteFile)
	case "edit":
		return in.edits("edits")
	case "grep":
		return in.search()
	case "find", "ls":
		return in.listing()
	case "codemode", "tool_search": // a script's calls reach the extension one by one
		return nil
	}
	return claudeTool(name, in)
}

// piPath returns the file that Pi opens for a path.
func piPath(path string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, path)
	return fileOfURI(strings.TrimPrefix(plain, "@"))
}
