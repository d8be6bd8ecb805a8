// Package version says which release of Gate is running.
package version

import (
	"runtime/debug"
	"strings"
)

// release is set by the linker in a released build.
var release string

// String returns a semantic version: the release, else what Go recorded of the source.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-dev"
}
