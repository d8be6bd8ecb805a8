package hooks

import (
	"cmp"

	"github.com/tidwall/gjson"

	"agentgate/gate"
)

// genericVersion is that of the contract in docs/guides/other-agents.md.
const genericVersion = "1"

// The generic dialect is Gate's own, for agents that have no other. It is spoken only when the hook's line names it.
func generic() dialect {
	return dialect{
		name: "generic", tellsBefore: true, tellsAfter: true,
		sent: func(gjson.Result) bool { return false },
		read: readGeneric,
		answer: func(_ *Request, a answer) Reply {
			return genericReply("verdict", quote(a.verdict.String()), "reason", quote(a.reason), "context", quote(a.advice), "input", a.input)
		},
		report: func(r *Request, s *screening) Reply {
			return genericReply("output", s.replaced(r.output), "context", quote(s.warning()))
		},
		resume: func(reason string) Reply { return genericReply("resume", quote(reason)) },
	}
}

func genericReply(pairs ...string) Reply {
	return printed(object(append([]string{"version", genericVersion}, pairs...)...))
}

func readGeneric(r *Request, p gjson.Result) {
	top := arguments{Result: p}
	r.Event, r.Call.Agent = cmp.Or(top.optional("event"), "before"), cmp.Or(top.optional("agent"), r.Call.Agent)
	r.Call.Session, r.Call.ID, r.Call.Dir = top.optional("session"), top.optional("id"), top.optional("cwd")
	r.CanAsk = r.CanAsk && p.Get("can_ask").Type != gjson.False
	if p.Get("version").Raw != genericVersion {
		top.fail(`"version" must be %s, the one that this Gate speaks`, genericVersion)
	}
	switch r.Event {
	case "before", "prompt", "finish":
	case "after":
		r.Stage, r.output, r.Outcome = After, p.Get("output"), Ran
		if p.Get("skipped").Bool() {
			r.Outcome = Skipped
		}
	default:
		top.fail(`"event" is before, after, prompt or finish`)
	}
	r.input.Result = p.Get("action")
	r.Call.Actions = genericAction(&r.input)
	r.Call.Tool = cmp.Or(top.optional("tool"), r.input.optional("name"), r.input.optional("kind"), "tool")
	r.input.err = cmp.Or(top.err, r.input.err)
}

func genericAction(in *arguments) []gate.Action {
	switch kind := gate.ActionKind(in.required("kind")); kind {
	case gate.RunCommand:
		shell := gate.Shell(in.optional("shell"))
		switch shell {
		case gate.AnyShell, gate.POSIX, gate.Zsh, gate.PowerShell, gate.Cmd:
		default:
			in.fail(`"shell" is sh, zsh, powershell or cmd`)
		}
		return []gate.Action{{Kind: kind, Command: in.required("command"), Shell: shell}}
	case gate.ReadFile, gate.WriteFile, gate.EditFile, gate.DeleteFile:
		return in.file(kind)
	case gate.ListFiles:
		return in.listing()
	case gate.SearchFiles:
		return in.search()
	case gate.FetchURL:
		return in.fetch()
	case gate.SearchWeb:
		return in.webSearch()
	case gate.UseTool:
		input := arguments{Result: in.Get("input")}
		actions := input.mcp(in.optional("server"), in.required("name"))
		in.external, in.err = true, cmp.Or(in.err, input.err)
		return actions
	}
	in.fail(`"kind" is shell, read, list, search, write, edit, delete, fetch, web-search or tool`)
	return nil
}
