package server

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
)

const maxBody = 256 << 10

// The app loads nothing from elsewhere, and Trusted Types leave it no way to turn text into markup.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"manifest-src 'self'; worker-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types worker"

var (
	errTooFast   = refusal{http.StatusTooManyRequests, "too many requests; wait a moment"}
	errSignedOut = refusal{http.StatusUnauthorized, "sign in first, with a link from gate-server link"}
)

// harden applies what holds for every route.
func harden(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", contentPolicy)
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cross-Origin-Opener-Policy", "same-origin")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		if r.TLS != nil {
			h.Set("Strict-Transport-Security", "max-age=31536000")
		}
		limit := int64(maxBody)
		switch r.URL.Path {
		case grantsPath:
			limit = maxGrantsBody
		case wire.EventsPath:
			limit = wire.MaxBatchBytes
		}
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		next.ServeHTTP(w, r)
	})
}

// browser refuses what another site makes a browser send: by a form or a
// script, or by pointing a name of its own at this address.
func (s *Server) browser(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	_ = origins.AddTrustedOrigin(s.URL.String()) // for a proxy that rewrites Host; ParseURL has checked it
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if !s.knownHost(r.Host) {
			return refusal{http.StatusForbidden, "this server does not go by that name; start gate-server with --url set to the address that you opened"}
		}
		if origins.Check(r) != nil {
			return refusal{http.StatusForbidden, "requests from other sites are refused"}
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

// knownHost accepts any IP address, since only a name can be rebound.
func (s *Server) knownHost(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	_, err := netip.ParseAddr(host)
	return err == nil || wire.IsLoopback(host) || strings.EqualFold(host, s.URL.Hostname())
}

type machineRoute func(http.ResponseWriter, *http.Request, store.Machine) error

// withKey finds the machine whose key a request shows.
func (s *Server) withKey(route machineRoute) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		m, err := s.keyHolder(r)
		if err != nil {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return err
		}
		if !s.machineCalls.allow(m.ID) {
			return errTooFast
		}
		return route(w, r, m)
	})
}

// keyHolder refuses with a code, by which a hook tells this server's word from a proxy's.
func (s *Server) keyHolder(r *http.Request) (store.Machine, error) {
	m, err := s.store.MachineByKey(r.Context(), bearer(r))
	refuse := func(code, what string) error {
		return explained{refusal{http.StatusUnauthorized, "this key " + what + "; make one with gate-server key create NAME"}, object{"code": code}}
	}
	switch {
	case errors.Is(err, store.ErrRevoked):
		return m, refuse(wire.KeyRevoked, "was revoked")
	case errors.Is(err, store.ErrNotFound):
		return m, refuse(wire.KeyUnknown, "is unknown")
	}
	return m, err
}

// bearer returns the key that a request shows, or "".
func bearer(r *http.Request) string {
	if scheme, key, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(key)
	}
	return ""
}

func clientAddress(r *http.Request) string {
	address, _, _ := net.SplitHostPort(r.RemoteAddr)
	return address
}

type personRoute func(http.ResponseWriter, *http.Request, caller) error

// withCookie finds the person whose browser sent a request.
func (s *Server) withCookie(route personRoute) http.Handler {
	return s.browser(s.handle(func(w http.ResponseWriter, r *http.Request) error {
		// The body first, or a device could hold a request open and finish it once signed out.
		body, err := readBody(w, r)
		if err != nil {
			return err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		c, err := s.visitor(r)
		if err != nil {
			return err
		}
		if !s.deviceCalls.allow(c.ID) {
			return errTooFast
		}
		return route(w, r.WithContext(store.ActingAs(r.Context(), c.Device)), c)
	}))
}

func (s *Server) visitor(r *http.Request) (caller, error) {
	if cookie, err := r.Cookie(s.cookie(r, "").Name); err == nil {
		if d, err := s.store.DeviceByCookie(r.Context(), cookie.Value); !errors.Is(err, store.ErrNotFound) {
			return caller{d}, err
		}
	}
	return caller{}, s.signedOut()
}
