package zsh

import "strings"

// Options are those of zsh's options that change what a word expands to.
type Options uint8

// The options. All are off when zsh starts.
const (
	WordSplit    Options = 1 << iota // an unquoted parameter is split, as in bash
	KshArrays                        // arrays start at 0, and $array is the first element
	GlobSubst                        // a parameter's value is a pattern
	RCExpand                         // a$array is a${^array}
	GlobDots                         // * matches hidden files
	ExtendedGlob                     // ^ negates a pattern
)

// Has reports whether the option is on.
func (o Options) Has(option Options) bool { return o&option != 0 }

// Name returns an option's name as zsh reads it, without letter case,
// underscores or a leading "no", and whether it is to be on.
func Name(given string, on bool) (string, bool) {
	name := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(given))
	if rest, negated := strings.CutPrefix(name, "no"); negated {
		return rest, !on
	}
	return name, on
}

// Set returns the options after setopt or unsetopt of one name.
func (o Options) Set(given string, on bool) Options {
	var option Options
	name, on := Name(given, on)
	switch name {
	case "shwordsplit":
		option = WordSplit
	case "ksharrays":
		option = KshArrays
	case "globsubst":
		option = GlobSubst
	case "rcexpandparam":
		option = RCExpand
	case "globdots", "dotglob":
		option = GlobDots
	case "extendedglob":
		option = ExtendedGlob
	}
	if on {
		return o | option
	}
	return o &^ option
}

// Emulating returns the options with which zsh stands in for the named shell.
func Emulating(shell string) Options {
	if shell == "zsh" || shell == "csh" {
		return 0
	}
	return WordSplit | KshArrays | GlobSubst
}
