package server

import (
	"errors"
	"net/http"

	"agentgate/internal/server/store"
)

type shownPerson struct {
	store.Person
	Devices  int   `json:"devices"`
	Machines int   `json:"machines"`
	SeenAt   int64 `json:"seenAt"` // on any of their devices, or 0
}

func (s *Server) people(w http.ResponseWriter, r *http.Request, c caller) error {
	people, peopleErr := s.store.People(r.Context())
	devices, devicesErr := s.store.Devices(r.Context(), c.manages())
	machines, machinesErr := s.store.Machines(r.Context(), c.manages())
	if err := errors.Join(peopleErr, devicesErr, machinesErr); err != nil {
		return err
	}
	has := map[string]shownPerson{}
	for _, d := range devices {
		p := has[d.Person.ID]
		p.Devices, p.SeenAt = p.Devices+1, max(p.SeenAt, d.SeenAt)
		has[d.Person.ID] = p
	}
	for _, m := range machines {
		p := has[m.PersonID]
		p.Machines++
		has[m.PersonID] = p
	}
	shown := make([]shownPerson, len(people))
	for i, p := range people {
		shown[i] = has[p.ID]
		shown[i].Person = p
	}
	return reply(w, object{"people": shown, "now": now()})
}

type personFields struct {
	Name string     `json:"name"`
	Role store.Role `json:"role"`
}

func (s *Server) addPerson(w http.ResponseWriter, r *http.Request, c caller) error {
	body := personFields{Role: store.Member}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	p, err := s.store.AddPerson(r.Context(), body.Name, body.Role)
	if err != nil {
		return err
	}
	s.Log.Info("added a person", "person", p.ID, "role", p.Role, "device", c.ID)
	return reply(w, object{"person": p})
}

func (s *Server) changePerson(w http.ResponseWriter, r *http.Request, c caller) error {
	var body personFields
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	p, err := s.store.ChangePerson(r.Context(), r.PathValue("id"), body.Name, body.Role)
	if err != nil {
		return err
	}
	s.Log.Info("changed a person", "person", p.ID, "role", p.Role, "device", c.ID)
	return reply(w, object{"person": p})
}

func (s *Server) removePerson(w http.ResponseWriter, r *http.Request, c caller) error {
	withdrawn, err := s.store.RemovePerson(r.Context(), r.PathValue("id"), c.Signature())
	if err != nil {
		return err
	}
	s.Log.Info("removed a person", "person", r.PathValue("id"), "device", c.ID)
	s.settled(withdrawn...)
	return reply(w, object{})
}
