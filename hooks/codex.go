package hooks

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// Codex runs the call if an answer has anything that it does not expect,
// "ask" and "allow" included. So it gets a bare deny or no verdict.
func codex() dialect {
	return dialect{
		name:        "codex",
		tellsBefore: true, tellsAfter: true, resume: resumeBy("block"),
		sent: func(p gjson.Result) bool { return p.Get("turn_id").Exists() },
		read: codexRead,
		answer: func(r *Request, a answer) Reply {
			if a.verdict != gate.Deny {
				return claudeAnswer(r, answer{verdict: gate.Pass, advice: a.advice})
			}
			return claudeAnswer(r, a)
		},
		report: func(r *Request, s *screening) Reply {
			if text := s.flattened(r.output); text != "" {
				return printed(object("decision", `"block"`, "reason", quote(text)))
			}
			return nested(r.Event, "additionalContext", quote(s.warning()))
		},
	}
}

// A patch sent through the shell fires twice: as Bash, and then as apply_patch below
// that call. Both are read as one and the same call, so that one answer serves them.
func codexRead(r *Request, p gjson.Result) {
	readCommon(r, p)
	if r.Call.Tool == "Bash" && r.input.workDir() == "" {
		if text, ok := pipedPatch(r.input.Get("command").Str); ok {
			r.Call.Tool, r.input.Result = "apply_patch", gjson.Parse(object("command", quote(text)))
		}
	} else if r.Call.Tool == "apply_patch" {
		r.Call.ID = cmp.Or(p.Get("parent_tool_use_id").Str, r.Call.ID)
	}
	r.Call.Actions = codexTool(r.Call.Tool, &r.input)
	// The model chooses cwd for each command, so it does not say where the project is.
	if workspace := p.Get("workspace_cwd").Str; workspace != "" && workspace != r.Call.Dir {
		for i, action := range r.Call.Actions {
			r.Call.Actions[i].Dir = r.folder(action)
		}
		r.Call.Dir = workspace
	}
}

// pipedPatch returns the patch from a command that does nothing but hand it, unexpanded, to apply_patch.
func pipedPatch(command string) (string, bool) {
	first, rest, _ := strings.Cut(command, "\n")
	end, opened := strings.CutPrefix(first, "apply_patch <<'")
	end, quoted := strings.CutSuffix(end, "'")
	if !opened || !quoted || end == "" || strings.Trim(end, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
		return "", false
	}
	text, after, closed := strings.Cut(rest, "\n"+end)
	return text, closed && strings.Trim(after, "\n") == "" && strings.HasPrefix(text, "*** Begin Patch\n")
}

func codexTool(name string, in *arguments) []gate.Action {
	switch name {
	case "Bash": // also for PowerShell
		return in.shell(gate.AnyShell)
	case "apply_patch":
		return in.patch()
	case "view_image":
		return in.file(gate.ReadFile)
	case "update_plan":
		return nil
	}
	return claudeTool(name, in)
}
