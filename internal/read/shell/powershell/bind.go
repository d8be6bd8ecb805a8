package powershell

import (
	"slices"
	"strings"
)

// An argument is a parameter's name, a value, or both (-name:value).
type argument struct {
	name     string
	value    *value
	hasValue bool
	unsure   bool // a splatted variable that cannot be known
}

func positional(values []*value) []argument {
	args := make([]argument, len(values))
	for i, v := range values {
		args[i] = argument{value: v, hasValue: true}
	}
	return args
}

// wordArguments reads the arguments that another program gives to a script.
func wordArguments(words []string) (args []argument) {
	for _, word := range words {
		if len(word) < 2 || word[0] != '-' || !isLetter(word[1]) {
			args = append(args, argument{value: text(word), hasValue: true})
			continue
		}
		name, given, ok := strings.Cut(word[1:], ":")
		arg := argument{name: name, value: text(given), hasValue: ok}
		if listed("$true $false", given) {
			arg.value = boolean(len(given) == len("$true"))
		}
		args = append(args, arg)
	}
	return args
}

// A signature lists a command's parameters. Other names for one follow it after a bar.
type signature struct {
	name       string
	positional string // in order
	values     string // the others that take a value
	switches   string
}

const (
	commonValues = "ErrorAction|ea ErrorVariable|ev WarningAction|wa WarningVariable|wv InformationAction|infa InformationVariable|iv " +
		"OutVariable|ov OutBuffer|ob PipelineVariable|pv ProgressAction|proga"
	commonSwitches = "WhatIf|wi Confirm|cf Verbose|vb Debug|db"
)

// resolve returns the full name of a parameter that may be cut short.
func (s signature) resolve(given string) (name string, isSwitch, ok bool) {
	for _, tier := range [][2]string{{s.positional + " " + s.values, s.switches}, {commonValues, commonSwitches}} {
		matches := 0
		for group, parameters := range tier {
			for parameter := range strings.FieldsSeq(parameters) {
				full, _, _ := strings.Cut(parameter, "|")
				if listed(strings.ReplaceAll(parameter, "|", " "), given) {
					return full, group == 1, true
				}
				if len(given) < len(full) && strings.EqualFold(full[:len(given)], given) {
					name, isSwitch = full, group == 1
					matches++
				}
			}
		}
		if matches > 0 {
			return name, isSwitch, matches == 1
		}
	}
	return given, false, false
}

// A binding is a call's arguments, by the full names of their parameters.
type binding struct {
	pairs   []*value // name, value, name, value…
	surplus []*value // what no parameter took
	strange bool     // a name is not one of the signature's
	unsure  bool
}

func (s signature) bind(args []argument) (b binding) {
	var loose []*value
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if b.unsure = b.unsure || arg.unsure; arg.name == "" {
			loose = append(loose, arg.value)
			continue
		}
		name, isSwitch, ok := s.resolve(arg.name)
		switch {
		case !ok && !arg.hasValue:
			// Whether it takes a value is not known, so what follows stays an argument.
			b.strange, b.surplus = true, append(b.surplus, text("-"+arg.name))
			continue
		case arg.hasValue:
		case !isSwitch && i+1 < len(args) && args[i+1].name == "":
			i++
			arg.value = args[i].value
		default:
			arg.value = boolean(true)
		}
		b.pairs = append(b.pairs, text(name), arg.value)
	}
	for parameter := range strings.FieldsSeq(s.positional) {
		if name, _, _ := strings.Cut(parameter, "|"); len(loose) > 0 && !b.has(name) {
			b.pairs, loose = append(b.pairs, text(name), loose[0]), loose[1:]
		}
	}
	b.surplus = append(b.surplus, loose...)
	return b
}

func (b binding) field(name string) (*value, bool) { return table(b.pairs...).field(name) }

func (b binding) has(name string) bool {
	_, ok := b.field(name)
	return ok
}

func (b binding) get(name string) *value {
	v, _ := b.field(name)
	return v
}

// on reports whether a switch is sure to be on.
func (b binding) on(name string) bool {
	yes, sure := b.get(name).truth()
	return yes && sure
}

// with returns the binding with a parameter set to v.
func (b binding) with(name string, v *value) binding {
	var pairs []*value
	for pair := range slices.Chunk(b.pairs, 2) {
		if pair[0].text != name {
			pairs = append(pairs, pair...)
		}
	}
	b.pairs = slices.Concat(pairs, []*value{text(name), v})
	return b
}

// words spells a cmdlet's call for the System. A list repeats its parameter, and a table gives "key: value" for each entry.
func (r *reader) words(s signature, b binding) []string {
	words := []string{s.name}
	for pair := range slices.Chunk(b.pairs, 2) {
		name, v := pair[0].text, pair[1]
		if _, isSwitch, _ := s.resolve(name); isSwitch {
			if yes, sure := v.truth(); yes && (sure || name != "WhatIf") {
				words = append(words, "-"+name)
			}
			continue
		}
		for _, item := range entries(v) {
			word := item.String()
			if listed(pathParameters, name) {
				word = r.path(item)
			}
			if strings.HasPrefix(word, "-") { // so that it cannot pass for a switch
				words = append(words, "-"+name+":"+word)
			} else {
				words = append(words, "-"+name, word)
			}
		}
	}
	return append(words, texts(b.surplus)...)
}

const pathParameters = "Path Destination DestinationPath FilePath OutFile InFile WorkingDirectory Target RedirectStandardOutput RedirectStandardError Attachments"

func entries(v *value) (all []*value) {
	if !v.is(tableKind) {
		return v.each()
	}
	for pair := range slices.Chunk(v.items, 2) {
		all = append(all, join(pair, ": "))
	}
	return all
}
