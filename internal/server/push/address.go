package push

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"agentgate/internal/server/store"
)

// A browser names the endpoint and the server posts to it, so an endpoint must
// not be a way into the server's own network.
const errPrivate = store.InputError("a push endpoint must be a public https address")

const maxEndpoint = 2048

// PublicClient returns a client that reaches public addresses alone. It judges
// each address as it dials, after DNS, and follows no redirect and no proxy.
func PublicClient() *http.Client {
	dialer := &net.Dialer{Control: checkDial}
	return &http.Client{
		Transport:     &http.Transport{DialContext: dialer.DialContext, ForceAttemptHTTP2: true, IdleConnTimeout: 90 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       10 * time.Second,
	}
}

func checkDial(_, address string, _ syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !public(target.Addr()) {
		return errPrivate
	}
	return nil
}

func checkEndpoint(endpoint string) error {
	u, err := url.Parse(endpoint)
	if err != nil || len(endpoint) > maxEndpoint || u.Scheme != "https" || u.User != nil {
		return errPrivate
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if addr, err := netip.ParseAddr(host); err == nil {
		if !public(addr) {
			return errPrivate
		}
	} else if !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost") {
		return errPrivate
	}
	return nil
}

func public(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(addr) }
	if in("64:ff9b::/96") { // NAT64 leads to the IPv4 address in the last four bytes
		return public(netip.AddrFrom4([4]byte(addr.AsSlice()[12:])))
	}
	// Beyond the private ranges: "this network", carrier NAT and tailnets,
	// protocol and benchmark ranges, the reserved class, Teredo and 6to4.
	special := []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "198.18.0.0/15", "240.0.0.0/4", "2001::/32", "2002::/16"}
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && (addr.Is4() || in("2000::/3")) && !slices.ContainsFunc(special, in)
}
