package target

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
)

// Lists are the targets that the person has declared: names with stars, or HOST/NAME.
type Lists struct{ Production, Disposable []string }

// The kinds of target that have a class of their own besides production.
const (
	Database    = "database"
	Cluster     = "cluster"
	Compose     = "Compose project"
	Engine      = "container engine"
	Environment = "environment"
	Variables   = "variables" // no target, but a wrapper that gives the command inside it its variables
)

// found is what the sources gave.
type found struct {
	address
	kind, environment, scope, alias string

	names    []string // further ones, which can only make it production
	files    []string // of settings
	partial  bool     // a source could not be read or worked out
	guessed  bool
	isNamed  bool // a Compose project has a name besides that of its file
	forTests bool // its name comes from the settings of the test environment
}

// GitRemote returns a git remote as a target. The name of a repository says nothing
// of production, except where a push deploys it, so elsewhere only its host counts.
func (l Lists) GitRemote(name, url string) *effect.Target {
	if url == "" {
		url = name
	}
	if before, after, isSCP := strings.Cut(url, ":"); isSCP && !strings.HasPrefix(after, "//") {
		url = before + "/" + after
	}
	a, _ := parseAddress(strings.TrimSuffix(url, ".git"))
	f := found{kind: "git remote", address: address{host: a.host, name: name}}
	if strings.ContainsAny(name, ":/") { // it is given by its address
		f.name = ""
	}
	deploys := entry.Like("*heroku.com|*dokku*|*.scalingo.com|*.clever-cloud.com|*.wpengine.com|*.azurewebsites.net", a.host) || strings.HasPrefix(url, "dokku@")
	if whole := join("/", a.host, a.name); deploys || listed(l.Production, whole) {
		f.names = []string{whole}
	}
	return l.classify(f)
}

// ProductionAmong returns a target that is known only by the first production name among some, or nil.
func (l Lists) ProductionAmong(kind string, names []string) *effect.Target {
	for _, name := range names {
		if name = withoutLogin(name); isPlain(name) && l.IsProduction(name) {
			return &effect.Target{Kind: kind, ID: name, Names: []string{name}, Marks: []string{name}, Class: effect.Production, Partial: true}
		}
	}
	return nil
}

// classify returns nil if nothing names a target, and one with no ID if what names it cannot be worked out.
func (l Lists) classify(f found) *effect.Target {
	for _, part := range []*string{&f.host, &f.name, &f.scope, &f.alias, &f.environment} {
		if *part = withoutLogin(*part); !isPlain(*part) {
			*part, f.partial = "", true
		}
	}
	if !isNumber(f.port) {
		f.port, f.partial = "", true
	}
	own := present(f.host, f.name, f.scope, f.alias, f.environment, join("/", f.host, f.name), join("/", f.name, f.scope))
	t := &effect.Target{Kind: f.kind, Names: own, Partial: f.partial || f.guessed, Here: f.isHere()}
	for _, name := range slices.Concat(own, f.names) {
		if name = withoutLogin(name); isPlain(name) && l.IsProduction(name) {
			t.Marks = append(t.Marks, name)
		}
	}
	if t.ID = f.id(t.Marks); t.ID == "" && t.Here {
		return nil
	}
	switch t.Names = present(slices.Concat(t.Names, t.Marks, []string{t.ID})...); {
	case t.Marks != nil:
		t.Class = effect.Production
	case listed(l.Disposable, own...) || f.isDisposable():
		if !t.Partial {
			t.Class = effect.Disposable
		}
	case f.isUnnamed():
		t.Class = effect.Unnamed
	}
	return t
}

// IsProduction reports whether the person has listed a name, or a whole part of it says production.
func (l Lists) IsProduction(name string) bool {
	if listed(l.Production, name) {
		return true
	}
	words := parts(name)
	for i, word := range words {
		denied := i > 0 && entry.Like("non|not|no|pre", words[i-1])
		isFeature := word == "live" && i+1 < len(words) && entry.Like("reload|preview|view|server", words[i+1])
		if entry.Like("prod|production|prd|live", word) && !denied && !isFeature {
			return true
		}
	}
	return false
}

// MayNameProduction is a quick look at any text. If it says no, only the person's list can make a name in that text production.
func MayNameProduction(text string) bool {
	for i := range len(text) {
		if letter := text[i] | 0x20; letter != 'p' && letter != 'l' {
			continue
		}
		for _, word := range [...]string{"prod", "prd", "live"} {
			if strings.EqualFold(text[i:min(len(text), i+len(word))], word) {
				return true
			}
		}
	}
	return false
}

