package host

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/adrg/xdg"
)

// A Path names a file on any machine. It is relative to the project unless it starts with one of these:
//
//	~              the home folder
//	$NAME          a variable; if that is not set, the path after the next | counts
//	<own>          Descriptor.Folder
//	<managed>      Descriptor.Managed
//	<settings>     where this system's desktop programs keep their settings
//	<xdg-config>, <xdg-cache>
type Path string

// BySystem is a folder that each system has in another place.
type BySystem struct{ Linux, Darwin, Windows string }

func (b BySystem) here() string {
	switch runtime.GOOS {
	case "darwin":
		return b.Darwin
	case "windows":
		return b.Windows
	}
	return b.Linux
}

// InProject reports whether the path is relative to the project.
func (p Path) InProject() bool { return p != "" && !strings.ContainsAny(string(p[:1]), "~$<") }

// Locate returns where a path leads on this machine. The result is relative for a path
// in the project, and for one in a home folder that cannot be found.
func (d *Descriptor) Locate(p Path) string {
	if p == "" || p.InProject() {
		return filepath.FromSlash(string(p))
	}
	choice, otherwise, _ := strings.Cut(string(p), "|")
	start, rest, _ := strings.Cut(choice, "/")
	base := d.base(start)
	if base == "" && otherwise != "" {
		return d.Locate(Path(otherwise))
	}
	return filepath.Join(base, rest)
}

// LocateAll is Locate for several paths.
func (d *Descriptor) LocateAll(paths []Path) (located []string) {
	for _, p := range paths {
		located = append(located, d.Locate(p))
	}
	return located
}

func (d *Descriptor) base(start string) (dir string) {
	switch start {
	case "~":
		dir, _ = os.UserHomeDir()
	case "<own>":
		dir = d.Locate(d.Folder)
	case "<managed>":
		dir = d.Managed.here()
	case "<settings>":
		dir, _ = os.UserConfigDir()
	case "<xdg-config>":
		dir = xdg.ConfigHome
	case "<xdg-cache>":
		dir = xdg.CacheHome
	default:
		dir = os.Getenv(start[1:])
	}
	return dir
}
