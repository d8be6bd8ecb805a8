package server

import (
	"errors"
	"net/http"
	"time"

	"agentgate/internal/server/store"
)

// A machine with no key shows a short code, and a person types it on a device
// that is signed in. No route lists the codes: a stranger's request is never
// put in front of a person who might confirm it by mistake.

const loginWait = 20 * time.Second

func (s *Server) startLogin(w http.ResponseWriter, r *http.Request) error {
	if !s.loginStarts.allow(clientAddress(r)) {
		return errTooFast
	}
	var body named
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	code, key, err := s.store.StartLogin(r.Context(), body.Name, clientAddress(r))
	if errors.Is(err, store.ErrCrowded) {
		return refusal{http.StatusTooManyRequests, err.Error()}
	}
	if err != nil {
		return err
	}
	return reply(w, object{"code": code, "key": key, "link": s.URL.String() + "/#/devices?code=" + code, "expiresInSeconds": store.LoginLife.Seconds()})
}

func (s *Server) awaitLogin(w http.ResponseWriter, r *http.Request) error {
	if !s.loginPolls.allow(clientAddress(r)) {
		return errTooFast
	}
	var m store.Machine
	err := s.await(r.Context(), []string{loginEvent}, loginWait, func() (bool, error) {
		// In this order, since confirming turns the one into the other.
		_, err := s.store.LoginByKey(r.Context(), bearer(r))
		if errors.Is(err, store.ErrNotFound) {
			m, err = s.store.MachineByKey(r.Context(), bearer(r))
		}
		return m.ID != "", err
	})
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrRevoked) {
		return refusal{http.StatusGone, "the code was refused or has expired"}
	}
	if err != nil {
		return err
	}
	return reply(w, object{"confirmed": m.ID != "", "name": m.Name})
}

// withCode limits guesses, and gives a wrong code the same reply on every route.
func (s *Server) withCode(route personRoute) personRoute {
	return func(w http.ResponseWriter, r *http.Request, c caller) error {
		if !s.codeTries.allow(c.ID) {
			return errTooFast
		}
		err := route(w, r, c)
		if errors.Is(err, store.ErrNotFound) {
			return refusal{http.StatusNotFound, "that code is wrong, used or expired; run gate login again for a new one"}
		}
		return err
	}
}

func (s *Server) describeLogin(w http.ResponseWriter, r *http.Request, _ caller) error {
	login, err := s.store.LoginByCode(r.Context(), r.PathValue("code"))
	if err != nil {
		return err
	}
	return reply(w, struct {
		store.Login
		Now int64 `json:"now"`
	}{login, now()})
}

func (s *Server) confirmLogin(w http.ResponseWriter, r *http.Request, c caller) error {
	var body named
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	m, err := s.store.ConfirmLogin(r.Context(), c.Person.ID, r.PathValue("code"), body.Name)
	if err != nil {
		return err
	}
	s.Log.Info("added a machine by its code", "machine", m.ID, "device", c.ID)
	return reply(w, object{"machine": m})
}

func (s *Server) refuseLogin(w http.ResponseWriter, r *http.Request, _ caller) error {
	return done(w, s.store.RefuseLogin(r.Context(), r.PathValue("code")))
}