func (f found) isHere() bool {
	onEngine := f.kind == Engine || f.kind == Compose
	otherEngine := onEngine && !entry.Like("|default|desktop-linux|desktop-windows|colima*|orbstack|rancher-desktop|rootless", f.alias)
	return isLocal(f.host) && !f.partial && !otherEngine
}

func (f found) isDisposable() bool {
	switch f.kind {
	case Database:
		inTests := entry.Like("test|testing", strings.ToLower(f.environment))
		isOwn := f.name == "" || f.forTests || says(f.name, "test*|memory")
		return isLocal(f.host) && (says(f.name, "test") || inTests && isOwn)
	case Cluster:
		const local = "kind-*|k3d-*|minikube|docker-desktop|docker-for-desktop|rancher-desktop|orbstack|colima|colima-*|microk8s"
		return entry.Like(local, f.name) && !isHosted(f.host)
	case Compose:
		const tests = "test|tests|testing|endtoend"
		// With another file beside the one for tests, the volumes are that file's too.
		allForTests := f.files != nil && !slices.ContainsFunc(f.files, func(file string) bool { return !says(base(file), tests) })
		return f.isHere() && (allForTests || f.isNamed && says(f.name, tests))
	}
	return false
}

func (f found) isUnnamed() bool {
	const spare = "dev|devel|develop|development|test|tests|testing|staging|stage|stg|qa|uat|sandbox|preview|demo|ci|endtoend|scratch|tmp|temp|preprod|nonprod|pre|non"
	environment := f.environment
	if entry.Like("dev*|test*", strings.ToLower(environment)) { // a framework is in these whatever database it is given
		environment = ""
	}
	host := strings.TrimSuffix(f.host, ".dev") // a top-level domain says nothing
	return f.kind == Database && isHosted(f.host) && !says(join("/", host, f.name, f.alias, environment), spare)
}

// id spells the target, with whatever makes it production.
func (f found) id(marks []string) string {
	id := join("/", join(":", f.host, f.port), f.name, f.scope)
	if f.kind != Database && f.name != "" {
		if id = join("/", f.name, f.scope); !isLocal(f.host) && f.host != f.name {
			id += " at " + f.host
		}
	}
	notes := []string{f.environment}
	if f.kind != Cluster {
		notes = append(notes, f.alias)
	}
	notes = slices.DeleteFunc(present(append(notes, marks[:min(1, len(marks))]...)...), func(note string) bool { return strings.Contains(id, note) })
	if id != "" && len(notes) > 0 {
		return id + " (" + strings.Join(notes, ", ") + ")"
	}
	return cmp.Or(id, strings.Join(notes, ", "))
}

func listed(patterns []string, names ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return entry.Like(strings.ToLower(pattern), strings.ToLower(name)) })
	})
}

// Fits reports whether the target of a person's rule names t. With sure, a
// production target has to be named by what makes it so, and not by a name that others share.
func Fits(pattern string, t *effect.Target, sure bool) bool {
	switch {
	case t == nil, sure && t.Partial:
		return false
	case t.Class != effect.Production:
		return listed([]string{pattern}, t.Names...)
	case sure:
		return listed([]string{pattern}, t.ID) || listed([]string{pattern}, t.Marks[0])
	}
	return listed([]string{pattern}, t.Names...) || listed([]string{pattern}, "production")
}

// says reports whether one of the words is a whole part of the name.
func says(name, words string) bool {
	return listed([]string{words}, parts(strings.ReplaceAll(name, "e2e", "-endtoend-"))...)
}

// parts splits a name into its words, in lower case: ShopProd, shop-prod and shop_prod01 all have prod.
func parts(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// present returns the names that are not empty, each once.
func present(names ...string) (kept []string) {
	for _, name := range names {
		if name != "" && !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}

func join(with string, names ...string) string {
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), with)
}

func base(file string) string { return file[strings.LastIndexAny(file, `/\`)+1:] }

// IsHere reports whether nothing places a database, an engine or a Compose project on another machine.
func IsHere(t *effect.Target) bool { return t == nil || t.Here }

// Worse returns the target that matters more. One that is not known outweighs a disposable one.
func Worse(a, b *effect.Target) *effect.Target {
	class := func(t *effect.Target) effect.Class { return cmp.Or(t, new(effect.Target)).Class }
	if class(b) > class(a) {
		a, b = b, a
	}
	differs := a != nil && (b == nil || b.ID != a.ID)
	if differs && a.Class != effect.Disposable {
		a = new(*a)
		a.Partial = true
	}
	return a
}
