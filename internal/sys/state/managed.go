package state

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/adrg/xdg"
)

// ManagedDir returns the folder of an administrator's settings.
func ManagedDir() string {
	switch runtime.GOOS {
	case "darwin":
		return "/Library/Application Support/Gate"
	case "windows":
		return `C:\Program Files\Gate` // any user may make a folder in ProgramData
	}
	return "/etc/gate"
}

var account struct {
	once sync.Once
	home string
}

// AccountHome returns the home that the system has on record for the user, whatever HOME says, or "".
func AccountHome() string {
	account.once.Do(func() { account.home = lookUpHome() })
	return account.home
}

// PinToAccount makes this process keep Gate's files in their usual places below
// AccountHome, whatever HOME and XDG_* say.
func PinToAccount() error {
	home := AccountHome()
	if !filepath.IsAbs(home) {
		return fmt.Errorf("this machine is managed, and its user database has no home for user %d; ask its administrator to add one", os.Getuid())
	}
	config, state := usualHomes(home)
	if xdg.Home != home || xdg.ConfigHome != config || xdg.StateHome != state { // a watcher comes here again while it reads them
		xdg.Home, xdg.ConfigHome, xdg.StateHome = home, config, state
	}
	return nil
}

func usualHomes(home string) (config, state string) {
	switch runtime.GOOS {
	case "darwin":
		both := filepath.Join(home, "Library", "Application Support")
		return both, both
	case "windows":
		both := filepath.Join(home, "AppData", "Local")
		return both, both
	}
	return filepath.Join(home, ".config"), filepath.Join(home, ".local", "state")
}

func lookUpHome() string {
	if runtime.GOOS != "linux" {
		if u, err := user.Current(); err == nil {
			return u.HomeDir
		}
		return ""
	}
	// Without cgo, os/user falls back on HOME, and knows nothing of a directory service such as LDAP.
	uid := strconv.Itoa(os.Getuid())
	local, _ := ReadFile("/etc/passwd", 16<<20)
	if home := homeIn(string(local), uid); home != "" {
		return home
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	getent := exec.CommandContext(ctx, "/usr/bin/getent", "passwd", uid)
	getent.Env = []string{}
	listed, _ := getent.Output() // with none, there is no home
	return homeIn(string(listed), uid)
}

func homeIn(passwd, uid string) string {
	for line := range strings.Lines(passwd) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[2] == uid {
			return fields[5]
		}
	}
	return ""
}
