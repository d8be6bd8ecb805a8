package server

import (
	"errors"
	"net/url"
	"strings"

	"agentgate/internal/sys/wire"
)

// ParseURL reads a server's address, and spells it as a browser spells an origin.
func ParseURL(text string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSuffix(strings.TrimSpace(text), "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || u.Path != "" || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("must be a scheme and a host with no path, such as https://gate.example.com")
	}
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return &url.URL{Scheme: u.Scheme, Host: strings.TrimSuffix(strings.ToLower(u.Host), usualPort)}, nil
}

// SignInLink puts the token in the fragment, which a browser sends to no server or proxy.
func SignInLink(base, token string) string { return base + "/#token=" + token }

func phoneReady(u *url.URL) bool { return u.Scheme == "https" && !wire.IsLoopback(u.Hostname()) }

// MachineProblem says why gate login would refuse an address, or returns "" if it would not.
func MachineProblem(u *url.URL) string {
	if _, err := wire.CleanURL(u.String()); err != nil {
		return "Machines cannot connect to " + u.String() + ": Gate sends its key over plain HTTP only to loopback. " +
			"Serve HTTPS, and start gate-server with --url set to that address."
	}
	return ""
}
