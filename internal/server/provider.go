package server

import (
	"cmp"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"agentgate/internal/server/openid"
	"agentgate/internal/server/store"
)

const (
	providerPath = "/api/v1/oidc/start"
	callbackPath = "/api/v1/oidc/callback"
)

// A setback is why a sign-in failed. The page has the words for each, so that no link can make it say anything else.
type setback string

const (
	providerDown setback = "unreachable"
	staleReply   setback = "stale"
	declined     setback = "declined"
	unverified   setback = "unverified"
	roleless     setback = "no-role"
	removed      setback = "removed"
)

func (s setback) Error() string { return string(s) }

// signedOut tells the sign-in page of the provider, if there is one.
func (s *Server) signedOut() error {
	if s.provider == nil {
		return errSignedOut
	}
	return explained{errSignedOut, object{"provider": s.providerLink()}}
}

func (s *Server) providerLink() object {
	issuer, _ := url.Parse(s.OpenID.Issuer) // the flags were checked
	return object{"name": issuer.Hostname(), "url": s.URL.String() + providerPath}
}

// viaProvider sends the browser on to where step says, or back to the sign-in page with the setback.
func (s *Server) viaProvider(step func(http.ResponseWriter, *http.Request) (string, error)) http.Handler {
	return s.browser(s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if s.provider == nil {
			return refusal{http.StatusNotFound, "this server has no OpenID provider; sign in with a link from gate-server link"}
		}
		if !s.signIns.allow(clientAddress(r)) {
			return errTooFast
		}
		next, err := step(w, r)
		if failed, ok := errors.AsType[setback](err); ok {
			s.Log.Warn("sign-in by the provider failed", "error", err)
			next = "/#setback=" + string(failed)
		} else if err != nil {
			return err
		}
		http.Redirect(w, r, next, http.StatusSeeOther)
		return nil
	}))
}

// attemptCookie ties a sign-in to the browser that began it. It is Lax, or the browser would not bring it back from the provider.
func (s *Server) attemptCookie(r *http.Request, value string, age int) *http.Cookie {
	c := s.cookie(r, value)
	c.Name, c.MaxAge, c.SameSite = c.Name+"-sign-in", age, http.SameSiteLaxMode
	return c
}

func (s *Server) goToProvider(w http.ResponseWriter, r *http.Request) (string, error) {
	a := openid.NewAttempt()
	address, err := s.provider.Address(r.Context(), a)
	if err != nil {
		return "", fmt.Errorf("%w: %w", providerDown, err)
	}
	kept := url.Values{"state": {a.State}, "nonce": {a.Nonce}, "verifier": {a.Verifier}, "name": {shorten(r.URL.Query().Get("name"), 60)}}
	if page := r.URL.Query().Get("page"); strings.HasPrefix(page, "/") && len(page) <= maxLabel {
		kept.Set("page", page)
	}
	http.SetCookie(w, s.attemptCookie(r, kept.Encode(), int(store.SignInLife.Seconds())))
	return address, s.store.StartSignIn(r.Context(), a.State)
}

// takeAttempt returns the sign-in that this browser began, and the rest of its cookie, if the reply is to it and is the first in time.
func (s *Server) takeAttempt(w http.ResponseWriter, r *http.Request) (a openid.Attempt, kept url.Values, err error) {
	spent := s.attemptCookie(r, "", -1)
	cookie, err := r.Cookie(spent.Name)
	if err != nil {
		return a, nil, staleReply
	}
	kept, _ = url.ParseQuery(cookie.Value)
	a = openid.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	if subtle.ConstantTimeCompare([]byte(a.State), []byte(r.URL.Query().Get("state"))) != 1 {
		return a, nil, staleReply
	}
	http.SetCookie(w, spent)
	if err = s.store.EndSignIn(r.Context(), a.State); errors.Is(err, store.ErrNotFound) {
		err = staleReply
	}
	return a, kept, err
}

func (s *Server) backFromProvider(w http.ResponseWriter, r *http.Request) (string, error) {
	a, kept, err := s.takeAttempt(w, r)
	if err != nil {
		return "", err
	}
	if cause := r.URL.Query().Get("error"); cause != "" {
		return "", fmt.Errorf("%w: %.60q", declined, cause)
	}
	who, err := s.provider.Identify(r.Context(), a, r.URL.Query().Get("code"))
	if err != nil {
		return "", fmt.Errorf("%w: %w", unverified, err)
	}
	d, cookie, err := s.store.SignInAs(r.Context(), who, cmp.Or(kept.Get("name"), unnamedDevice))
	switch {
	case errors.Is(err, store.ErrNoRole):
		return "", fmt.Errorf("%w: the claim %q has no value that --oidc-admin, --oidc-approver or --oidc-member names", roleless, s.OpenID.RoleClaim)
	case errors.Is(err, store.ErrRemoved):
		return "", removed
	case err != nil:
		return "", err
	}
	s.Log.Info("signed in by the provider", "device", d.ID, "person", d.Person.ID, "role", d.Person.Role)
	http.SetCookie(w, s.cookie(r, cookie))
	return s.URL.String() + "/#" + cmp.Or(kept.Get("page"), "/"), nil
}
