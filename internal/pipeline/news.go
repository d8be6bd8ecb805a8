package pipeline

import (
	"time"

	"agentgate/gate"
	"agentgate/hooks"
	"agentgate/internal/approval"
	"agentgate/internal/sys/deadline"
)

// maxCollecting is how long a finish or a prompt waits for the approver.
const maxCollecting = 4 * time.Second

// tellNews has this event's answer tell the agent what the person has said of its held and parked calls.
func (p *passage) tellNews() {
	session := p.request.Call.Session
	if !p.request.CanTell() || !p.acts() {
		return
	}
	ctx, cancel := deadline.Share(p.clock.Last, 1, maxBookkeeping)
	defer cancel()
	news, _ := deadline.Within(ctx, "looking for news", func() (string, error) { return approval.News(p.link, session, approval.AtCall), nil })
	if news != "" {
		p.request = p.request.Tell(news)
	}
}

// resume keeps an agent going that tries to finish while a call of its own has
// been approved late. Otherwise the cards of its parked calls learn whether it has finished.
func (p *passage) resume() (_ hooks.Reply, resumed bool) {
	r := p.request
	ctx, cancel := deadline.Share(p.clock.Patience, 1, maxCollecting)
	defer cancel()
	news, _ := deadline.Within(ctx, "looking for news", func() (news string, _ error) {
		if r.Turn == hooks.MidTurn || !approval.HasKeptCalls(r.Call.Session) {
			return "", nil
		}
		if _, canResume := r.Resume("news"); canResume && p.killSwitch().Verdict == gate.Pass {
			approval.CollectNow(ctx, p.link, r.Call.Session)
			news = approval.News(p.link, r.Call.Session, approval.AtFinish)
		}
		if news == "" {
			_ = approval.SetRunEnded(ctx, p.link, r.Call.Session, r.Turn == hooks.TurnEnds) // at worst a card does not say so
		}
		return news, nil
	})
	if news == "" {
		return hooks.Reply{}, false
	}
	return r.Resume(news)
}
