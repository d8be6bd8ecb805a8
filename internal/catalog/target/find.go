// Package target finds what a command lands on beyond this disk, and says how much that matters.
// It looks where the tool would, as an entry's target describes, and never connects.
package target

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/read/settings"
)

// A Command is a program with its target's description, and all that it can see.
type Command struct {
	Spec      *entry.Target
	Otherwise *entry.Target // what Spec names as such
	Match     entry.Match
	Args      argv.Args

	// Variables are looked up in these before the program's own files, the strongest first.
	Variables []Layer
	// Resolve fills in the parts of an argument that the shell's reader left open, or marks them as settings.Unknown.
	Resolve func(argument string) (value string, unset []string)
	// Read returns a file's text. A file that is there and cannot be read has the text settings.Unknown.
	Read func(path string) (text string, exists bool)
	// Glob returns the files that fit a pattern or, like a shell, the pattern itself.
	Glob func(pattern string) []string
	// Chosen returns what an earlier command of the call has selected.
	Chosen func(choice string) string

	Environment string   // as a wrapper names it
	Names       []string // further names from the wrappers
	Hidden      bool     // a wrapper may give it variables that cannot be seen
	Statements  Statements
}

// A Layer is one place that variables come from.
type Layer func(name string) (value string, isSet bool)

// Find returns the command's target, or nil if nothing is known of it.
func (l Lists) Find(c Command) *effect.Target {
	f := newFinder(c).find()
	if f.kind != Database {
		f.names = append(f.names, c.Statements.databases...)
		return l.classify(f)
	}
	f.partial = f.partial || c.Statements.reachServer
	names := c.Statements.databases
	if len(names) == 0 || c.Statements.useOwn {
		names = append(slices.Clip(names), f.name)
	}
	var worst *effect.Target
	for i, name := range names {
		one := f
		if name != f.name {
			one.name, one.forTests, one.host = name, false, cmp.Or(f.host, thisMachine)
		}
		if t := l.classify(one); i == 0 {
			worst = t
		} else {
			worst = Worse(worst, t)
		}
	}
	return worst
}

// Values returns all that the sources under one key of the description give, such as "dotenv".
func (c Command) Values(key string) []string { return newFinder(c).values(key) }

// A finder works out one command's target. It reads a file only when a source needs it.
type finder struct {
	Command
	found
	slots  map[string][]string
	parsed map[string][]settings.Setting
	dotenv map[string]map[string]string
	depth  int // of variables that refer to others
	// specific says that the latest value came from settings of one environment alone.
	specific bool
}

func newFinder(c Command) *finder {
	return &finder{Command: c, slots: map[string][]string{}, parsed: map[string][]settings.Setting{}, dotenv: map[string]map[string]string{}}
}

func (f *finder) find() found {
	f.kind, f.guessed, f.partial = f.Spec.Kind, f.Spec.Guess, f.Hidden
	f.environment = cmp.Or(f.value("environment"), f.Environment)
	f.locate()
	f.scope, f.alias = f.value("scope"), f.value("alias")
	if f.address == (address{}) && f.Otherwise != nil {
		// Settings that are there, and that gave nothing, say something that was not understood.
		f.partial = f.partial || len(f.parsed) > 0
		spec := *f.Otherwise
		spec.Dotenv, spec.Environment, spec.Names = f.Spec.Dotenv, f.Spec.Environment, f.Spec.Names
		f.Spec, f.slots = &spec, map[string][]string{"environment": f.slots["environment"], "dotenv": f.values("dotenv")}
		f.locate()
	}
	if isSocket := f.kind == Database && f.name != "" && f.host == ""; isSocket && !f.partial {
		f.host = thisMachine
	}
	if f.kind == Compose {
		f.files = f.values("file")
		for _, file := range f.files {
			f.names = append(f.names, base(file))
		}
		if f.isNamed = f.name != ""; !f.isNamed && len(f.files) > 0 {
			f.name = base(f.files[len(f.files)-1])
		}
	}
	for _, name := range append(f.values("names"), f.Names...) {
		f.names = append(f.names, namesIn(name)...)
	}
	return f.found
}

// locate finds the host and the name. What an address says wins over the single settings.
func (f *finder) locate() {
	f.specific = false
	given := f.value("address")
	a, isAddress := parseAddress(given)
	if !isAddress {
		a.name = given
	}
	if given == settings.Unknown {
		a.host = given
	}
	if a.name == "" {
		a.name = f.value("name")
	}
	if f.forTests = f.specific; f.kind == Database && isFile(a.name) {
		a, _ = parseAddress(a.name)
	}
	if a.host == "" {
		host, port := splitHost(f.value("host"))
		a.host, a.port = host, cmp.Or(a.port, port, f.value("port"))
	}
	if isFile(a.host) { // as in Data Source=test.db
		a, _ = parseAddress(a.host)
	}
	f.address = a
	f.partial = f.partial || !isPlain(a.host)
}

// namesIn returns the names in a value. Of a URL they are the host and, for a database, its name; a path is none.
func namesIn(value string) []string {
	scheme, _, isURL := strings.Cut(value, "://")
	if !isURL && !strings.ContainsAny(value, "=@") {
		return []string{value}
	}
	a, _ := parseAddress(value)
	if isQueue := strings.HasPrefix(a.host, "sqs."); entry.Like("http*|s3|gs|ssh|tcp", scheme) && !isQueue {
		return []string{a.host}
	}
	return []string{a.host, a.name, join("/", a.host, a.name)}
}

func (f *finder) value(key string) string {
	values := f.values(key)
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

// values returns what the first source with anything gives. Under names and dotenv, every source counts.
func (f *finder) values(key string) []string {
	if values, begun := f.slots[key]; begun {
		return values
	}
	f.slots[key] = nil
	var values []string
	for _, source := range f.Spec.Sources(key) {
		values = append(values, present(f.source(key, source)...)...)
		if values != nil && key != "names" && key != "dotenv" {
			break
		}
	}
	f.slots[key] = values
	return values
}
