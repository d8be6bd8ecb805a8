package grammar

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/target"
)

// ChangesProduction returns the verb by which the command changes something, and the name that
// says that this is production. vars are the NAME=value pairs that the line sets for it.
func (l Line) ChangesProduction(vars []string, targets target.Lists) (verb, name string) {
	const (
		// These say little by themselves, but not beside a production name.
		acting = "declare produce send enqueue requeue retry invoke assign register reload refresh bounce recycle attach detach approve " +
			"charge refund invalidate activate increment upsert submit schedule unpause block unblock lock unlock invite repair compact " +
			"vacuum rebalance reassign reprocess pub mirror revert redrive alter bump flip"
		local = "build bundle compile pack package install context profile generate init logs log"
	)
	if l.Looks() || l.Says(local) {
		return "", ""
	}
	if verb = slices.Concat(l.all(maxWords), split(l.program)).first(changing + " " + clearing + " " + acting); verb == "" {
		return "", ""
	}
	places := l.Places(vars)
	names := slices.Concat(places.Files, places.Given, places.Short)
	if !l.Says("config") { // as in config set env production, which only chooses it
		names = append(names, places.Bare...)
	}
	if i := slices.IndexFunc(names, targets.IsProduction); i >= 0 {
		return verb, names[i]
	}
	return "", ""
}

// Places are the names in a command that may say where it lands, from the surest to the least sure.
type Places struct {
	Files []string // the settings files that it is told to use
	Given []string // addresses, and the values of options and variables such as --host and APP_ENV
	Short []string // the values of options such as -e and -h
	Bare  []string // operands
}

// where are the words by which an option or a variable says where a command lands.
const where = "env environment stage profile context ctx target app host hostname server cluster project db database namespace site " +
	"remote to url uri dsn addr address endpoint broker tenant workspace stack account org instance tier destination dest connection " +
	"subscription deployment bucket queue topic index table dataset warehouse catalog store space node realm fleet service"

// Places sorts out the names that may say where the command lands.
func (l Line) Places(vars []string) (p Places) {
	for _, o := range l.options {
		switch {
		case among(o.name, "prod production live"):
			if !o.isOff() && !managesPackages(l.program) {
				p.Given = append(p.Given, o.name)
			}
		case among(o.name, "e a h n s b c d i t u") && !strings.Contains(o.value, "="):
			p.Short = append(p.Short, placeIn(o.value)...)
		default:
			p.add(o.parts, o.value, &p.Given)
		}
	}
	for _, set := range vars {
		if key, value, _ := strings.Cut(set, "="); !among(key, "NODE_ENV MIX_ENV BABEL_ENV JEKYLL_ENV HUGO_ENV HUGO_ENVIRONMENT") { // build modes
			p.add(split(key), value, &p.Given)
		}
	}
	for i, arg := range l.args {
		switch key, value, isPair := strings.Cut(arg, "="); {
		case isOption(arg), l.isValue(i) && !isPair:
		case isPair && !strings.ContainsAny(key, " /"):
			p.add(split(key), value, &p.Bare)
		default:
			p.Bare = append(p.Bare, placeIn(arg)...)
		}
		if !l.isSource(i) {
			p.Given = append(p.Given, target.DatabasesIn(arg)...)
		}
	}
	return p
}

// isSource reports whether an argument is, or belongs to, an option that says where something comes from.
func (l Line) isSource(i int) bool {
	return slices.ContainsFunc(l.args[max(0, i-1):i+1], func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return isOption(arg) && split(name).has("from source src input")
	})
}

// add files a value by the name of its option or variable.
func (p *Places) add(name parts, value string, into *[]string) {
	switch {
	case name.has("from source src input password pass passwd secret token key user username"):
	case name.has("config conf settings kubeconfig inventory dotenv envfile"), name.has("env var") && name.has("file"):
		p.Files = append(p.Files, path.Base(strings.ReplaceAll(value, `\`, "/")))
	case name.names(where) && !name.has("file dir path"):
		*into = append(*into, placeIn(value)...)
	}
}

// placeIn returns the host of an address, or a name itself. A file, a folder and a sentence are no place.
func placeIn(text string) []string {
	const files = "js mjs cjs ts tsx jsx json yml yaml toml xml ini conf cfg env md txt csv sql sh py rb php go rs java html css log " +
		"gz zip tar tgz dump bak png jpg svg pdf lock tf tfvars properties db sqlite"
	if _, address, isURL := strings.Cut(text, "://"); isURL || strings.Contains(text, "@") {
		if !isURL {
			address = text
		}
		text, _, _ = strings.Cut(address[strings.LastIndexByte(address, '@')+1:], "/")
		text, _, _ = strings.Cut(text, "?")
		return []string{text}
	}
	if strings.ContainsAny(text, "/\\ \t\n") || strings.HasPrefix(text, ".") || among(strings.TrimPrefix(path.Ext(text), "."), files) {
		return nil
	}
	return []string{text}
}
