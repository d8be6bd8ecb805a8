package pipeline

import (
	"time"

	"agentgate/hooks"
	"agentgate/internal/sys/deadline"
)

// maxReporting is how long a finish or a prompt on the desk waits for the run's report to be sent.
const maxReporting = 10 * time.Second

// report rings the phone when the run has finished or stands at the desk, if the person has turned that on.
func (p *passage) report() {
	r := p.request
	if due := r.AtDesk || r.Turn == hooks.TurnEnds; !due || r.SelfTest || !p.config.Approver.Reports || p.SendReport == nil {
		return
	}
	ctx, cancel := deadline.Share(p.clock.Patience, 1, maxReporting)
	defer cancel()
	_ = deadline.Do(ctx, "sending the report", func() error { return p.SendReport(ctx, p.config, r.Call.Session, r.AtDesk) })
}
