// Package entry is the catalogue's data format: one TOML file that says what
// a program's commands do. The manual's page on the catalogue describes it.
package entry

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect"
)

// version is the newest format that this Gate reads.
const version = 1

// An Entry describes one program.
type Entry struct {
	Version  int      `toml:"version"`
	About    string   `toml:"about"`
	Also     []string `toml:"also"` // other names; a * in one stands for anything
	Style    string   `toml:"style"`
	Values   string   `toml:"values"`   // options that take a value
	Optional string   `toml:"optional"` // short options whose value can only be attached
	Preview  []string `toml:"preview"`  // patterns under which nothing is changed
	Looks    []string `toml:"looks"`    // patterns that only read
	Filter   bool     `toml:"filter"`   // what it prints is made from its input
	Rules    []Rule   `toml:"rule"`
}

// A Rule says what some of a program's commands do. The fields from Runs to
// Mongo are selectors, which pick out arguments.
type Rule struct {
	Name     string   `toml:"name"`
	Patterns []string `toml:"match"` // with none, it matches every command
	Unless   []string `toml:"unless"`
	Level    string   `toml:"level"`
	Does     string   `toml:"does"`
	Instead  string   `toml:"instead"`

	Runs   string `toml:"runs"`   // where another program's arguments begin
	Joins  string `toml:"joins"`  // where words begin that are joined and given to a shell
	Script string `toml:"script"` // shell code
	Dir    string `toml:"dir"`    // the folder for all of the rule's paths and commands
	On     string `toml:"on"`     // the other machine or container that they run on
	Mounts string `toml:"mounts"` // HOST:INSIDE pairs of a container that is otherwise thrown away

	Lists    string `toml:"lists"`
	Uses     string `toml:"uses"`  // reads files without showing them
	Shows    string `toml:"shows"` // prints files, or something made from them
	Writes   string `toml:"writes"`
	Edits    string `toml:"edits"`
	Deletes  string `toml:"deletes"`
	Formats  string `toml:"formats"` // destroys what is on a disk or in an image
	Uploads  string `toml:"uploads"` // files that leave the machine
	Sends    string `toml:"sends"`   // text that leaves the machine
	Contacts string `toml:"contacts"`
	SQL      string `toml:"sql"`
	SQLFiles string `toml:"sql_files"`
	Redis    string `toml:"redis"`
	Mongo    string `toml:"mongo"`

	Prints string `toml:"prints"` // "secret", "environment", "download" or "nothing"

	Yes []string `toml:"yes"` // commands that the rule must match
	No  []string `toml:"no"`  // commands that it must not
}

// Parse reads an entry. An unknown key is an error.
func Parse(data []byte) (*Entry, error) {
	var e Entry
	err := toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))).DisallowUnknownFields().Decode(&e)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return nil, fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return nil, err
	}
	return &e, e.validate()
}

func (e *Entry) validate() error {
	switch {
	case e.Version > version:
		return fmt.Errorf("version %d is newer than this Gate reads; update Gate", e.Version)
	case !slices.Contains([]argv.Style{argv.GNU, argv.Long, argv.Windows}, argv.Style(e.Style)):
		return fmt.Errorf(`style %q is not "long" or "windows"`, e.Style)
	}
	for _, rule := range e.Rules {
		switch _, known := effect.ParseLevel(rule.Level); {
		case rule.Name == "":
			return errors.New("a rule has no name")
		case rule.Level != "" && !known:
			return fmt.Errorf("rule %q: level %q is not routine, notable, risky or catastrophic", rule.Name, rule.Level)
		case !slices.Contains([]string{"", "secret", "environment", "download", "nothing"}, rule.Prints):
			return fmt.Errorf("rule %q: prints %q is not secret, environment, download or nothing", rule.Name, rule.Prints)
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
	e.Filter = e.Filter || user.Filter
	for _, rule := range user.Rules {
		e.Rules = slices.DeleteFunc(e.Rules, func(old Rule) bool { return old.Name == rule.Name })
	}
	e.Rules = append(e.Rules, user.Rules...)
}
