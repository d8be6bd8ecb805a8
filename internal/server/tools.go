package server

import (
	"context"
	"errors"
	"time"

	"agentgate/internal/server/store"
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
	q, err := s.ask(ctx, store.Request{Machine: m, Session: args.SessionID, ID: args.RequestID, Content: content, Life: args.life()})
	switch {
	case err != nil:
		return nil, err
	case q.Status == store.Unheard:
		return object{"correlationId": q.ID, "status": "pending", "answered": false, "noDevices": true}, nil
	case args.Wait != nil && !*args.Wait:
		// Even if it is already settled: hooks learn every outcome from wait_for_answer.
		return object{"correlationId": q.ID, "status": "pending", "expiresInSeconds": (q.ExpiresAt - q.CreatedAt) / 1000}, nil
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
	var q store.Question
	err := s.await(ctx, args.CorrelationID, limit, func() (done bool, err error) {
		q, err = s.store.Question(ctx, m.ID, args.CorrelationID)
		return q.Status != store.Pending, err
	})
	if errors.Is(err, store.ErrNotFound) { // as is another machine's question
		return object{"answered": false, "status": "missing"}, nil
	}
	return outcome(q), err
}

func outcome(q store.Question) object {
	result := object{"correlationId": q.ID, "answered": q.Answer != nil}
	switch {
	case q.Answer != nil:
		result["value"], result["message"], result["by"] = q.Answer.Value, q.Answer.Message, q.Answer.By
		if q.Status == store.Stopped {
			result["status"] = "stopped"
		}
	case q.Status == store.Pending:
		result["status"], result["timedOut"] = "pending", true
	case q.Status == store.Withdrawn:
		result["status"] = "cancelled"
	default:
		result["status"], result["timedOut"] = "expired", true
	}
	return result
}

// cancelQuestion sends no status: newer Pushary clients take "cancelled" there for a stop signal.
func (s *Server) cancelQuestion(ctx context.Context, m store.Machine, args questionArgs) (object, error) {
	withdrawn, err := s.store.Withdraw(ctx, m.ID, args.CorrelationID)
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
