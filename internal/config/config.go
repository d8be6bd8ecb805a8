// Package config reads the user's settings and a repository's policy.
//
// The about tag of each field is its help in the JSON Schema.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"agentgate/internal/sys/plaintext"
	"agentgate/internal/sys/state"
)

// version is the newest format that this Gate reads.
const version = 1

// Config is the user's config.toml. The zero value is the default.
type Config struct {
	Version int `toml:"version" about:"The format of this file."`
	Policy
	Projects map[string]Policy `toml:"projects" about:"Settings for one project each, by its folder."`
	Offline  bool              `toml:"offline" about:"Gate itself sends nothing."`
	Away     bool              `toml:"away" about:"Park a question that nobody answers, and let the agent go on."`
	Approver Approver          `toml:"approver" about:"How Gate reaches you."`
	Hosts    map[string]string `toml:"hosts" about:"By host, what becomes of an unanswered question: hold or prompt." oneof:"hold prompt"`
	Ledger   Ledger            `toml:"ledger" about:"The record of calls."`
	Snapshot Snapshot          `toml:"snapshot" about:"Saving work before a call destroys it."`
	Sandbox  Sandbox           `toml:"sandbox" about:"What gate run allows."`

	Managed *Managed `toml:"-"` // nil on a machine that is not managed
}

// Policy holds the settings that a repository may have too.
type Policy struct {
	Mode    string  `toml:"mode" about:"How much an agent may do without asking." oneof:"auto confirm readonly plan yolo"`
	AskAt   string  `toml:"ask_at" about:"The lowest level that Gate asks about: risky, by default, or notable." oneof:"risky notable"`
	Confine *bool   `toml:"confine" about:"If true, deny all file access outside the project."`
	Rules   []Rule  `toml:"rules" about:"Exceptions. Among those that fit, the strictest wins."`
	Egress  Egress  `toml:"egress" about:"Which hosts an agent may contact."`
	Targets Targets `toml:"targets" about:"Which databases, clusters, hosts and the like matter most, and least."`

	packed string // the rules, in place of Rules, if they come from parseOnce's file
}

// Targets holds the names of what commands land on beyond this disk.
type Targets struct {
	Production []string `toml:"production" about:"Any change to these is asked about. Names with stars, or HOST/NAME."`
	Disposable []string `toml:"disposable" about:"Destroying these is not asked about. Names with stars, or HOST/NAME."`
}

// A Rule gives a verdict to the effects that fit all of its conditions.
type Rule struct {
	Verdict  string `toml:"verdict" about:"What becomes of an effect that fits." oneof:"allow ask deny"`
	Reason   string `toml:"reason" about:"Shown to the agent and to you."`
	Tool     string `toml:"tool" about:"A tool's name, such as WebFetch or mcp__github__*, or a kind, such as shell."`
	Command  string `toml:"command" about:"A program and its first words, such as git push --force."`
	Rule     string `toml:"rule" about:"One of Gate's rules, as gate check names it."`
	Effect   string `toml:"effect" about:"Such as read, write, edit or delete; join several with |."`
	Path     string `toml:"path" about:"A file, folder or wildcard; from the project, unless it starts with / or ~."`
	Branch   string `toml:"branch" about:"The branch that a push lands on."`
	Target   string `toml:"target" about:"A name of the database, cluster or host that a change lands on, or production for any of that class."`
	Approver string `toml:"approver" about:"In a team's policy: the yes must come from someone other than the machine's owner." oneof:"other"`
	Project  string `toml:"project" about:"The folder of the one project that the rule is for, with its worktrees."`
}

// Egress holds the settings for contacting hosts.
type Egress struct {
	Allow    *[]string `toml:"allow" about:"If set, even empty, every other host is denied. *.example.com covers subdomains."`
	Private  []string  `toml:"private" about:"Private hosts and networks that fetch tools may reach."`
	Loopback *bool     `toml:"loopback" about:"Whether this machine may be reached. It may, by default."`
}

// Approver holds the settings for reaching a person.
type Approver struct {
	URL              string `toml:"url" about:"The server's address."`
	Key              string `toml:"key" about:"Use gate login, which moves a key from here to a safer place."`
	ApproveOnTimeout bool   `toml:"approve_on_timeout" about:"Let the server's approve action stand when a delivered question gets no answer."`
	Reports          bool   `toml:"reports" about:"Send a run's redacted report to the phone when it finishes or waits at the desk."`
}

