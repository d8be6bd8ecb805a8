package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
	"agentgate/internal/sys/wire"
	"agentgate/policycache"
	"agentgate/remote"
)

// The public services, used when a person names no other.
const (
	PusharyURL = "https://pushary.com"
	NtfyURL    = "https://ntfy.sh"
)

// An Account is a way to a person.
type Account struct {
	URL    string
	Ntfy   bool
	Secret Secret // empty while it is in the keychain
	Source string // where the key is, in words

	id         string
	inKeychain bool
	own        bool // the key was given to Gate, and not found among Pushary's settings
}

// A Secret is the part of an account that an agent should not read.
type Secret struct {
	Key        string `json:"key,omitempty"` // for ntfy, the access token
	AskTopic   string `json:"ask_topic,omitempty"`
	ReplyTopic string `json:"reply_topic,omitempty"`
}

// Find returns the account in force, or gate.ErrNoApprover. It does not touch the keychain.
func Find(cfg config.Config) (Account, error) {
	if cfg.PinnedServer() != "" {
		return findPinned(cfg)
	}
	named := cmp.Or(env("GATE_URL"), cfg.Approver.URL, env("PUSHARY_BASE_URL"), env("PUSHARY_API_URL"))
	if key := env("GATE_KEY"); key != "" && !loginIsInTeam() {
		return keyed(named, key, "GATE_KEY", true)
	}
	// A saved key goes to the server that it was saved for, whatever the environment says.
	if account, err := loadLogin(); !errors.Is(err, fs.ErrNotExist) {
		return account, err
	}
	if key := strings.TrimSpace(cfg.Approver.Key); key != "" {
		return keyed(named, key, config.Path(), true)
	}
	key, source, err := pusharyKey()
	if err != nil {
		return Account{}, err
	}
	return keyed(cmp.Or(env("PUSHARY_BASE_URL"), env("PUSHARY_API_URL"), named, PusharyURL), key, source, false)
}

// hasOwnKey reports, without reading a file, whether Gate has been given a key.
func hasOwnKey(cfg config.Config) bool {
	return env("GATE_KEY") != "" || cfg.Approver.Key != "" || exists(loginPath())
}

// hiddenLogin returns the saved login if GATE_KEY is in force in its place.
func hiddenLogin() (Account, bool) {
	if env("GATE_KEY") == "" {
		return Account{}, false
	}
	login, err := loadLogin()
	return login, err == nil
}

func keyed(address, key, source string, own bool) (Account, error) {
	if address == "" { // a default would send the key of a person's own server to another's
		return Account{}, fmt.Errorf("the key in %s has no server; set GATE_URL, or url under [approver] in the config", source)
	}
	address, err := wire.CleanURL(address)
	if err != nil {
		return Account{}, fmt.Errorf("for the key in %s: %w", source, err)
	}
	return Account{URL: address, Secret: Secret{Key: key}, Source: source, id: policycache.ID(address, key), own: own}, nil
}

// pusharyKey looks where Pushary's own hook does, in its order.
func pusharyKey() (key, source string, err error) {
	if key := env("PUSHARY_API_KEY"); key != "" {
		return key, "PUSHARY_API_KEY", nil
	}
	if program, err := os.Executable(); err == nil {
		path := filepath.Join(filepath.Dir(filepath.Dir(program)), ".mcp.json")
		if key := pluginKey(path); key != "" {
			return key, path, nil
		}
	}
	home, _ := os.UserHomeDir()
	if home == "" && env("PUSHARY_CONFIG_FILE") == "" {
		return "", "", gate.ErrNoApprover
	}
	path := cmp.Or(env("PUSHARY_CONFIG_FILE"), filepath.Join(home, ".pushary", "config.json"))
	var file struct{ APIKey string }
	if err := readJSON(path, &file); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", err
	}
	if key = strings.TrimSpace(file.APIKey); key == "" {
		return "", "", gate.ErrNoApprover
	}
	return key, path, nil
}

// pluginKey reads the .mcp.json of a plugin that Gate is part of. The one that
// Pushary ships holds a placeholder, which the shape rules out.
func pluginKey(path string) string {
	var file struct {
		MCPServers struct {
			Pushary struct {
				Headers struct{ Authorization string }
			}
		}
	}
	if readJSON(path, &file) != nil {
		return ""
	}
	key := strings.TrimSpace(strings.TrimPrefix(file.MCPServers.Pushary.Headers.Authorization, "Bearer "))
	rest, prefixed := strings.CutPrefix(strings.ToLower(key), "pk_")
	id, secret, _ := strings.Cut(rest, ".")
	if !prefixed || id == "" || secret == "" || strings.Trim(id+secret, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return ""
	}
	return key
}

// Saved reports whether the account is the one that gate login saved.
func (a Account) Saved() bool { return a.inKeychain || a.Source == loginPath() }

// Cache returns what is remembered of the account's server.
func (a Account) Cache() *policycache.Cache { return policycache.Open(a.id) }

// secret fetches the secret from the keychain if it is there.
func (a Account) secret(ctx context.Context) (Secret, error) {
	if a.inKeychain {
		return keychainGet(ctx, a.id)
	}
	return a.Secret, nil
}

func (a Account) topics(ctx context.Context) (*remote.Ntfy, error) {
	secret, err := a.secret(ctx)
	if err != nil {
		return nil, err
	}
	return remote.NewNtfy(a.URL, secret.Key, secret.AskTopic, secret.ReplyTopic)
}

func (a Account) server(ctx context.Context, cfg config.Config) (*remote.Pushary, error) {
	secret, err := a.secret(ctx)
	if err != nil {
		return nil, err
	}
	return a.serverWith(secret, cfg)
}

func (a Account) serverWith(secret Secret, cfg config.Config) (*remote.Pushary, error) {
	server, err := remote.NewPushary(a.URL, secret.Key)
	if err == nil {
		server.ApproveOnTimeout, server.Team = cfg.Approver.ApproveOnTimeout, a.team()
	}
	return server, err
}

func env(name string) string { return strings.TrimSpace(os.Getenv(name)) }

func readJSON(path string, into any) error {
	data, err := state.ReadFile(path, 1<<20)
	if err != nil {
		return err
	}
	if json.Unmarshal([]byte(plaintext.Decode(data)), into) != nil {
		// The parser's own message may quote the key.
		return fmt.Errorf("%s is not the JSON that Gate expects; mend or delete it", path)
	}
	return nil
}
