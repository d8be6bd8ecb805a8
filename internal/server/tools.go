package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
)

const (
	questionLife = 10 * time.Minute
	longestLife  = 24 * time.Hour // the most that gate install --wait takes
	usualWait    = 30 * time.Second
	longestWait  = 55 * time.Second
)

func (s *Server) ask(ctx context.Context, r store.Request) (store.Question, error) {
	q, isNew, err := s.store.Ask(ctx, r)
	if err == nil && isNew {
		s.asked(q)
	}
	return q, err
}

func (s *Server) askUser(ctx context.Context, m store.Machine, args askArgs) (object, error) {
	content, err := args.content()
	if err != nil {
		return nil, err
	}
	ending, err := hookEnding(args.Gate.Ending)
	if err != nil {
		return nil, err
	}
	if ending != nil && !content.Allows(*ending) {
		return nil, store.ErrNeedsOther
	}
	q, err := s.ask(ctx, store.Request{Machine: m, Session: args.SessionID, ID: args.RequestID, Content: content, Life: args.life(), Ending: ending})
	switch {
	case err != nil:
		return nil, err
	case ending != nil:
		return outcome(q), nil
	case q.Status == store.Unheard:
		return object{"correlationId": q.ID, "status": "pending", "answered": false, "noDevices": true}, nil
	case args.Wait != nil && !*args.Wait:
		// Even if it is already settled: hooks learn every outcome from wait_for_answer.
		return object{"correlationId": q.ID, "status": "pending", "expiresInSeconds": (q.WaitEndsAt() - q.CreatedAt) / 1000}, nil
	}
	return s.waitForAnswer(ctx, m, waitArgs{questionArgs{q.ID}, args.TimeoutMs})
}

func (s *Server) waitForAnswer(ctx context.Context, m store.Machine, args waitArgs) (object, error) {
	s.metrics.waiting.Inc()
	defer s.metrics.waiting.Dec()
	limit := usualWait
	if args.TimeoutMs != nil {
		limit = time.Duration(min(max(*args.TimeoutMs, 0), float64(longestWait.Milliseconds()))) * time.Millisecond
	}
	if err := s.attend(ctx, m, args.CorrelationID, limit); err != nil {
		return nil, err
	}
	return s.readOutcome(ctx, m, args.CorrelationID)
}

func (s *Server) readOutcome(ctx context.Context, m store.Machine, id string) (object, error) {
	q, err := s.store.Question(ctx, m.ID, id)
	if errors.Is(err, store.ErrNotFound) { // as is another machine's question
		return object{"answered": false, "status": "missing"}, nil
	}
	return outcome(q), err
}

// outcome gives a value only if a person or a kill did. What a machine said of its own question is no answer.
func outcome(q store.Question) object {
	result := object{"correlationId": q.ID, "answered": false}
	if q.Status != store.Pending {
		result["ending"] = q.Ending
	}
	if q.LateYes != "" {
		result["lateYes"] = q.LateYes
	}
	if q.Answer != nil {
		result["message"], result["by"] = q.Answer.Message, q.Answer.By
	}
	if q.AnsweredByOther() {
		result["person"], result["byOther"] = q.Answer.Person, true
	}
	switch {
	case q.LateYes == store.Lapsed:
		result["status"], result["timedOut"] = "expired", true
	case q.LateYes == store.Used || q.LateYes == store.Void:
		result["status"] = "cancelled"
	case q.Status == store.Deferred && q.Type != store.Confirm: // an agent would take "defer" for the choice or the text
		result["status"], result["handoffAction"] = "deferred", "cancel_then_ask_in_current_client"
		result["note"] = "The person did not answer here. Ask them in the conversation instead."
	case q.Answer != nil:
		result["answered"], result["value"] = true, q.Answer.Value
		switch {
		case q.Status == store.Stopped:
			result["status"] = "stopped"
		case q.Status == store.Approved:
			result["scope"] = cmp.Or(q.Answer.Scope, "once")
		case q.Type == store.Select:
			result["option"] = slices.Index(q.Options, q.Answer.Value) // the value may have been redacted
		}
	case q.Status == store.Pending:
		result["status"], result["timedOut"] = "pending", true
	case q.Cause == wire.BySilence || q.Status == store.Unheard || q.Status == store.Told:
		result["status"], result["timedOut"] = "expired", true
	default:
		result["status"] = "cancelled"
	}
	return result
}

// cancelQuestion sends no status: newer Pushary clients take "cancelled" there for a stop signal.
func (s *Server) cancelQuestion(ctx context.Context, m store.Machine, args cancelArgs) (object, error) {
	if args.Used {
		used, err := s.store.Use(ctx, m.ID, args.CorrelationID)
		return object{"cancelled": false, "used": used}, err
	}
	if args.Ending != nil && args.Ending.Status == wire.Parked {
		return s.park(ctx, m, args.CorrelationID, args.Ending.By)
	}
	ending, err := hookEnding(args.Ending)
	if err != nil {
		return nil, err
	}
	withdrawn, err := s.store.Withdraw(ctx, m.ID, args.CorrelationID, ending)
	if err != nil {
		return nil, err
	}
	s.settled(withdrawn...)
	return object{"cancelled": len(withdrawn) > 0}, nil
}

func (s *Server) sendNotification(ctx context.Context, m store.Machine, args noticeArgs) (object, error) {
	content, err := args.content()
	if err != nil {
		return nil, err
	}
	request := store.Request{Machine: m, Session: args.SessionID, Content: content, Life: time.Hour}
	if args.Context.AskQuestion == nil {
		_, err := s.ask(ctx, request)
		return object{"sent": true}, err
	}
	// One card holds both the news and the question, so that the phone rings once.
	linked := askArgs{prompt: *args.Context.AskQuestion, origin: args.origin, Context: content.Question + "\n" + content.Context}
	if request.Content, err = linked.content(); err != nil {
		return nil, err
	}
	request.Life = questionLife
	q, err := s.ask(ctx, request)
	return object{"sent": true, "linkedCorrelationId": q.ID}, err
}