// DefaultLedgerMB is the size of a ledger for which none is set.
const DefaultLedgerMB = 256

// Ledger holds the settings for the record of calls.
type Ledger struct {
	Off   bool `toml:"off" about:"Record nothing."`
	MaxMB int  `toml:"max_mb" about:"The size past which the oldest records go; 256 by default."`
}

// Snapshot holds the settings for saving work before it is destroyed.
type Snapshot struct {
	Off     bool `toml:"off" about:"Save nothing, which also turns rewind and review off."`
	MaxMB   int  `toml:"max_mb" about:"The size past which the oldest snapshots go; 1024 by default."`
	MaxDays int  `toml:"max_days" about:"The age past which a snapshot goes; 14 by default."`
}

// Sandbox holds the settings for gate run.
type Sandbox struct {
	Wrap      bool     `toml:"wrap" about:"The hook confines each shell command, on hosts that let it."`
	NoNetwork bool     `toml:"no_network" about:"Cut a confined command off from the network."`
	Writable  []string `toml:"writable" about:"More folders that a confined command may write to."`
}

// Path returns where the user's config is.
func Path() string { return state.ConfigPath("config.toml") }

// Load reads the user's config, under the managed settings if there are any. A missing file gives
// the default. With an error it still returns what it could read, so that a typing mistake lifts no deny.
func Load() (Config, error) {
	managed, unread := loadManaged() // first, since it says where the user's config is
	config, err := loadOwn()
	if managed != nil {
		config.pin(managed)
	}
	config.keepLedgerForReports()
	return config, cmp.Or(unread, err)
}

func loadOwn() (Config, error) {
	data, err := readAsSaved(Path())
	if data == nil {
		return Config{}, cmp.Or(err, danglingLink(state.ConfigPath()))
	}
	return parseOnce(data, parseOwn)
}

func parseOwn(saved []byte) (Config, error) {
	data, err := normalised(Path(), saved)
	if err != nil {
		return Config{}, err
	}
	config, err := parse(data)
	if err != nil {
		config.salvage(data)
		return config, fmt.Errorf("%s: %w", Path(), err)
	}
	return config, nil
}

// salvage makes what was read of a broken file safe to use.
func (c *Config) salvage(data []byte) {
	for line := range bytes.Lines(bytes.ToLower(data)) {
		c.Offline = c.Offline || bytes.HasPrefix(bytes.TrimSpace(line), []byte("offline"))
	}
	written := readRules(data)
	c.Policy = c.withoutMisread(written)
	for key, policy := range c.Projects {
		c.Projects[key] = policy.withoutMisread(written.Projects[key])
	}
}

func parse(data []byte) (config Config, err error) {
	err = decode(data, &config)
	problems := []error{err, checkVersion(config.Version), config.checkOwn(data)}
	for key, policy := range config.Projects {
		problems = append(problems, checkProject(key, data), policy.checkOwn(data))
	}
	return config, first(problems)
}

// maxSize is the size of the largest config, policy or ignore file.
const maxSize = 1 << 20

// read returns a file as if it had been saved with no BOM and Unix line ends, or nil if it is not there.
func read(path string) ([]byte, error) {
	data, err := readAsSaved(path)
	if data == nil {
		return nil, err
	}
	return normalised(path, data)
}

func readAsSaved(path string) ([]byte, error) {
	data, err := state.ReadFile(path, maxSize)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil, danglingLink(path)
	case err != nil:
		return nil, err
	}
	return data, nil
}

func normalised(name string, data []byte) ([]byte, error) {
	text := plaintext.Decode(data)
	if strings.Contains(text, "\x00") {
		return nil, fmt.Errorf("%s is not UTF-8 text; save it as UTF-8", name)
	}
	return []byte(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")), nil
}

// danglingLink tells a path that was never there from a link that has lost its target.
func danglingLink(path string) error {
	target, err := os.Readlink(path)
	if err == nil {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("%s is a link to %s, which is not there; mend the link or remove it", path, target)
		}
	}
	return nil
}
