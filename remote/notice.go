package remote

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"agentgate/gate"
	"agentgate/policycache"
)

// A Notice tells the person how a run went, and asks nothing. Its text must be redacted already.
type Notice struct {
	Agent, Project, Session string // as in a gate.Question
	Waiting                 bool   // the run stands at a prompt on the desk, and has not finished
	Summary                 string // one line
	Report                  string
}

const noticeTime = 10 * time.Second

func (n Notice) about() gate.Question {
	return gate.Question{Agent: n.Agent, Project: n.Project, Session: n.Session}
}

func (n Notice) title() string {
	if n.Waiting {
		return clip(n.about().Label(), 60) + " waits at the desk"
	}
	return clip(n.about().Label(), 60) + " has finished"
}

// Tell shows a notice, with as much of its report as reaches a phone. It returns the server's host.
func (n *Ntfy) Tell(ctx context.Context, notice Notice) (host string, err error) {
	ctx, cancel := briefly(ctx, noticeTime)
	defer cancel()
	message := map[string]any{"topic": n.ask, "sequence_id": rand.Text(), "title": notice.title()}
	for room := 1600; room >= 100; room -= 50 {
		if message["message"] = clip(notice.Report, room); firebaseSize(message) <= firebaseLimit {
			break
		}
	}
	return n.server.host, n.publish(ctx, message)
}

// Tell shows a notice. It returns the server's host.
func (p *Pushary) Tell(ctx context.Context, notice Notice) (host string, err error) {
	const maxReport, maxDetails = 8000, 30
	ctx, cancel := briefly(ctx, noticeTime)
	defer cancel()
	arguments := identity(notice.about())
	arguments["title"], arguments["body"] = notice.title(), clip(notice.Summary, maxField)
	kind, pusharysKind := "finished", "task_complete"
	if notice.Waiting {
		kind, pusharysKind = "waiting", "info"
	}
	if p.fetchStatus(ctx, policycache.Everything).tellsEndings() { // a gate-server that has a page for it
		arguments["gate"] = map[string]any{"report": clip(notice.Report, maxReport), "kind": kind}
	} else {
		var details []string
		for line := range strings.Lines(notice.Report) {
			if line = strings.TrimSpace(line); line != "" && len(details) < maxDetails {
				details = append(details, clip(line, maxField))
			}
		}
		arguments["context"] = map[string]any{"type": pusharysKind, "details": details}
	}
	return p.server.host, p.server.callTool(ctx, "send_notification", arguments, new(any), 0)
}
