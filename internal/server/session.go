package server

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"agentgate/internal/server/store"
)

const unnamedDevice = "Unnamed device"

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
	if !s.signIns.allow(clientAddress(r)) {
		return errTooFast
	}
	var body struct {
		Token string `json:"token"`
		Name  string `json:"name"`
	}
	if err := readJSON(w, r, &body); err != nil {
		return err
	}
	// A browser that is signed in keeps its device, with the name and the notifications.
	c, err := s.visitor(r)
	kept, cookie := err == nil, ""
	if kept {
		err = s.store.Spend(r.Context(), body.Token, c.Person.ID)
	} else if errors.Is(err, errSignedOut) {
		c.Device, cookie, err = s.store.SignIn(r.Context(), body.Token, cmp.Or(body.Name, unnamedDevice))
	}
	if errors.Is(err, store.ErrNotFound) {
		return refusal{http.StatusUnauthorized, "that link or code is wrong, used or expired; make a new one"}
	}
	if err != nil {
		return err
	}
	if !kept {
		s.Log.Info("signed in", "device", c.ID)
		http.SetCookie(w, s.cookie(r, cookie))
	}
	return s.describeSession(w, r, c, object{"kept": kept})
}

func (s *Server) session(w http.ResponseWriter, r *http.Request, c caller) error {
	return s.describeSession(w, r, c, object{})
}

func (s *Server) describeSession(w http.ResponseWriter, r *http.Request, c caller, session object) error {
	cursor, cursorErr := s.store.Cursor(r.Context())
	teamPolicy, policyErr := s.store.TeamPolicyTag(r.Context())
	if err := errors.Join(cursorErr, policyErr); err != nil {
		return err
	}
	maps.Copy(session, object{"device": c.Device, "team": c.Team, "cursor": cursor, "pushKey": s.sender.Keys.Public, "url": s.URL.String(), "phoneReady": phoneReady(s.URL), "now": now()})
	session["teamPolicy"] = teamPolicy != ""
	if s.provider != nil {
		session["provider"] = s.providerLink()
	}
	if problem := MachineProblem(s.URL); problem != "" {
		session["machineProblem"] = problem
	}
	return reply(w, session)
}

func (s *Server) signOut(w http.ResponseWriter, r *http.Request, c caller) error {
	if err := s.store.RevokeDevice(r.Context(), c.ID); err != nil {
		return err
	}
	s.Log.Info("signed out", "device", c.ID)
	cookie := s.cookie(r, "")
	cookie.MaxAge = -1
	http.SetCookie(w, cookie)
	return reply(w, object{})
}
