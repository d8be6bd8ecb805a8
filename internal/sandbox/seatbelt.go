package sandbox

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// seatbelt returns the policy as a profile for macOS's sandbox-exec, in which
// the last matching rule wins. Paths go in params, as NAME=PATH, so that no
// path can be read as part of a rule.
func (p Policy) seatbelt() (profile string, params []string) {
	var text strings.Builder
	rule := func(head, filter string, paths []string) {
		if len(paths) == 0 {
			return // a rule without a filter would match everything
		}
		text.WriteString("(" + head)
		for _, path := range paths {
			name := fmt.Sprint("P", len(params))
			params = append(params, name+"="+path)
			fmt.Fprintf(&text, "\n  "+filter, `(param "`+name+`")`)
		}
		text.WriteString(")\n")
	}
	text.WriteString(`(version 1)
(allow default)
(deny appleevent-send lsopen job-creation)
(deny signal)
(allow signal (target same-sandbox))
(deny file-write*)
(allow file-write-data (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (regex #"^/dev/(ttys|fd/)[0-9]+$"))
`)
	rule("allow file-write*", "(subpath %s)", p.Writable)
	rule("deny file-write*", "(subpath %s)", p.Guarded)
	rule("deny file-write-unlink", "(literal %s)", parents(p.Guarded)) // or the folder could be swapped for another
	rule("deny file-read-data", "(subpath %s)", p.Hidden)
	if p.NoNetwork {
		text.WriteString("(deny network*)\n")
	} else {
		text.WriteString("(deny network-outbound (remote unix-socket))\n" +
			`(allow network-outbound (literal "/private/var/run/mDNSResponder" "/private/var/run/syslog"))` + "\n")
	}
	rule("allow network-bind network-inbound network-outbound", "(subpath %s)", p.Writable)
	return text.String(), params
}

func parents(paths []string) (dirs []string) {
	for _, p := range paths {
		dirs = append(dirs, path.Dir(p))
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
