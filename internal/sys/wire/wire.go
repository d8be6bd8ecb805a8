// Package wire holds what the hook and the server must agree on: which
// addresses may carry a key, and the shape of an id.
package wire

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
)

// CleanURL checks that a server's address is safe to send a key to, and
// returns it in one spelling.
func CleanURL(address string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https":
		return "", errors.New("the server's address must look like https://gate.example.com")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return "", errors.New("the server's address must hold no password, query or #fragment")
	case u.Scheme == "http" && !IsLoopback(u.Hostname()):
		return "", fmt.Errorf("%s needs https://, since plain HTTP is for loopback alone", u.Host)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// IsLoopback reports whether a host can be reached only from its own machine.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}

// NewUUID returns a version 4 UUID, the shape that the protocol gives to ids.
func NewUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // documented never to fail
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
