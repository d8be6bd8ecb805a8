package approval

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"agentgate/gate"
	"agentgate/internal/sys/state"
	"agentgate/redact"
)

// A Moment is a chance to speak to the agent. Each piece of news is told once at each, so no agent is resumed in a loop.
type Moment string

// The moments.
const (
	AtCall   Moment = "call"
	AtFinish Moment = "finish"
)

// runMark is there while a run has calls that are kept for the person, so that other runs pay one failed look-up.
func runMark(session string) string { return state.Path("held", digest(session)+".run") }

// HasKeptCalls reports whether a run may have held or parked calls.
func HasKeptCalls(session string) bool {
	return exists(runMark(session))
}

// News returns what the agent has not yet been told of its held and parked calls. It contacts nobody.
func News(link Link, session string, moment Moment) string {
	if !HasKeptCalls(session) {
		return ""
	}
	held, released := ofRun("held", session), ofRun("releases", session)
	if len(held)+len(released) == 0 {
		_ = os.Remove(runMark(session)) // at worst the next call looks again
		return ""
	}
	var news []string
	tell := func(r Record, text string) {
		mark := digest(fmt.Sprint(r.ID(), r.Held.UnixNano(), moment)) + ".told"
		if state.CreateFile(state.Path("held", mark), nil) == nil {
			news = append(news, text)
		}
	}
	for _, r := range released {
		tell(r, r.approvedNews())
	}
	for _, r := range held {
		switch h, ended := r.heard(); {
		case ended && h.Yes:
			tell(r, r.approvedNews()+personSays(h.Message))
		case ended && h.Decided && moment == AtCall:
			tell(r, "Gate: the person has refused this call, which was waiting for them: "+r.brief()+". Do not make it again or another way."+personSays(h.Message))
		case r.isOnPhone():
			keepListening(link)
		}
	}
	return strings.Join(news, "\n")
}

func (r Record) approvedNews() string {
	return "Gate: the person has now approved this call, which was waiting for them: " + r.brief() + ". Make exactly the same call again; it will run once."
}

func (r Record) brief() string {
	return "`" + gate.Question{Text: r.Text}.Shortened(500).Text + "` in " + redact.Visible(r.Dir)
}

func personSays(message string) string {
	if message == "" {
		return ""
	}
	return " The person says: " + redact.Visible(redact.String(message))
}

// CollectNow asks the approver about a run's open questions, for when the listener may not have heard yet.
func CollectNow(ctx context.Context, link Link, session string) {
	var asking sync.WaitGroup
	for _, r := range ofRun("held", session) {
		if r.isOnPhone() {
			asking.Go(func() { _, _ = r.collect(ctx, link, 0) })
		}
	}
	asking.Wait()
}

// SetRunEnded has the cards of a run's open questions say whether the run has finished.
func SetRunEnded(ctx context.Context, link Link, session string, ended bool) error {
	if !slices.ContainsFunc(ofRun("held", session), Record.isOnPhone) {
		return nil
	}
	return link.SetRunEnded(ctx, session, ended)
}

func ofRun(folder, session string) []Record {
	records, _ := all(folder) // a damaged one has no news
	return slices.DeleteFunc(records, func(r Record) bool { return r.Session != session })
}
