package grammar

import (
	"slices"
	"strings"
)

// An Inner is a place among the arguments where another command may begin.
type Inner struct {
	At int
	// Announced says that "--" or a word such as exec comes before it.
	Announced bool
	// AfterOption says that it may be the value of the option before it.
	AfterOption bool
	// AfterRunning says that a word such as exec comes somewhere before it.
	AfterRunning bool
}

// maxInner is how far into the arguments a command is looked for.
const maxInner = 24

// Inners returns those places, in order. They end where a verb makes data of the rest.
func (l Line) Inners() (inners []Inner) {
	announced, runs, open := false, false, !takesText(l.program)
	verb, at := l.verb()
	endsAt := len(l.args)
	if among(verb, looking+" "+making) && verb != "watch" {
		endsAt = l.words[at].at
	}
	for i, arg := range l.args[:min(len(l.args), maxInner)] {
		afterDashes := i > 0 && l.args[i-1] == "--"
		isVerb := i > 0 && among(arg, destroying) && split(l.args[i-1]).names(weighty) // as in "volumes rm data"
		if !isOption(arg) && !isVerb && (afterDashes || open && i <= endsAt) {
			inners = append(inners, Inner{i, afterDashes || announced, i > 0 && isOption(l.args[i-1]) && !IsSwitch(l.args[i-1]), runs})
		}
		announced = among(arg, running) || announced && isOption(arg)
		runs = runs || among(arg, running) || hasAffix(arg, "exec-", ":exec")
	}
	return inners
}

// MayWrap reports whether a subcommand is of the kind that starts a command of the caller's choice.
func (l Line) MayWrap() bool {
	return l.Says("exec ssh shell watch") || slices.Contains(l.args, "--") && l.Says("run activate env with")
}

// Scripts returns the arguments of several words that are given to be run, as in --command "make test".
func (l Line) Scripts() (scripts []string) {
	if verb, _ := l.verb(); takesText(l.program) || among(verb, looking) && verb != "watch" {
		return nil
	}
	for _, o := range l.options {
		givesCode := among(o.name, "c e x q command commands cmd exec execute run script shell eval query sql statement") || o.name == "s" && l.Says("watch")
		if givesCode && strings.Contains(o.value, " ") {
			scripts = append(scripts, o.value)
		}
	}
	announced := false
	for _, inner := range l.Inners() {
		arg := l.args[inner.At]
		if (announced || inner.Announced || inner.AfterRunning) && !inner.AfterOption && strings.Contains(arg, " ") {
			scripts = append(scripts, arg)
		}
		announced = announced || among(arg, "query sql")
	}
	return scripts
}

// Texts returns the other arguments of several words, unless a verb or an option says that they are prose.
func (l Line) Texts() (texts []string) {
	const prose = "m message title body description desc text prompt comment note name label reason subject summary grep search pattern filter match example"
	queues := l.Says("pueue queue job jobs cron schedule") // whose add is given a command
	if verb, _ := l.verb(); l.Looks() || among(verb, making) && !queues {
		return nil
	}
	scripts := l.Scripts()
	for i, arg := range l.args[:min(len(l.args), maxInner)] {
		isProse := i > 0 && isOption(l.args[i-1]) && split(l.args[i-1]).has(prose)
		if strings.Contains(arg, " ") && !isProse && !slices.Contains(scripts, arg) {
			texts = append(texts, arg)
		}
	}
	return texts
}

// IsOrdinary reports whether a program's name is also a word that other programs use for a subcommand.
func IsOrdinary(name string) bool {
	const ordinary = "ace arch atlas bundle cipher console date defaults dig fetch fly format init installer install kind less log mail " +
		"man migrate mix mount umount net nice pass patch screen script security service shutdown split time trash vault watch reboot halt " +
		"poweroff batch cap dep craft stack pub pod port pkg snap render modal links view look more most join paste expand fold fmt " +
		"column delta diff host hostname route profiles scrub clip compose open apply env echo print link unlink touch mkdir rmdir sort " +
		"tar zip unzip kill wipe shred http https flux tilt hatch forever keyring keychain bless passwd timeout gate code cursor agent " +
		"copilot ssh sftp ftp ping parallel find cat head tail node make just truncate tee uniq env printf chmod chown sed"
	if len(name) <= 2 {
		return !among(name, "gh az wp uv sh dd bq jj hg oc")
	}
	return among(name, ordinary)
}
