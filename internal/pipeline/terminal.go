package pipeline

import "agentgate/hooks"

// narrowTerminal tells the judge what became of a command, and so whether its cd was made.
func (p *passage) narrowTerminal(outcome hooks.Outcome) {
	if p.gate == nil {
		return
	}
	switch call := p.request.Call; outcome {
	case hooks.Ran:
		p.briefly(func() error { return p.gate.Ran(call) })
	case hooks.Running:
		p.briefly(func() error { return p.gate.LeftRunning(call) })
	case hooks.Skipped:
		p.briefly(func() error { return p.gate.Skipped(call) })
	case hooks.NotKnown:
	}
}
