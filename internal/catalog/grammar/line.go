// Package grammar reads the command line of a program that the catalogue does not know.
//
// Command lines share a grammar: nouns and a verb come first, then names, and options go anywhere.
// The first verb says what is done, so that "search delete" only looks and "queue purge" destroys.
package grammar

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// maxWords is how many operands may come before the verb, and maxWord how long one may be.
const (
	maxWords = 6
	maxWord  = 64
)

// A Line is a command, sorted into the places where a verb may stand.
type Line struct {
	program string
	args    []string
	words   []word // the operands that may be subcommands
	options []option
}

// A word is an operand that is no path, address or sentence.
type word struct {
	parts
	at int // index among the arguments
}

// An option has its name in lower case without dashes, and the argument after it if it has no value of its own.
type option struct {
	name, value string
	parts       parts
	attached    bool
}

// Parse sorts a program's arguments.
func Parse(program string, args []string) Line {
	l := Line{program: program, args: args}
	for i, arg := range args {
		switch {
		case isOption(arg):
			name, value, attached := strings.Cut(strings.TrimLeft(arg, "-"), "=")
			if !attached && i+1 < len(args) && !isOption(args[i+1]) {
				value = args[i+1]
			}
			if len(name) <= maxWord {
				l.options = append(l.options, option{strings.ToLower(name), value, unglue(split(name)), attached})
			}
		case isField(arg):
			name, value, _ := strings.Cut(arg, "=")
			l.options = append(l.options, option{name, value, split(name), true})
		case len(l.words) < maxWords && l.isRoute(i):
			l.words = append(l.words, word{split(path.Base(arg)), i})
		case len(l.words) < maxWords && isWord(arg) && !l.isValue(i):
			l.words = append(l.words, word{unglue(split(arg)), i})
		}
	}
	return l
}

func isOption(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return len(arg) > 1 && arg[0] == '-' && arg != "--" && !strings.Contains(name, " ")
}

// isField tells an operand that stands for an option, as in force=true, from a variable.
func isField(arg string) bool {
	name, _, ok := strings.Cut(arg, "=")
	return ok && name != "" && len(name) <= maxWord && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-_") == ""
}

// isRoute reports whether an argument is a path that ends in the verb, as in a call to an API or in users/delete.
func (l Line) isRoute(i int) bool {
	arg := l.args[i]
	if !strings.Contains(arg, "/") || strings.Contains(arg, " ") || !isWord(path.Base(arg)) {
		return false
	}
	isSubcommand := i == 0 && strings.Count(arg, "/") == 1 && among(path.Base(arg), destroying)
	return isSubcommand || l.Says("api rpc grpc grpcurl call invoke")
}

// isWord tells a subcommand from a file, an address and prose. With dots, only vm.destroy and its like are one.
func isWord(arg string) bool {
	if len(arg) > maxWord || strings.ContainsAny(arg, " \t\n/\\=@*{") || gap.In(arg) || len(split(arg)) == 0 {
		return false
	}
	dot := strings.LastIndexByte(arg, '.')
	return dot < 0 || dot > 0 && split(arg[dot:]).has(destroying+" "+clearing+" list ls get info") && !strings.HasSuffix(arg, ".rb")
}

// isValue reports whether an operand belongs to the option before it, as in pytest -k delete.
func (l Line) isValue(i int) bool {
	if i == 0 || !isOption(l.args[i-1]) || strings.Contains(l.args[i-1], "=") || IsSwitch(l.args[i-1]) {
		return false
	}
	name := strings.TrimLeft(l.args[i-1], "-")
	if among(name, "action op operation mode command cmd task method X request do") {
		return l.all(maxWords).has(records) // there it selects
	}
	// An option that is not known may be a switch, if what follows reads as a verb and its object.
	hasObject := i+1 < len(l.args) && !isOption(l.args[i+1])
	selects := among(name, "k t g m e n p s") || split(name).has("filter grep name match pattern query search tag type status event title message only skip exclude include")
	return selects || !hasObject || !among(l.args[i], destroying)
}

// IsSwitch reports whether an option is one that takes no value in nearly every program.
func IsSwitch(arg string) bool {
	name := strings.TrimLeft(arg, "-")
	return strings.HasPrefix(name, "no-") || among(name, "y f v vv q yes force verbose quiet silent debug json all insecure non-interactive prod production")
}

// has reports whether one of the named options is given, and not switched off.
func (l Line) has(names string) bool {
	return slices.ContainsFunc(l.options, func(o option) bool { return among(o.name, names) && !o.isOff() })
}

func (o option) isOff() bool {
	falsy := among(strings.ToLower(o.value), "false no 0 off none never")
	return falsy && (o.attached || o.value == "false") || o.parts.has("no skip without keep dont prevent")
}

