// Package entry is the catalogue's data format: one TOML file that says what
// a program's commands do. The manual's page on the catalogue describes it.
package entry

import (
	"errors"
	"fmt"
	"slices"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/credential"
	"agentgate/internal/effect"
)

// version is the newest format that this Gate reads.
const version = 1

// An Entry describes one program.
type Entry struct {
	Version  int
	About    string
	Also     []string // other names; a * in one stands for anything
	Style    string
	Values   string   // options that take a value
	Optional string   // short options whose value can only be attached
	Preview  []string // patterns under which nothing is changed
	Looks    []string // patterns that only read
	Filter   bool     // what it prints is made from its input
	Secrets  []string // where it takes a secret, as package credential spells that
	Rules    []Rule
	Targets  []Target
}

// A Rule says what some of a program's commands do. The fields from Runs to
// Mongo are selectors, which pick out arguments. Selectors lists them.
type Rule struct {
	Name     string
	Patterns []string // with none, it matches every command
	Unless   []string
	Level    string
	Does     string
	Instead  string

	Runs   string // where another program's arguments begin
	Joins  string // where words begin that are joined and given to a shell
	Script string // shell code
	Dir    string // the folder for all of the rule's paths and commands
	On     string // the other machine or container that they run on
	Mounts string // HOST:INSIDE pairs of a container that is otherwise thrown away

	Lists    string
	Uses     string // reads files without showing them
	Shows    string // prints files, or something made from them
	Writes   string
	Edits    string
	Deletes  string
	Formats  string // destroys what is on a disk or in an image
	Uploads  string // files that leave the machine
	Sends    string // text that leaves the machine
	Contacts string
	SQL      string
	SQLFiles string
	Redis    string
	Mongo    string

	Prints string // "secret", "environment", "download", "nothing", or one of the outputs that are worked out from files

	Yes []string // commands that the rule must match, each with its effects after " => "
	No  []string // commands that it must not
}

// A Selector is a key of a rule that picks out arguments, and the field that holds it.
type Selector struct {
	Key   string
	Value *string
}

// Selectors returns all of a rule's selectors, set or not.
func (r *Rule) Selectors() []Selector {
	return []Selector{
		{"runs", &r.Runs}, {"joins", &r.Joins}, {"script", &r.Script}, {"dir", &r.Dir}, {"on", &r.On}, {"mounts", &r.Mounts},
		{"lists", &r.Lists}, {"uses", &r.Uses}, {"shows", &r.Shows}, {"writes", &r.Writes}, {"edits", &r.Edits}, {"deletes", &r.Deletes},
		{"formats", &r.Formats}, {"uploads", &r.Uploads}, {"sends", &r.Sends}, {"contacts", &r.Contacts},
		{"sql", &r.SQL}, {"sql_files", &r.SQLFiles}, {"redis", &r.Redis}, {"mongo", &r.Mongo},
	}
}

func (e *Entry) validate() error {
	switch {
	case e.Version > version:
		return fmt.Errorf("version %d is newer than this Gate reads; update Gate", e.Version)
	case !slices.Contains([]argv.Style{argv.GNU, argv.Long, argv.Windows}, argv.Style(e.Style)):
		return fmt.Errorf(`style %q is not "long" or "windows"`, e.Style)
	}
	for _, places := range e.Secrets {
		if err := credential.Entry(places).Check(); err != nil {
			return fmt.Errorf("secrets %q: %w", places, err)
		}
	}
	for i := range e.Targets {
		if err := e.Targets[i].validate(); err != nil {
			return err
		}
	}
	for _, rule := range e.Rules {
		switch _, known := effect.ParseLevel(rule.Level); {
		case rule.Name == "":
			return errors.New("a rule has no name")
		case rule.Level != "" && !known:
			return fmt.Errorf("rule %q: level %q is not routine, notable, risky or catastrophic", rule.Name, rule.Level)
		case !slices.Contains([]string{"", "secret", "environment", "download", "nothing", "selection", "mcp-server", "compose-model"}, rule.Prints):
			return fmt.Errorf("rule %q: prints %q is not secret, environment, download, nothing, selection, mcp-server or compose-model", rule.Name, rule.Prints)
		}
	}
	return nil
}

// Syntax returns how the program's arguments are parsed.
func (e *Entry) Syntax() argv.Syntax {
	return argv.Syntax{Style: argv.Style(e.Style), Values: e.Values, Optional: e.Optional}
}

// Extend adds a user's entry to e. A rule replaces the one of the same name.
func (e *Entry) Extend(user *Entry) {
	if user.Style != "" {
		e.Style = user.Style
	}
	e.Values += " " + user.Values
	e.Optional += " " + user.Optional
	e.Preview = append(e.Preview, user.Preview...)
	e.Looks = append(e.Looks, user.Looks...)
	e.Secrets = append(e.Secrets, user.Secrets...)
	e.Targets = append(e.Targets, user.Targets...)
	e.Filter = e.Filter || user.Filter
	for _, rule := range user.Rules {
		e.Rules = slices.DeleteFunc(e.Rules, func(old Rule) bool { return old.Name == rule.Name })
	}
	e.Rules = append(e.Rules, user.Rules...)
}
