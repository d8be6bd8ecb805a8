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

func (s *Server) invite(w http.ResponseWriter, r *http.Request, d store.Device) error {
	token, err := s.store.InviteFrom(r.Context(), d.ID)
	if err != nil {
		return err
	}
	link := SignInLink(s.URL.String(), token)
	code, err := qrcode.New(link, qrcode.Medium)
	if err != nil {
		return err
	}
	s.Log.Info("invited a device", "device", d.ID)
	return reply(w, object{
		"link": link, "token": token, "qr": code.Bitmap(), "expiresInSeconds": store.InvitationLife.Seconds(), "phoneReady": phoneReady(s.URL),
	})
}

func (s *Server) devices(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	devices, err := s.store.Devices(r.Context())
	if err != nil {
		return err
	}
	return reply(w, object{"devices": devices, "now": now()})
}

func (s *Server) renameDevice(w http.ResponseWriter, r *http.Request, _ store.Device) error {
	var body named
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	return done(w, s.store.RenameDevice(r.Context(), r.PathValue("id"), body.Name))
}

func (s *Server) revokeDevice(w http.ResponseWriter, r *http.Request, d store.Device) error {
	if err := s.store.RevokeDevice(r.Context(), r.PathValue("id")); err != nil {
		return err
	}
	s.Log.Info("revoked a device", "revoked", r.PathValue("id"), "device", d.ID)
	return reply(w, object{})
}

func (s *Server) subscribe(w http.ResponseWriter, r *http.Request, d store.Device) error {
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
	return done(w, s.store.Subscribe(r.Context(), d.ID, &body.Subscription))
}

func (s *Server) unsubscribe(w http.ResponseWriter, r *http.Request, d store.Device) error {
	return done(w, s.store.Subscribe(r.Context(), d.ID, nil))
}

func (s *Server) addMachine(w http.ResponseWriter, r *http.Request, d store.Device) error {
	var body named
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	m, key, err := s.store.AddMachine(r.Context(), body.Name)
	if err != nil {
		return err
	}
	s.Log.Info("added a machine", "machine", m.ID, "device", d.ID)
	return reply(w, object{"machine": m, "key": key})
}

func (s *Server) revokeMachine(w http.ResponseWriter, r *http.Request, d store.Device) error {
	withdrawn, err := s.store.RevokeMachine(r.Context(), r.PathValue("id"), d.Name)
	if err != nil {
		return err
	}
	s.Log.Info("revoked a machine", "machine", r.PathValue("id"), "device", d.ID)
	s.settled(withdrawn...)
	return reply(w, object{})
}
