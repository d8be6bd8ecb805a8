package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"agentgate/internal/server/store"
)

// This file decides who may do what. routes.go gives each route one of these
// guards, and the route then asks its caller how far it reaches. What lies
// beyond a caller's reach is not found, exactly as if it did not exist.

// A guarded route has said whom it admits. The table of routes takes no other.
type guarded struct{ handler http.Handler }

// public admits anyone.
func public(handler http.Handler) guarded { return guarded{handler} }

// machine admits the holder of a machine's key, and never a cookie. A machine reaches only its own questions.
func (s *Server) machine(route machineRoute) guarded { return guarded{s.withKey(route)} }

// member admits every person who is signed in, and never a key.
func (s *Server) member(route personRoute) guarded { return s.atLeast(store.Member, route) }

// admin admits those who set policy and people.
func (s *Server) admin(route personRoute) guarded { return s.atLeast(store.Admin, route) }

func (s *Server) atLeast(role store.Role, route personRoute) guarded {
	return guarded{s.withCookie(func(w http.ResponseWriter, r *http.Request, c caller) error {
		if !c.Person.Role.AtLeast(role) {
			return forbidden("only an " + string(role) + " can do this")
		}
		return route(w, r, c)
	})}
}

// collector admits an admin, and the holder of an export token, which no other guard takes.
func (s *Server) collector(route func(http.ResponseWriter, *http.Request) error) guarded {
	byCookie := s.admin(func(w http.ResponseWriter, r *http.Request, _ caller) error { return route(w, r) })
	return guarded{s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if bearer(r) == "" {
			byCookie.handler.ServeHTTP(w, r)
			return nil
		}
		token, err := s.exportToken(r)
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return err
		}
		if !s.deviceCalls.allow(token.ID) {
			return errTooFast
		}
		return route(w, r)
	})}
}

// stillCollector is for a long export, whose reader may have been revoked since it began.
func (s *Server) stillCollector(r *http.Request) error {
	if bearer(r) != "" {
		_, err := s.exportToken(r)
		return err
	}
	c, err := s.visitor(r)
	if err == nil && !c.Person.Role.AtLeast(store.Admin) {
		return forbidden("the reader is no longer an admin")
	}
	return err
}

func (s *Server) exportToken(r *http.Request) (store.Token, error) {
	token, err := s.store.TokenBySecret(r.Context(), bearer(r))
	if errors.Is(err, store.ErrNotFound) {
		err = refusal{http.StatusUnauthorized, "that is no export token, or it was revoked; make one with gate-server token create NAME"}
	}
	return token, err
}

func forbidden(reason string) error { return refusal{http.StatusForbidden, reason} }

// A caller is a person on one of their devices.
type caller struct{ store.Device }

func (c caller) own() store.Reach { return store.Only(c.Person.ID) }

// sees is whose questions, history, events, runs and grants the caller may read, answer and stop.
func (c caller) sees() store.Reach { return c.everyoneFrom(store.Approver) }

// manages is whose devices and keys the caller may list, make and end.
func (c caller) manages() store.Reach { return c.everyoneFrom(store.Admin) }

func (c caller) everyoneFrom(role store.Role) store.Reach {
	if c.Person.Role.AtLeast(role) {
		return store.Everyone
	}
	return c.own()
}

// hears reports whether an event goes into the caller's stream.
func (c caller) hears(e store.Event) bool {
	return e.IsForEveryone() || c.sees().Has(e.PersonID)
}

// mayApprove holds for a question that the caller sees, unless it needs a yes from someone other than its owner.
func (c caller) mayApprove(q store.Question) bool {
	if q.NeedsOther {
		return c.Person.Role.AtLeast(store.Approver) && c.Person.ID != q.PersonID
	}
	return c.sees().Has(q.PersonID)
}

func (s *Server) mayAnswer(ctx context.Context, c caller, id, value string) error {
	q, err := s.questionWithin(ctx, c.sees(), id)
	if err == nil && value == "yes" && !c.mayApprove(q) {
		return forbidden("this needs a yes from an approver or an admin other than the machine's owner")
	}
	return err
}

// mayLift keeps a member from resuming what someone else stopped.
func (c caller) mayLift(k store.Kill) bool {
	ownSwitch := k.MachineID != "" && k.SetterID == c.Person.ID
	return ownSwitch || c.sees() == store.Everyone
}

// mayRevoke counts revoking a key as lifting its switches, since none reaches the machine afterwards.
func (s *Server) mayRevoke(ctx context.Context, c caller, machineID string) error {
	if err := s.machineWithin(ctx, c.manages(), machineID); err != nil {
		return err
	}
	kills, err := s.store.Kills(ctx, machineID)
	if slices.ContainsFunc(kills, func(k store.Kill) bool { return !c.mayLift(k) }) {
		return forbidden("someone else has stopped this machine, and revoking its key would lift that; ask an admin")
	}
	return err
}

// isRungFor keeps a team's questions off its approvers' phones, except those that the owner cannot answer or would not hear.
func (c caller) isRungFor(q store.Question, ownerRings bool) bool {
	if c.own().Has(q.PersonID) {
		return true
	}
	needsHelp := q.NeedsOther || !ownerRings
	fromMachine := q.MachineID != "" && q.Type != store.Notice
	return needsHelp && fromMachine && c.mayApprove(q)
}

// reaches refuses a thing whose owner is out of reach.
func reaches(reach store.Reach, ownerID string, err error) error {
	if err == nil && !reach.Has(ownerID) {
		return store.ErrNotFound
	}
	return err
}

func (s *Server) questionWithin(ctx context.Context, reach store.Reach, id string) (store.Question, error) {
	q, err := s.store.AnyQuestion(ctx, id)
	return q, reaches(reach, q.PersonID, err)
}

func (s *Server) machineWithin(ctx context.Context, reach store.Reach, id string) error {
	m, err := s.store.Machine(ctx, id)
	return reaches(reach, m.PersonID, err)
}

func (s *Server) deviceWithin(ctx context.Context, reach store.Reach, id string) error {
	d, err := s.store.Device(ctx, id)
	return reaches(reach, d.Person.ID, err)
}

// onBehalfOf returns who is to own a new key or device: the caller, unless they name someone whom they manage.
func (c caller) onBehalfOf(personID string) (string, error) {
	personID = cmp.Or(personID, c.Person.ID)
	return personID, reaches(c.manages(), personID, nil)
}
