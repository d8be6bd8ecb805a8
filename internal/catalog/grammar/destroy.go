package grammar

import (
	"slices"
	"strings"
)

// Destroys returns the verb by which the command destroys something, or "".
func (l Line) Destroys() string {
	verb, at := l.verb()
	// A search may delete what it finds, and a record may be deleted by an option.
	mayAct := verb == "" || among(verb, "search find")
	if l.Rehearses() || takesText(l.program) || among(l.program, builders) {
		return ""
	}
	switch looks := l.Looks(); {
	case looks && mayAct:
		return l.deletingSwitch()
	case looks:
		return ""
	}
	if at >= 0 && l.loses(verb, at) {
		return verb
	}
	if flag := l.destroyingOption(); flag != "" {
		return flag
	}
	name := unglue(split(l.program))
	named := name.first(destroying)
	if named == "" || name.names(slight+" job module variable event psdrive pssession") || name.has(looking+" css") || at >= 0 {
		return ""
	}
	return named
}

// DestroysMuch is Destroys for a program of the project's own. People try those
// out all day, so a plain "delete 3" is not enough.
func (l Line) DestroysMuch() string {
	verb := l.Destroys()
	mild := !among(verb, "destroy nuke wipe teardown")
	if mild && !l.isForced() && !l.has("all") && !l.all(maxWords).names(weighty) {
		return ""
	}
	return verb
}

// loses reports whether the verb in a word takes away something that does not come back by itself.
func (l Line) loses(verb string, at int) bool {
	before, around := l.all(at+1), l.all(at+2)
	if len(l.words[at].parts) == 1 && at > 0 {
		around = before // what follows "bucket delete" is a name, and may be any word
	}
	switch {
	case around.names(slight) && !l.words[at].names("db database user account"), l.has("cache"):
		return false
	case among(verb, "remove rm del purge uninstall") && l.removesPackage(around):
		return false
	case verb == "reset" && around.names("package") && managesPackages(l.program): // its build folder
		return false
	case verb == "rm" && len(l.args) == 1: // with nothing to remove, it is the program of that name being looked up
		return false
	case among(verb, destroying):
		return true
	case !among(verb, clearing):
		return false
	case among(verb, "clean cleanup format uninstall down kill fresh"):
		return l.losesByName(verb, around)
	}
	everything := l.has("all hard everything factory") || verb == "gc" && l.has("cloud workspace")
	insists := among(verb, insistent) && (everything || l.isForced()) && !l.followsAssignment(at)
	resetsThing := among(verb, "reset empty") && len(before) > 1
	return insists || resetsThing || l.all(at+2).names(weighty)
}

// losesByName judges the verbs that builds and process managers use too, which need a narrower noun.
func (l Line) losesByName(verb string, nouns parts) bool {
	if verb == "down" {
		return nouns.names("migrate migration db stack cluster") || l.has("v volumes")
	}
	return nouns.names("db database disk drive partition volume bucket cluster backup snapshot table migrate namenode vm")
}

func (l Line) isForced() bool {
	return l.has("force yes y confirm no-confirm noconfirm auto-approve assume-yes")
}

func (l Line) removesPackage(nouns parts) bool {
	if managesPackages(l.program) || l.has("g global dev save save-dev") || nouns.names("package pkg module library lib tag tool target") {
		return true
	}
	return slices.ContainsFunc(l.args, func(arg string) bool {
		_, version, _ := strings.Cut(arg, "@")
		return strings.HasPrefix(arg, "@") && strings.Contains(arg, "/") || version != "" && strings.Trim(version, "v^~.0123456789") == ""
	})
}

// deletingSwitch returns the verb of an option that has no value, such as --delete.
func (l Line) deletingSwitch() string {
	for _, o := range l.options {
		if len(o.parts) > 0 && o.value == "" && among(o.parts[0], "delete purge wipe") && (len(o.parts) == 1 || o.parts.has("all")) {
			return o.parts[0]
		}
	}
	return ""
}

// destroyingOption returns the verb of an option such as --purge or --drop-tables.
func (l Line) destroyingOption() string {
	const bare = "delete del destroy purge wipe erase drop nuke remove terminate expunge revoke zap"
	if l.all(maxWords).names(slight) || managesPackages(l.program) {
		return ""
	}
	if l.Says("fs dfs") && l.has("rm rmr expunge") { // Hadoop writes its verbs as options
		return "remove"
	}
	for _, o := range l.options {
		verb := o.parts.first(bare + " truncate reset clear flush prune")
		switch {
		case verb == "" || o.isOff() || o.parts.names(slight) || o.parts.has(looking+" protection on if"):
		case len(o.parts) == 1 && among(verb, bare) && !split(o.value).names(slight):
			return verb
		case len(o.parts) > 1 && o.parts.names(weighty+" force existing source extra extraneous missing after file"):
			return verb
		}
	}
	return ""
}

// followsAssignment reports whether a word may be the rest of a value whose quotes a shell has taken off.
func (l Line) followsAssignment(at int) bool {
	i := l.words[at].at
	return i > 0 && !isOption(l.args[i-1]) && strings.Contains(l.args[i-1], "=")
}
