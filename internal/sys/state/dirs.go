// Package state says where Gate keeps its files, and reads and writes them
// safely when many hooks run at once and any may be killed.
package state

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/adrg/xdg"
)

// Homes returns the XDG base folders below which Gate keeps its settings and its state.
func Homes() (config, state string) { return xdg.ConfigHome, xdg.StateHome }

// SetHomes makes this process use those base folders, whatever its environment says.
func SetHomes(config, state string) { xdg.ConfigHome, xdg.StateHome = config, state }

// ConfigPath returns a path in the folder of the user's settings.
func ConfigPath(elem ...string) string { return under(xdg.ConfigHome, elem) }

// Path returns a path in the folder of what Gate remembers.
func Path(elem ...string) string { return under(xdg.StateHome, elem) }

// KeyPath returns a path in the folder of Gate's keys, which no agent may read.
func KeyPath(elem ...string) string { return filepath.Join(Path("keys"), filepath.Join(elem...)) }

// KillDirs returns the folders of the kills that gate kill sets. Where
// XDG_STATE_HOME moves the state folder, the usual place counts too, so that a
// terminal and a host which disagree about that variable still share one switch.
func KillDirs() []string { return hereAndUsual("kill") }

// TeamDirs returns the folders of teams' policies, which that variable does not hide either.
func TeamDirs() []string { return hereAndUsual("team") }

func hereAndUsual(name string) []string {
	_, usual := usualHomes(xdg.Home)
	if runtime.GOOS == "windows" {
		usual = cmp.Or(os.Getenv("LOCALAPPDATA"), usual)
	}
	return slices.Compact([]string{Path(name), filepath.Join(usual, "gate", name)})
}

// ServerDir returns the folder where gate-server keeps its data by default.
func ServerDir() string { return filepath.Join(xdg.StateHome, "gate-server") }

func under(base string, elem []string) string {
	return filepath.Join(base, "gate", filepath.Join(elem...))
}

// MakeDir makes a folder that only the user can enter. It refuses a link,
// which could lead Gate's files anywhere.
func MakeDir(dir string) error {
	info, err := os.Lstat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.UserHomeDir(); err != nil && filepath.Dir(xdg.Home) == xdg.Home {
			return fmt.Errorf("no folder for Gate's files: %w", err)
		}
		return os.MkdirAll(dir, 0o700)
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a link or a file; make it a plain folder", dir)
	}
	return nil
}
