package pipeline

import (
	"cmp"
	"strings"

	"agentgate/gate"
	"agentgate/internal/sandbox"
)

// confine returns what puts a command in the sandbox, if the user has asked for that.
func (p *passage) confine(project string) func(command string) (string, bool) {
	return func(command string) (string, bool) {
		return sandbox.Wrap(p.config.Sandbox, cmp.Or(project, p.request.Call.Dir), command)
	}
}

// unconfine undoes the wrapping by an earlier firing for the same call, so that
// the call is neither wrapped twice nor taken for another and asked about again.
func (p *passage) unconfine(project string) bool {
	actions, wrap := p.request.Call.Actions, p.confine(project)
	empty, on := wrap("")
	if !on || len(actions) != 1 || actions[0].Kind != gate.RunCommand {
		return false
	}
	action := actions[0]
	quoted := strings.TrimPrefix(action.Command, strings.TrimSuffix(empty, "'"))
	inner := strings.NewReplacer(`'\''`, `'`, `'\\'`, `\`).Replace(strings.TrimSuffix(quoted, "'"))
	if again, _ := wrap(inner); again != action.Command {
		return false
	}
	action.Command = inner
	p.request.Call.Actions = []gate.Action{action}
	return true
}
