// Package qr shows a link to a phone's camera.
package qr

import (
	"io"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/skip2/go-qrcode"
	"golang.org/x/term"

	"agentgate/internal/sys/wire"
)

// IsLocal reports whether a link leads to whichever device opens it, so that it is of no use on a phone.
func IsLocal(link string) bool {
	u, err := url.Parse(link)
	if err != nil {
		return false
	}
	host := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	addr, _ := netip.ParseAddr(host) // a name is no address
	return wire.IsLoopback(host) || strings.HasSuffix(host, ".localhost") || addr.IsUnspecified()
}

// Draw returns a link's code as lines of text for out. It returns "" for a local link, and for one too long for a code.
func Draw(link string, out io.Writer) string {
	code, err := qrcode.New(link, qrcode.Low)
	if err != nil || IsLocal(link) {
		return ""
	}
	text := code.ToSmallString(false)
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return text
	}
	var painted strings.Builder
	for line := range strings.Lines(text) { // white on black, since a light theme would invert the code
		painted.WriteString("\x1b[97;40m" + strings.TrimSuffix(line, "\n") + "\x1b[0m\n")
	}
	return painted.String()
}