// Value returns the value of the last of the named options, which are in lower case and without dashes.
func (l Line) Value(names string) string {
	for _, o := range slices.Backward(l.options) {
		if among(o.name, names) {
			return o.value
		}
	}
	return ""
}

// all returns the parts of the first n words.
func (l Line) all(n int) (p parts) {
	for _, w := range l.words[:min(n, len(l.words))] {
		p = append(p, w.parts...)
	}
	return p
}

// Says reports whether a word of a list is part of the program's name or of a subcommand.
func (l Line) Says(list string) bool { return split(l.program).has(list) || l.all(maxWords).has(list) }

// Rehearses reports whether the command asks for help or for a dry run.
func (l Line) Rehearses() bool {
	n := len(l.args)
	if n > 0 && (among(l.args[n-1], "-h -? /? ? help --version") || among(l.args[0], "? what-if dry-run")) {
		return true
	}
	if slices.ContainsFunc(l.options, func(o option) bool {
		onlyShows := strings.HasPrefix(o.name, "help") || among(o.name, "list status")
		return onlyShows && !o.attached && o.value == ""
	}) {
		return true
	}
	return l.has("help usage dry-run dryrun dry_run dry what-if whatif simulate pretend noop preview check-only validate-only show-only print-only " +
		"man examples generate-cli-skeleton")
}

// verb returns the first verb, and which word has it. That is -1 if none does.
func (l Line) verb() (verb string, at int) {
	for i, w := range l.words {
		verb = w.first(destroying + " " + clearing + " " + looking + " " + making)
		if verb != "" && !l.isNoun(i, verb) {
			return verb, i
		}
	}
	return "", -1
}

// isNoun reports whether what looks like a verb is a thing, as in "list delete 12", "purge status" and "view:drop".
func (l Line) isNoun(i int, verb string) bool {
	const things = "list view check note comment doc test watch block version format report plan reference"
	w := l.words[i]
	if verb == "trash" { // as often the bin as the act
		return !l.hasObject(i) || l.all(i + 2)[len(l.all(i+1)):].has(readings+" "+clearing+" "+looking+" "+destroying)
	}
	if among(verb, records) { // "logs purge" destroys, and "logs purge-worker" shows what a worker wrote
		return len(w.parts) > 1 || i+1 == len(l.words) || len(l.words[i+1].parts) == 1
	}
	if len(w.parts) == 2 && among(verb, things) && !among(verb, "list test check") && among(w.parts[1], destroying) {
		return true
	}
	if i+1 == len(l.words) || len(l.words[i+1].parts) > 1 {
		return false
	}
	next := l.words[i+1]
	hasObject := l.hasObject(i + 1)
	if among(verb, destroying+" "+clearing) {
		return next.has("ls status show get describe info") || next.has("list") && !hasObject
	}
	return len(w.parts) == 1 && among(verb, things) && verb != "test" && next.has(destroying) && hasObject
}

// hasObject reports whether an operand follows a word.
func (l Line) hasObject(word int) bool {
	next := l.words[word].at + 1
	return next < len(l.args) && !isOption(l.args[next])
}

// asksAbout reports whether a verb is only the topic of a question, as in "purge-status" and "release notes".
// With a name after it, "delete list 3" is none.
func (l Line) asksAbout() bool {
	const acts = destroying + " " + clearing + " " + changing + " buy purchase pay withdraw renew send"
	i := slices.IndexFunc(l.words, func(w word) bool { return w.has(acts) })
	if i < 0 || l.isForced() || l.words[i].has(making) {
		return false
	}
	takesAway := l.words[i].has(destroying+" "+clearing) && !l.words[i].has("gc rollback restore cleanup")
	for j, w := range l.words[i:min(i+2, len(l.words))] {
		last := w.parts[len(w.parts)-1]
		mayBeLost := l.hasObject(i+j) || l.has("id name key uuid") || among(last, "state notes pending current plan history stats")
		if last == "status" || among(last, readings) && (!takesAway || !mayBeLost) {
			return true
		}
	}
	return false
}

// OpensWithVerb reports whether the first argument is a word, and has the verb or comes just before it.
func (l Line) OpensWithVerb() bool {
	_, at := l.verb()
	return at >= 0 && at < 2 && l.words[at].at == at
}

// Looks reports whether the command only searches, lists, tests, explains or rehearses.
func (l Line) Looks() bool {
	verb, _ := l.verb()
	showsRecords := l.all(maxWords).has(records) && !l.all(maxWords).has(changing)
	lists := verb == "" && (showsRecords || l.has("list search query-only"))
	return takesText(l.program) || l.Rehearses() || among(verb, looking) || lists || l.asksAbout()
}
