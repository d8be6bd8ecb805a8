package entry

import (
	"cmp"
	"errors"
	"strings"

	"agentgate/internal/catalog/argv"
)

// A Target says where a program finds what it acts on. The fields from Environment
// to Dotenv are lists of sources. The manual's page on the catalogue describes them.
type Target struct {
	Programs string // in the built-in files, whose it is; an entry's own is for its program
	Like     string // the program whose target fills in the sources that this one leaves out
	Kind     string
	Values   string // more options that take a value
	Patterns []string
	Unless   []string
	Rules    string // the rules whose effects land on it, if not all

	Changes  []string // patterns that change it, though no rule may say so
	Migrates []string // patterns that migrate or seed it
	Tests    []string // patterns that run tests against it
	Selects  string   // the choice that the command makes for later ones, which is its Name

	Environment []string
	File        []string // the settings that a source starting with # is looked up in
	Address     []string
	Host        []string
	Port        []string
	Name        []string
	Scope       []string // a part of it, such as a namespace
	Alias       []string // a name under which its settings are kept
	Names       []string // further names, all of which count
	Dotenv      []string // files of variables, the strongest first

	Sets      string // selectors for NAME=value arguments that become variables
	Otherwise string // the program whose sources are tried if these give no database
	Guess     bool   // the program may well look elsewhere, so what is found is never disposable
}

// sources is an array, and not a slice, so that the many calls of a hook's start leave nothing on the heap.
func (t *Target) sources() [10]source {
	return [...]source{
		{"environment", &t.Environment}, {"file", &t.File}, {"address", &t.Address}, {"host", &t.Host}, {"port", &t.Port},
		{"name", &t.Name}, {"scope", &t.Scope}, {"alias", &t.Alias}, {"names", &t.Names}, {"dotenv", &t.Dotenv},
	}
}

type source struct {
	key  string
	list *[]string
}

func (t *Target) field(name string) any {
	for _, s := range t.sources() {
		if s.key == name {
			return s.list
		}
	}
	return find(name, []key{
		{"programs", &t.Programs}, {"like", &t.Like}, {"kind", &t.Kind}, {"values", &t.Values}, {"match", &t.Patterns},
		{"unless", &t.Unless}, {"rules", &t.Rules}, {"changes", &t.Changes}, {"migrates", &t.Migrates}, {"tests", &t.Tests},
		{"selects", &t.Selects}, {"sets", &t.Sets}, {"otherwise", &t.Otherwise}, {"guess", &t.Guess},
	})
}

// Sources returns the list under a key such as "host".
func (t *Target) Sources(key string) []string {
	for _, s := range t.sources() {
		if s.key == key {
			return *s.list
		}
	}
	return nil
}

// Inherit fills in from base where the target is found, but not which commands change it.
func (t *Target) Inherit(base *Target) {
	for _, s := range t.sources() {
		if *s.list == nil {
			*s.list = base.Sources(s.key)
		}
	}
	t.Kind, t.Otherwise, t.Sets = cmp.Or(t.Kind, base.Kind), cmp.Or(t.Otherwise, base.Otherwise), cmp.Or(t.Sets, base.Sets)
	t.Values += " " + base.Values
	t.Guess = t.Guess || base.Guess
}

// Match reports whether the target is that of a command. An option that is named as a source takes a value.
func (t *Target) Match(syntax argv.Syntax, arguments []string) (Match, argv.Args, bool) {
	values := append(make([]string, 0, 16), syntax.Values, t.Values)
	for _, s := range t.sources() {
		for _, options := range *s.list {
			if strings.HasPrefix(options, "-") {
				values = append(values, options)
			}
		}
	}
	syntax.Values = strings.Join(values, " ")
	args := syntax.Parse(arguments)
	m, ok := (&Rule{Patterns: t.Patterns, Unless: t.Unless}).Match(args)
	return m, args, ok
}

func (t *Target) validate() error {
	if t.Kind+t.Like+t.Selects == "" {
		return errors.New(`a target has no kind; add one, such as kind = "database"`)
	}
	return nil
}
