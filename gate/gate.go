// Package gate decides what becomes of an agent's tool call.
//
// Describe the call as a [Call]. [Gate.Check] works out its effects, measures
// what they would cost in the workspace, and returns a [Decision]; it runs
// nothing of the call and contacts nobody. [Gate.Decide] also consults the
// [KillSwitch] and puts a question to the [Approver]. A failure of any kind
// ends in [Ask], which is the zero [Verdict].
//
// Exported names are only ever added to. The verdict on a given command, and
// the words of its reason, may change as Gate learns more programs.
package gate

import "context"

// A Gate judges calls. The zero value judges by the defaults and reaches nobody.
type Gate struct {
	// Policy gives the policy for a project's folder. Nil means the default.
	Policy func(project string) (Policy, error)
	// Approver reaches a person. With none, a question is left to the host.
	Approver Approver
	// KillSwitch, if any, can stop every call.
	KillSwitch KillSwitch
	// Runs, if set, is the folder where Gate remembers each agent run's project and last cd.
	Runs string
}

// Decide judges a call and, if it needs a person, asks one.
func (g *Gate) Decide(ctx context.Context, call Call) Decision {
	return g.Settle(ctx, call, g.Check(ctx, call))
}
