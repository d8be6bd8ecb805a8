package connect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentgate/internal/config"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
	"agentgate/policycache"
)

const loginVersion = 1

// A login is the saved account. The ID lets an ordinary call find the kill state without the key.
type login struct {
	Version int     `json:"version"`
	URL     string  `json:"url"`
	Ntfy    bool    `json:"ntfy,omitempty"`
	ID      string  `json:"id"`
	Secret  *Secret `json:"secret,omitempty"` // absent if it is in the keychain
}

func loginPath() string { return state.KeyPath("login.json") }

func loadLogin() (Account, error) {
	var saved login
	if err := readJSON(loginPath(), &saved); err != nil {
		return Account{}, err
	}
	if saved.Version > loginVersion {
		return Account{}, fmt.Errorf("%s is from a newer Gate; upgrade, or run gate login again", loginPath())
	}
	if saved.URL == "" || saved.ID == "" || strings.Trim(saved.ID, "0123456789abcdef") != "" {
		return Account{}, fmt.Errorf("%s is damaged; run gate login again", loginPath())
	}
	account := Account{URL: saved.URL, Ntfy: saved.Ntfy, id: saved.ID, Source: "the keychain", inKeychain: true, own: true}
	if saved.Secret != nil {
		account.Secret, account.Source, account.inKeychain = *saved.Secret, loginPath(), false
	}
	return account, nil
}

// Save makes an account this machine's login, in place of any other. The
// secret goes to the keychain if that is wanted and works, else to a private
// file; the result's Source says which.
func Save(ctx context.Context, a Account, useKeychain bool) (Account, error) {
	if err := MayLeaveFor(a.URL, a.Ntfy); err != nil {
		return Account{}, err
	}
	previous, _ := loadLogin()
	saved := login{Version: loginVersion, URL: a.URL, Ntfy: a.Ntfy, ID: policycache.ID(a.URL, a.Secret.Key+a.Secret.AskTopic)}
	if !useKeychain || keychainSet(ctx, saved.ID, a.Secret) != nil {
		saved.Secret = &a.Secret
	}
	data, err := json.Marshal(saved)
	if err != nil {
		return Account{}, err
	}
	if err := state.WriteDurably(loginPath(), data); err != nil {
		return Account{}, err
	}
	// The new login works whether or not the old one can be cleared away.
	if previous.inKeychain && (previous.id != saved.ID || saved.Secret != nil) {
		_ = keychainDelete(ctx, previous.id)
	}
	if previous.id != "" && previous.id != saved.ID {
		_ = forget(previous.Cache())
	}
	current, err := loadLogin()
	if err == nil {
		changeTeam(ctx, current, a.Secret)
	}
	return current, err
}

// Logout forgets the saved login and all that any server has said, which also
// ends every watcher. It reports whether there was a login.
func Logout(ctx context.Context) (had bool, err error) {
	if err := MayLeaveFor("", false); err != nil {
		return false, err
	}
	account, _ := loadLogin() // a damaged login is removed all the same
	if had = exists(loginPath()); had {
		err = os.Remove(loginPath())
	}
	for _, cache := range caches() {
		err = errors.Join(err, forget(cache))
	}
	err = errors.Join(err, policycache.ForgetTeams())
	if account.inKeychain {
		err = errors.Join(err, keychainDelete(ctx, account.id))
	}
	return had, err
}

// RemoveConfigKey takes the line with the approver's key out of the user's
// config, and leaves every other line, the file's mode and any link as they are.
func RemoveConfigKey(cfg config.Config) error {
	path, err := filepath.EvalSymlinks(config.Path())
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	data, err := state.ReadFile(path, 1<<20)
	if err != nil {
		return err
	}
	lines := slices.DeleteFunc(slices.Collect(bytes.Lines([]byte(plaintext.Decode(data)))), func(line []byte) bool {
		name, _, _ := bytes.Cut(line, []byte("="))
		setting := strings.ToLower(strings.Trim(string(name), " \t\"'"))
		return (setting == "key" || setting == "approver.key") && bytes.Contains(line, []byte(cfg.Approver.Key))
	})
	data = bytes.Join(lines, nil)
	var after config.Config
	if toml.Unmarshal(data, &after) != nil || after.Approver.Key != "" {
		return fmt.Errorf("the key in %s is not on a line of its own; delete it there yourself", config.Path())
	}
	if err := state.WriteFile(path, data); err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}
