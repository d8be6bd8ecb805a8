package server

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strings"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
)

// cookieAge is the most that browsers allow. The store ends an unused session sooner.
const cookieAge = 400 * 24 * 60 * 60

// cookie is Secure unless the browser came by plain HTTP, as it does on loopback.
// The __Host- prefix keeps a sibling domain from planting one.
func (s *Server) cookie(r *http.Request, value string) *http.Cookie {
	c := &http.Cookie{Name: "gate", Value: value, Path: "/", MaxAge: cookieAge, HttpOnly: true, SameSite: http.SameSiteStrictMode}
	proxied := s.URL.Scheme == "https" && strings.EqualFold((&url.URL{Host: r.Host}).Hostname(), s.URL.Hostname())
	if r.TLS != nil || proxied || r.Header.Get("X-Forwarded-Proto") == "https" {
		c.Name, c.Secure = "__Host-gate", true
	}
	return c
}

func (s *Server) signIn(w http.ResponseWriter, r *http.Request) error {
	if address, _, _ := net.SplitHostPort(r.RemoteAddr); !s.signIns.allow(address) {
		return errTooFast
	}
	var body struct {
		Token string `json:"token"`
		Name  string `json:"name"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	d, cookie, err := s.store.SignIn(r.Context(), body.Token, cmp.Or(body.Name, "Unnamed device"))
	if errors.Is(err, store.ErrNotFound) {
		return refusal{http.StatusUnauthorized, "that link or code is wrong, used or expired; make a new one"}
	}
	if err != nil {
		return err
	}
	// The new cookie replaces any that the browser had, so its old device is gone.
	if old, err := s.visitor(r); err == nil {
		if err := s.store.RevokeDevice(r.Context(), old.ID); err != nil {
			return err
		}
	}
	s.Log.Info("signed in", "device", d.ID)
	http.SetCookie(w, s.cookie(r, cookie))
	return s.session(w, r, d)
}

func (s *Server) session(w http.ResponseWriter, r *http.Request, d store.Device) error {
	cursor, err := s.store.Cursor(r.Context())
	if err != nil {
		return err
	}
	return reply(w, object{
		"device": d, "cursor": cursor, "pushKey": s.sender.Keys.Public, "url": s.URL.String(),
		"phoneReady": s.URL.Scheme == "https" && !wire.IsLoopback(s.URL.Hostname()),
	})
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request, d store.Device) error {
	if err := s.store.RevokeDevice(r.Context(), d.ID); err != nil {
		return err
	}
	s.Log.Info("signed out", "device", d.ID)
	cookie := s.cookie(r, "")
	cookie.MaxAge = -1
	http.SetCookie(w, cookie)
	return reply(w, object{})
}
