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
			"vacuum rebalance reassign reprocess pub mirror revert redrive alter bump flip call copy cp merge fix mark change " +
			"close rerun restage relaunch resend resync rebuild recalculate recompute adjust extend renew transfer archive post notify"
		local = "build bundle compile pack package install context profile generate init logs log query assets assemble"
	)
	if l.Looks() || l.Says(local) {
		return "", ""
	}
	verb = slices.Concat(l.all(maxWords), split(l.program), l.verbsElsewhere()).first(changing + " " + clearing + " " + acting)
	if makesBuild := among(verb, "publish release") && managesPackages(l.program); verb == "" || makesBuild {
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

// verbsElsewhere returns the verbs that are spelt as options, as --execute is, or with a dot, as state.apply is.
func (l Line) verbsElsewhere() (verbs parts) {
	for _, o := range l.options {
		if among(o.name, "execute apply write alter update set create restart fix deploy migrate insert import") && !o.isOff() && !isQuery(o.value) {
			verbs = append(verbs, o.name)
		}
	}
	for _, arg := range l.args {
		if !isOption(arg) && !strings.ContainsAny(arg, "/ ") && strings.Count(arg, ".") == 1 {
			verbs = append(verbs, split(path.Ext(arg))...)
		}
	}
	return verbs
}

func isQuery(text string) bool {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), " ")
	return among(first, "select show describe explain")
}

// Places are the names in a command that may say where it lands, from the surest to the least sure.
type Places struct {
	Files []string // the settings files that it is told to use
	Given []string // addresses, and the values of options and variables such as --host and APP_ENV
	Short []string // the values of options such as -e and -h
	Bare  []string // operands
}

// where are the words by which an option or a variable says where a command lands.
const where = "env environment conn scope dbname stage profile context ctx target app host hostname server cluster project db database namespace site " +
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
		switch key, _, isPair := strings.Cut(arg, "="); {
		case isSlashOption(arg):
			name, value, _ := strings.Cut(arg, ":")
			p.add(split(name), value, &p.Given)
		case isOption(arg), l.isValue(i) && !isPair:
		case isPair && !strings.ContainsAny(key, " /"):
			p.addPairs(arg, &p.Bare)
		case isHostAndPort(arg):
			p.Given = append(p.Given, arg)
		default:
			p.Bare = append(p.Bare, placeIn(arg)...)
		}
		if !l.isSource(i) {
			p.Given = append(p.Given, target.DatabasesIn(arg)...)
		}
	}
	return p
}

func isHostAndPort(arg string) bool {
	host, port, _ := strings.Cut(arg, ":")
	return port != "" && strings.Trim(port, "0123456789") == "" && strings.Contains(host, ".") && len(placeIn(host)) > 0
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
	case !name.names(where) || name.has("file dir path"):
	case strings.Contains(value, "=") && !strings.Contains(value, "@") && !strings.Contains(value, "://"):
		p.addPairs(value, into)
	default:
		*into = append(append(*into, placeIn(value)...), target.DatabasesIn(value)...)
	}
}

// addPairs files each key=value of a list, such as a connection string.
func (p *Places) addPairs(list string, into *[]string) {
	for pair := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ';' || r == ',' || r == ' ' }) {
		key, value, _ := strings.Cut(pair, "=")
		if key == "h" {
			key = "host"
		}
		if !strings.Contains(value, "=") || strings.Contains(value, "://") {
			p.add(split(key), value, into)
		}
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

// ActsOnProduction returns the production name of a command that is plainly sent there, and has no word that says it only looks.
// That is a command with an address, or with a noun and a verb. One that merely has a mode, as a site's builder does, is not.
func (l Line) ActsOnProduction(vars []string, targets target.Lists) string {
	const (
		reading = "build bundle compile pack package install context config profile generate init log logs consume consumer subscribe sub query select " +
			"download fetch pull export dump backup history plan top stats metrics events health ping trace monitor scan report summary output " +
			"login logout auth use switch open serve server dev start watch proxy tunnel forward connect console shell dashboard ui wait " +
			"render template synth head peek browse audit compare introspect codegen types typegen members nodes current credentials"
		viewers = "dump export stat stats top tail log logs scan ready check ping trace view viewer monitor diff bench report exporter"
	)
	if l.Looks() || l.Says(reading) || hasAffix(l.program, "", viewers) || managesPackages(l.program) || l.has("list describe status version readonly read-only") {
		return ""
	}
	if slices.ContainsFunc(l.args, isQuery) {
		return ""
	}
	places := l.Places(vars)
	isSent := len(l.words) > 1 || l.has("host server hostname url uri endpoint") || slices.ContainsFunc(l.args, isSlashOption)
	for _, name := range slices.Concat(places.Given, places.Short) {
		if sent := isSent || strings.ContainsAny(name, ".:"); sent && targets.IsProduction(name) {
			return name
		}
	}
	return ""
}

// isSlashOption reports whether an argument is spelt /Name:value, as on Windows.
func isSlashOption(arg string) bool {
	name, _, valued := strings.Cut(arg, ":")
	return valued && strings.LastIndexByte(name, '/') == 0
}
