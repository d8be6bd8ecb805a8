package target

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/read/settings"
)

// source returns what one source gives. The manual's page on the catalogue lists the spellings.
func (f *finder) source(key, source string) []string {
	switch {
	case source == "":
		return nil
	case source[0] == '=':
		return []string{f.fill(source[1:])}
	case source[0] == '@':
		return []string{f.Chosen(source[1:])}
	case strings.Contains(source, "#"):
		return f.setting(source)
	case source[0] == '-':
		return f.arguments(f.options(source))
	case strings.HasSuffix(source, "="):
		return f.arguments(f.assigned(strings.TrimSuffix(source, "=")))
	case entry.Like("$1*|$2*|$3*|$4*|$last*", source):
		return f.arguments(f.operands(source))
	case source[0] != '$':
		return f.ifThere(f.fill(source))
	}
	value := f.variable(strings.Fields(strings.ReplaceAll(source, "$", ""))...)
	if key == "file" { // a list, as KUBECONFIG is
		return strings.FieldsFunc(value, func(r rune) bool { return r == listSeparator(value) })
	}
	return []string{value}
}

func listSeparator(list string) rune {
	if strings.ContainsAny(list, `;\`) {
		return ';'
	}
	return ':'
}

func (f *finder) ifThere(file string) []string {
	if file == "" {
		return nil
	}
	if strings.Contains(file, "*") {
		return slices.DeleteFunc(f.Glob(file), func(match string) bool { return match == file })
	}
	if _, exists := f.Read(file); !exists {
		return nil
	}
	return []string{file}
}

// fill puts in the values of other keys for {name} and the like. It returns "" if one has none.
func (f *finder) fill(text string) string {
	before, rest, found := strings.Cut(text, "{")
	if !found {
		return text
	}
	key, after, _ := strings.Cut(rest, "}")
	value := f.value(key)
	if key == "module" { // Python's spelling of a file
		value = strings.ReplaceAll(f.value("alias"), ".", "/")
	}
	filled := f.fill(after)
	lacksLater := filled == "" && after != ""
	if value == "" || lacksLater {
		return ""
	}
	return before + value + filled
}

func (f *finder) options(names string) (values []string) {
	if !strings.Contains(names, "*") {
		return f.Args.Values(names)
	}
	for _, option := range f.Args.Options {
		if !entry.Like(strings.ReplaceAll(names, " ", "|"), option.Name) {
			continue
		}
		if next := option.At + 1; option.HasValue {
			values = append(values, option.Value)
		} else if next < len(f.Args.Raw) {
			values = append(values, f.Args.Raw[next])
		}
	}
	return values
}

// assigned returns the values of KEY=value, wherever that stands: alone, as an option's value, or after -D or -P.
func (f *finder) assigned(keys string) (values []string) {
	for _, arg := range f.Args.Raw {
		if entry.Like("-D*|-P*", arg) {
			arg = arg[len("-D"):]
		} else if entry.Like("--*=*=*", arg) {
			_, arg, _ = strings.Cut(arg, "=")
		}
		for word := range strings.FieldsSeq(arg) {
			if key, value, ok := strings.Cut(word, "="); ok && entry.Like(keys, strings.ToLower(strings.TrimLeft(key, "-"))) {
				values = append(values, value)
			}
		}
	}
	return values
}

// operands reads a selector such as "$1", and then a pattern that the operand must fit. With "*:", it takes the host of HOST:PATH.
func (f *finder) operands(source string) (values []string) {
	selector, pattern, _ := strings.Cut(source, " ")
	for _, operand := range f.Match.Pick(selector) {
		switch host, _, isRemote := strings.Cut(strings.Replace(operand, "://", "@", 1), ":"); {
		case pattern == "*:" && strings.Contains(operand, "://"):
			values = append(values, namesIn(operand)[0])
		case pattern == "*:" && isRemote && !strings.Contains(host, "/"):
			values = append(values, host[strings.LastIndexByte(host, '@')+1:])
		case pattern == "@*":
			values = append(values, operand[strings.LastIndexByte(operand, '@')+1:])
		case pattern == "" || entry.Like(pattern, operand):
			values = append(values, operand)
		}
	}
	return values
}

// arguments resolves what the shell's reader left open. A variable that is not known still
// tells something by its name, and by what the project's .env has under that name.
func (f *finder) arguments(given []string) (values []string) {
	for _, argument := range given {
		values = append(values, f.resolve(argument))
	}
	return values
}

func (f *finder) resolve(text string) string {
	value, unset := f.Resolve(text)
	if len(unset) > 0 {
		f.names, f.guessed = append(f.names, unset...), true
	}
	if value == settings.Unknown && len(unset) == 1 {
		if likely := f.variablesIn(".env")[unset[0]]; likely != "" {
			return likely
		}
	}
	return value
}

// variable returns the first of the named variables that is set, in the strongest place that sets any.
func (f *finder) variable(names ...string) string {
	const maxDepth = 4
	if f.depth++; f.depth > maxDepth {
		f.depth--
		return settings.Unknown
	}
	defer func() { f.depth-- }()
	for _, layer := range f.Variables {
		for _, name := range names {
			if value, isSet := layer(name); isSet {
				return f.resolve(value)
			}
		}
	}
	files := f.values("dotenv")
	if _, settled := f.slots["environment"]; settled && f.slots["environment"] == nil {
		delete(f.slots, "dotenv") // the environment is still being looked for, and may name more files
	}
	for _, file := range files {
		for _, name := range names {
			if value := f.variablesIn(file)[name]; value != "" {
				f.specific = f.specific || says(base(file), "test|testing")
				return f.expand(value)
			}
		}
	}
	return ""
}

func (f *finder) expand(value string) string {
	if strings.HasPrefix(value, "encrypted:") || strings.HasPrefix(value, "op://") || strings.HasPrefix(value, "$(") {
		return settings.Unknown
	}
	return settings.Expand(value, func(name string) string { return f.variable(name) })
}

func (f *finder) variablesIn(file string) map[string]string {
	if f.dotenv[file] == nil {
		text, _ := f.read(file)
		f.dotenv[file] = settings.Variables(text)
	}
	return f.dotenv[file]
}

func (f *finder) read(file string) (text string, exists bool) {
	text, exists = f.Read(file)
	f.partial = f.partial || strings.Contains(text, settings.Unknown)
	return text, exists
}

// setting reads FILE#KEY.KEY. With no file it is those under "file", and with no keys it is the whole text.
// FILE#:// is the first database address in the file.
func (f *finder) setting(source string) []string {
	file, path, _ := strings.Cut(source, "#")
	files := f.values("file")
	if file != "" {
		files = present(f.fill(file))
	}
	keys := strings.Split(path, ".")
	for i, key := range keys {
		if keys[i] = strings.ToLower(f.fill(key)); keys[i] == "" && path != "" {
			return nil
		}
	}
	for _, file := range files {
		text, exists := f.read(file)
		switch {
		case !exists:
			continue
		case path == "":
			return []string{strings.TrimSpace(text)}
		case path == "://":
			urls := databaseURLs(text)
			f.guessed = f.guessed || len(urls) > 0
			return urls[:min(1, len(urls))]
		case f.parsed[file] == nil:
			f.parsed[file] = settings.Parse(file, text)
		}
		if values := f.lookUp(f.parsed[file], keys); values != nil {
			// Of several, as in code that decides between them, the first is only likely.
			f.guessed = f.guessed || len(values) > 1
			return values[:1]
		}
	}
	return nil
}

func (f *finder) lookUp(all []settings.Setting, keys []string) (values []string) {
	for _, s := range all {
		if leadsThrough(s.Keys, keys) {
			values = append(values, f.expand(s.Value))
			f.specific = f.specific || slices.Contains(s.Keys, "test")
		}
	}
	return present(values...)
}

// leadsThrough reports whether a setting's keys end in the last of wanted, and have the others in order before it.
func leadsThrough(keys, wanted []string) bool {
	last := len(wanted) - 1
	if len(keys) == 0 || !entry.Like(wanted[last], strings.ToLower(keys[len(keys)-1])) {
		return false
	}
	if wanted[0] == "^" { // at the top of the file
		return len(keys) == last
	}
	next := 0
	for _, key := range keys[:len(keys)-1] {
		if next < last && entry.Like(wanted[next], strings.ToLower(key)) {
			next++
		}
	}
	return next == last
}
