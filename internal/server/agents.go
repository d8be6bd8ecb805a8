package server

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"agentgate/internal/server/store"
	"agentgate/redact"
)

// A shownKill is a switch that is on, and the ids of the machines that it has and has not yet reached.
type shownKill struct {
	store.Kill
	Confirmed   []string `json:"confirmed"`
	Unconfirmed []string `json:"unconfirmed"`
	Locked      bool     `json:"locked,omitempty"` // the caller cannot lift it
}

type shownMachine struct {
	store.Machine
	Away *store.Away `json:"away"`
}

type shownRun struct {
	store.Run
	Tag string `json:"run"`
}

func (s *Server) switches(ctx context.Context, c caller) ([]store.Machine, []shownKill, error) {
	machines, machinesErr := s.store.Machines(ctx, c.sees())
	kills, killsErr := s.store.Kills(ctx, "")
	kills = slices.DeleteFunc(kills, func(k store.Kill) bool {
		return k.MachineID != "" && !slices.ContainsFunc(machines, func(m store.Machine) bool { return m.ID == k.MachineID })
	})
	shown := make([]shownKill, len(kills))
	for i, kill := range kills {
		shown[i] = shownKill{kill, []string{}, []string{}, !c.mayLift(kill)}
		for _, m := range machines {
			switch {
			case !kill.Covers(store.Scope{MachineID: m.ID, Session: kill.Session}):
			case m.Has(kill):
				shown[i].Confirmed = append(shown[i].Confirmed, m.ID)
			default:
				shown[i].Unconfirmed = append(shown[i].Unconfirmed, m.ID)
			}
		}
	}
	return machines, shown, errors.Join(machinesErr, killsErr)
}

func (s *Server) agents(w http.ResponseWriter, r *http.Request, c caller) error {
	machines, kills, killsErr := s.switches(r.Context(), c)
	runs, runsErr := s.store.Runs(r.Context(), c.sees())
	devices, devicesErr := s.store.Devices(r.Context(), c.own())
	answered, answeredErr := s.store.AnyAnswered(r.Context(), c.sees())
	absences, awayErr := s.store.Absences(r.Context(), "")
	if err := errors.Join(killsErr, runsErr, devicesErr, answeredErr, awayErr); err != nil {
		return err
	}
	shownMachines := make([]shownMachine, len(machines))
	for i, m := range machines {
		shownMachines[i] = shownMachine{m, absences.On(m)}
	}
	shownRuns := make([]shownRun, len(runs))
	for i, run := range runs {
		run.Agent, run.Place = redact.Visible(run.Agent), visiblePlace(run.Place)
		shownRuns[i] = shownRun{run, runTag(run.Session)}
	}
	setup := object{
		"machine":  slices.ContainsFunc(machines, func(m store.Machine) bool { return m.SeenAt > 0 }),
		"push":     slices.ContainsFunc(devices, func(d store.Device) bool { return d.Push }),
		"answered": answered,
	}
	return reply(w, object{"machines": shownMachines, "runs": shownRuns, "kills": kills, "away": absences.SetByPerson(store.Machine{PersonID: c.Person.ID}), "setup": setup, "now": now()})
}

func (s *Server) kill(w http.ResponseWriter, r *http.Request, c caller) error {
	var body struct {
		store.Scope
		On *bool `json:"on"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	if body.On == nil {
		return badRequest("on must be true or false")
	}
	scopes, err := s.killScopes(r.Context(), c, body.Scope)
	if err != nil {
		return err
	}
	flip := s.resume
	if *body.On {
		flip = s.halt
	}
	if err := flip(r.Context(), c, scopes); err != nil {
		return err
	}
	s.Log.Info("kill switch", "on", *body.On, "machine", body.MachineID, "oneRun", body.Session != "", "device", c.ID)
	_, kills, err := s.switches(r.Context(), c)
	if err != nil {
		return err
	}
	stillStopped := slices.DeleteFunc(slices.Clone(kills), func(k shownKill) bool {
		overlaps := k.Covers(body.Scope) || body.Covers(k.Scope)
		return *body.On || !overlaps
	})
	return reply(w, object{"on": *body.On, "kills": kills, "stillStopped": stillStopped})
}

// killScopes returns the switches that a request means. To a member, everything is each of their own machines.
func (s *Server) killScopes(ctx context.Context, c caller, scope store.Scope) (scopes []store.Scope, err error) {
	switch {
	case scope.MachineID != "":
		return []store.Scope{scope}, s.machineWithin(ctx, c.sees(), scope.MachineID)
	case scope.Session != "":
		return nil, badRequest("a session needs its machineId")
	case c.sees() == store.Everyone:
		return []store.Scope{scope}, nil
	}
	machines, err := s.store.Machines(ctx, c.sees())
	for _, m := range machines {
		scopes = append(scopes, store.Scope{MachineID: m.ID})
	}
	return scopes, err
}

func (s *Server) halt(ctx context.Context, c caller, scopes []store.Scope) error {
	for _, scope := range scopes {
		stopped, err := s.store.Kill(ctx, scope, c.Device)
		if err != nil {
			return err
		}
		s.settled(stopped...)
	}
	return nil
}

// resume passes over a locked switch among several, which the reply then lists as still stopped.
func (s *Server) resume(ctx context.Context, c caller, scopes []store.Scope) error {
	for _, scope := range scopes {
		err := s.store.Resume(ctx, scope, c.mayLift)
		if errors.Is(err, store.ErrLocked) && len(scopes) > 1 {
			continue
		}
		if errors.Is(err, store.ErrLocked) {
			return forbidden(err.Error())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
