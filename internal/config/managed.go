package config

import (
	"cmp"
	_ "embed" // for the template
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/sys/state"
	"agentgate/internal/sys/wire"
)

// Managed is what an administrator has set for every user of a machine.
type Managed struct {
	Version int `toml:"version"`
	Imposed
	Approver struct {
		URL string `toml:"url"`
	} `toml:"approver"`
	Ledger Ledger `toml:"ledger"`
}

//go:embed managed.toml
var managedTemplate string

// ManagedPath returns where the managed settings are. No variable moves them, and only an administrator can write there.
func ManagedPath() string { return filepath.Join(state.ManagedDir(), "managed.toml") }

// loadManaged returns nil on a machine that is not managed. On one that is, it moves Gate's folders to
// the account's own home. Like Load, it returns what it could read even with an error.
func loadManaged() (*Managed, error) {
	data, err := read(ManagedPath())
	if data == nil && err == nil {
		return nil, nil
	}
	managed, invalid := parseManaged(data)
	if invalid != nil {
		managed.Policy = managed.withoutMisread(readRules(data))
		invalid = fmt.Errorf("%s: %w", ManagedPath(), invalid)
	}
	return &managed, cmp.Or(err, invalid, state.PinToAccount())
}

// PinFolders is for a command that may use Gate's folders before it calls Load, or without.
func PinFolders() { _, _ = loadManaged() }

func parseManaged(data []byte) (m Managed, err error) {
	err = decode(data, &m)
	problems := []error{checkVersion(m.Version), err, m.check(data)}
	if given := m.Approver.URL; given != "" {
		clean, err := wire.CleanURL(given)
		m.Approver.URL, problems = cmp.Or(clean, given), append(problems, err)
	} else if m.needsOther() {
		problems = append(problems, errors.New(`approver = "other" needs a server; set url under [approver]`))
	}
	return m, first(problems)
}

// pin puts the managed settings in place of the user's.
func (c *Config) pin(m *Managed) {
	c.Managed, c.Ledger = m, m.Ledger
	if m.Approver.URL != "" {
		c.Approver.URL, c.Offline = m.Approver.URL, false
	}
}

// PinnedServer returns the one server that a managed machine may use, or "".
func (c Config) PinnedServer() string {
	if c.Managed == nil {
		return ""
	}
	return c.Managed.Approver.URL
}

// ManagedText returns the managed settings with a server and a mode put in. Either may
// be "", to stay as it is. The text that is there now, if any, keeps its other lines.
func ManagedText(now []byte, server, mode string) ([]byte, Managed, error) {
	data, err := normalised(ManagedPath(), now)
	if err != nil {
		return nil, Managed{}, err
	}
	text := cmp.Or(string(data), managedTemplate)
	if mode != "" {
		text = withLine(text, "", "mode", strconv.Quote(mode))
	}
	if server != "" {
		text = withServer(text, "url = "+strconv.Quote(server))
	}
	m, err := parseManaged([]byte(text))
	if err != nil {
		return nil, Managed{}, fmt.Errorf("%s: %w", ManagedPath(), err)
	}
	if m.Mode != cmp.Or(mode, m.Mode) || m.Approver.URL != cmp.Or(server, m.Approver.URL) {
		return nil, Managed{}, fmt.Errorf("%s is laid out in a way that Gate cannot change; edit it yourself", ManagedPath())
	}
	return []byte(text), m, nil
}

func withServer(text, setting string) string {
	lines := strings.Split(text, "\n")
	starts := func(prefix string) int {
		return slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.ReplaceAll(line, " ", ""), prefix) })
	}
	switch set, table := starts("url="), starts("[approver]"); {
	case set >= 0:
		lines[set] = setting
	case table >= 0:
		lines = slices.Insert(lines, table+1, setting)
	default:
		lines = append(lines, "[approver]", setting, "")
	}
	return strings.Join(lines, "\n")
}

// Words says in one phrase what the settings pin.
func (m Managed) Words() string {
	ledger := "on"
	if m.Ledger.Off {
		ledger = "off"
	}
	return fmt.Sprintf("the least strict mode is %s, the ledger is %s, and the server is %s",
		cmp.Or(m.Mode, "yolo"), ledger, cmp.Or(m.Approver.URL, "each user's choice"))
}
