// Package egress judges an address by its text. It never resolves or connects to anything.
package egress

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"
)

// A Host is a name in lower case, or an IP address in its usual spelling.
type Host string

// HostOf returns the host of a URL or of "host:port", as a browser would read it.
func HostOf(address string) Host {
	address = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/").Replace(strings.TrimSpace(address))
	if scheme, rest, ok := strings.Cut(address, ":"); ok && (strings.HasPrefix(rest, "/") || strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https")) {
		address = rest
	}
	address = strings.TrimLeft(address, "/")
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	name := address[strings.LastIndexByte(address, '@')+1:]
	if inner, bracketed := strings.CutPrefix(name, "["); bracketed {
		name, _, _ = strings.Cut(inner, "]")
	} else if strings.Count(name, ":") == 1 {
		name, _, _ = strings.Cut(name, ":")
	}
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	name, _ = idna.Lookup.ToASCII(name) // with an error it has still folded what it could
	name = strings.TrimRight(strings.ToLower(name), ".")
	if ip, ok := parseIP(name); ok {
		return Host(ip.String())
	}
	return Host(name)
}

// parseIP also reads IPv4 as inet_aton does, in one to four decimal, octal or hex numbers, and IPv4 inside IPv6.
func parseIP(name string) (netip.Addr, bool) {
	if ip, err := netip.ParseAddr(name); err == nil {
		return unwrap(ip.WithZone("").Unmap()), true
	}
	parts := strings.Split(name, ".")
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		n, err := strconv.ParseUint(part, 0, 32)
		if err != nil || len(parts) > 4 || n>>bits != 0 || strings.ContainsAny(part, "_o") {
			return netip.Addr{}, false
		}
		value = value<<bits | n
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}

func unwrap(ip netip.Addr) netip.Addr {
	b := ip.As16()
	switch {
	case ip.Is4() || ip.IsLoopback() || ip.IsUnspecified():
		return ip
	case netip.MustParsePrefix("::/96").Contains(ip), netip.MustParsePrefix("64:ff9b::/96").Contains(ip):
		return netip.AddrFrom4([4]byte(b[12:]))
	case netip.MustParsePrefix("2002::/16").Contains(ip):
		return netip.AddrFrom4([4]byte(b[2:6]))
	}
	return ip
}

// ip returns the host's address, also when a service that echoes addresses has it in its name.
func (h Host) ip() (netip.Addr, bool) {
	for _, service := range []string{".nip.io", ".sslip.io", ".xip.io"} {
		if name, ok := strings.CutSuffix(string(h), service); ok {
			parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '-' })
			if ip, ok := parseIP(strings.Join(parts[max(len(parts)-4, 0):], ".")); ok {
				return ip, true
			}
			return parseIP("0x" + name[max(len(name)-8, 0):])
		}
	}
	return parseIP(string(h))
}

// IsLoopback reports whether the host is this machine.
func (h Host) IsLoopback() bool {
	ip, ok := parseIP(string(h))
	return ok && (ip.IsLoopback() || ip.IsUnspecified()) || h == "localhost" || strings.HasSuffix(string(h), ".localhost")
}

// LeadsHere is IsLoopback that also counts the names which a resolver turns into this machine.
func (h Host) LeadsHere() bool {
	ip, ok := h.ip()
	return h.IsLoopback() || ok && Host(ip.String()).IsLoopback() || h == "localhost.localdomain" || h == "ip6-localhost" || h == "ip6-loopback"
}

// IsPrivate reports whether the host is on a private or link-local network.
func (h Host) IsPrivate() bool {
	if ip, ok := h.ip(); ok {
		return ip.IsPrivate() || ip.IsLinkLocalUnicast() || ip.IsMulticast() ||
			slices.ContainsFunc([]string{"100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "168.63.129.16/32", "240.0.0.0/4", "fec0::/10"},
				func(network string) bool { return netip.MustParsePrefix(network).Contains(ip) })
	}
	return h == "metadata" || h == "instance-data" || h == "metadata.goog" ||
		slices.ContainsFunc([]string{".internal", ".local", ".lan", ".home.arpa"}, func(suffix string) bool { return strings.HasSuffix(string(h), suffix) })
}

// On reports whether a list has the host: by name, under "*.example.com", or in a network such as "10.0.0.0/8".
func (h Host) On(list []string) bool {
	return slices.ContainsFunc(list, func(item string) bool {
		if network, err := netip.ParsePrefix(item); err == nil {
			ip, ok := parseIP(string(h))
			return ok && network.Contains(ip)
		}
		if domain, ok := strings.CutPrefix(item, "*."); ok {
			return strings.HasSuffix(string(h), "."+string(HostOf(domain)))
		}
		return h == HostOf(item)
	})
}

// Validate says what is wrong with an item of a list, if anything.
func Validate(item string) error {
	name := strings.TrimPrefix(item, "*.")
	if _, err := netip.ParsePrefix(item); err == nil {
		return nil
	}
	switch {
	case strings.Trim(item, "*. ") == "":
		return errors.New(`"*" would allow every host; remove the list instead`)
	case strings.ContainsAny(name, "*/@ ") || strings.Count(name, ":") == 1:
		return fmt.Errorf("%q is not a host, a *.domain or a network; leave out any scheme, port and path", item)
	}
	return nil
}
