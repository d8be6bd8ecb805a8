package server

import (
	"net/http"

	"github.com/skip2/go-qrcode"

	"agentgate/internal/server/push"
	"agentgate/internal/server/store"
)

type named struct {
	Name string `json:"name"`
}

func (s *Server) invite(w http.ResponseWriter, r *http.Request, c caller) error {
	personID, err := c.onBehalfOf(r.URL.Query().Get("person"))
	if err != nil {
		return err
	}
	token, err := s.store.InviteFrom(r.Context(), c.ID, personID)
	if err != nil {
		return err
	}
	link := SignInLink(s.URL.String(), token)
	code, err := qrcode.New(link, qrcode.Medium)
	if err != nil {
		return err
	}
	s.Log.Info("invited a device", "person", personID, "device", c.ID)
	return reply(w, object{
		"link": link, "token": token, "qr": code.Bitmap(), "expiresInSeconds": store.InvitationLife.Seconds(), "phoneReady": phoneReady(s.URL),
	})
}

func (s *Server) devices(w http.ResponseWriter, r *http.Request, c caller) error {
	devices, err := s.store.Devices(r.Context(), c.manages())
	if err != nil {
		return err
	}
	return reply(w, object{"devices": devices, "now": now()})
}

func (s *Server) renameDevice(w http.ResponseWriter, r *http.Request, c caller) error {
	var body named
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	if err := s.deviceWithin(r.Context(), c.manages(), r.PathValue("id")); err != nil {
		return err
	}
	return done(w, s.store.RenameDevice(r.Context(), r.PathValue("id"), body.Name))
}

func (s *Server) revokeDevice(w http.ResponseWriter, r *http.Request, c caller) error {
	if err := s.deviceWithin(r.Context(), c.manages(), r.PathValue("id")); err != nil {
		return err
	}
	if err := s.store.RevokeDevice(r.Context(), r.PathValue("id")); err != nil {
		return err
	}
	s.Log.Info("revoked a device", "revoked", r.PathValue("id"), "device", c.ID)
	return reply(w, object{})
}

func (s *Server) subscribe(w http.ResponseWriter, r *http.Request, c caller) error {
	var body struct {
		store.Subscription
		ExpirationTime any `json:"expirationTime"` // browsers send it; a 410 says the same
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	if err := push.Check(body.Subscription); err != nil {
		return err
	}
	return done(w, s.store.Subscribe(r.Context(), c.ID, &body.Subscription))
}

func (s *Server) unsubscribe(w http.ResponseWriter, r *http.Request, c caller) error {
	return done(w, s.store.Subscribe(r.Context(), c.ID, nil))
}

func (s *Server) addMachine(w http.ResponseWriter, r *http.Request, c caller) error {
	var body named
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	personID, err := c.onBehalfOf(r.URL.Query().Get("person"))
	if err != nil {
		return err
	}
	m, key, err := s.store.AddMachine(r.Context(), personID, body.Name)
	if err != nil {
		return err
	}
	s.Log.Info("added a machine", "machine", m.ID, "person", personID, "device", c.ID)
	return reply(w, object{"machine": m, "key": key})
}

func (s *Server) revokeMachine(w http.ResponseWriter, r *http.Request, c caller) error {
	if err := s.mayRevoke(r.Context(), c, r.PathValue("id")); err != nil {
		return err
	}
	withdrawn, err := s.store.RevokeMachine(r.Context(), r.PathValue("id"), c.Signature())
	if err != nil {
		return err
	}
	s.Log.Info("revoked a machine", "machine", r.PathValue("id"), "device", c.ID)
	s.settled(withdrawn...)
	return reply(w, object{})
}
