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
}

type shownMachine struct {
	store.Machine
	Away *store.Away `json:"away"`
}

type shownRun struct {
	store.Run
	Tag string `json:"run"`
}

func (s *Server) switches(ctx context.Context) ([]store.Machine, []shownKill, error) {
	machines, machinesErr := s.store.Machines(ctx)
	kills, killsErr := s.store.Kills(ctx, "")
	shown := make([]shownKill, len(kills))
	for i, kill := range kills {
		shown[i] = shownKill{kill, []string{}, []string{}}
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

func (s *Server) agents(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	machines, kills, killsErr := s.switches(r.Context())
	runs, runsErr := s.store.Runs(r.Context())
	devices, devicesErr := s.store.Devices(r.Context())
	answered, answeredErr := s.store.AnyAnswered(r.Context())
	absences, awayErr := s.store.Absences(r.Context(), "")
	if err := errors.Join(killsErr, runsErr, devicesErr, answeredErr, awayErr); err != nil {
		return err
	}
	shownMachines := make([]shownMachine, len(machines))
	for i, m := range machines {
		shownMachines[i] = shownMachine{m, absences.On(m.ID)}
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
	return reply(w, object{"machines": shownMachines, "runs": shownRuns, "kills": kills, "away": absences.SetByPerson(""), "setup": setup, "now": now()})
}

func (s *Server) kill(w http.ResponseWriter, r *http.Request, d store.Device) error {
	var body struct {
		store.Scope
		On *bool `json:"on"`
	}
	err := readJSON(w, r, &body)
	var stopped []store.Question
	switch {
	case err != nil:
	case body.On == nil:
		err = badRequest("on must be true or false")
	case *body.On:
		stopped, err = s.store.Kill(r.Context(), body.Scope, d.Name)
	default:
		err = s.store.Resume(r.Context(), body.Scope)
	}
	if err != nil {
		return err
	}
	s.Log.Info("kill switch", "on", *body.On, "machine", body.MachineID, "oneRun", body.Session != "", "device", d.ID)
	s.settled(stopped...)
	_, kills, err := s.switches(r.Context())
	if err != nil {
		return err
	}
	stillStopped := slices.DeleteFunc(slices.Clone(kills), func(k shownKill) bool {
		overlaps := k.Covers(body.Scope) || body.Covers(k.Scope)
		return *body.On || !overlaps
	})
	return reply(w, object{"on": *body.On, "kills": kills, "stillStopped": stillStopped})
}
