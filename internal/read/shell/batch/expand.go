package batch

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// expand replaces %NAME% or !NAME!, and in a batch file %1 and %%.
func (r *reader) expand(text string, mark byte) string {
	var out strings.Builder
	for {
		i := strings.IndexByte(text, mark)
		if i < 0 {
			return out.String() + text
		}
		value, rest := r.reference(text[i+1:], mark)
		if !r.budget.Text(len(value)) {
			return ""
		}
		out.WriteString(text[:i] + value)
		text = rest
	}
}

// maxReference is the longest text between two marks that is taken for a variable.
const maxReference = 200

// reference reads what follows a mark, and returns its value and the text after it.
func (r *reader) reference(text string, mark byte) (value, rest string) {
	if r.file != nil && mark == '%' && text != "" {
		modifiers, after := cutModifiers(text)
		switch {
		case text[0] == '%':
			return "%", text[1:]
		case text[0] == '*':
			return strings.Join(r.file.args[1:], " "), text[1:]
		case after != "" && '0' <= after[0] && after[0] <= '9':
			if n := int(after[0] - '0'); n < len(r.file.args) {
				return r.modify(r.file.args[n], modifiers), after[1:]
			}
			return gap.New(gap.Unknown, "%"+after[:1]), after[1:]
		}
	}
	end := strings.IndexByte(text[:min(len(text), maxReference)], mark)
	name, edit, _ := strings.Cut(text[:max(end, 0)], ":")
	_, set := r.vars[strings.ToUpper(name)]
	if !set && (len(name) < 2 || strings.ContainsAny(name, blanks+"\n\"\\/~.,=^&|")) { // such as the variable of a for
		return string(mark), text
	}
	return edited(r.variable(name), edit), text[end+1:]
}

func (r *reader) variable(name string) string {
	name = strings.ToUpper(name)
	if value, ok := r.vars[name]; ok {
		return value
	}
	switch home := r.outer("HOME"); name {
	case "CD":
		return r.dirs[0]
	case "HOMEDRIVE":
		return pathname.Volume(home)
	case "HOMEPATH":
		return home[len(pathname.Volume(home)):]
	case "COMSPEC":
		return "cmd"
	case "RANDOM", "ERRORLEVEL":
		return "0"
	}
	return gap.Settle(r.outer(name), func(string) bool { return r.tests(name) })
}

// tests reports whether the batch file checks that a variable is set.
func (r *reader) tests(name string) bool {
	if r.file == nil {
		return false
	}
	if r.conditions == nil {
		r.conditions = []string{}
		for line := range strings.Lines(strings.ToUpper(r.file.text)) {
			if strings.HasPrefix(strings.TrimLeft(line, blanks+"@"), "IF ") {
				r.conditions = append(r.conditions, strings.ReplaceAll(line, " ==", "=="))
			}
		}
	}
	return r.budget.Text(len(r.conditions)) && slices.ContainsFunc(r.conditions, func(line string) bool {
		return strings.Contains(line, "DEFINED "+name) || strings.Contains(line, `"%`+name+`%"==`)
	})
}

// edited applies :old=new or :~start,length.
func edited(value, edit string) string {
	switch old, with, replaces := strings.Cut(edit, "="); {
	case edit == "":
		return value
	case gap.In(value) || len(value) > maxLine:
		return gap.Derive("%…%", value)
	case replaces && old != "":
		return strings.ReplaceAll(value, old, with)
	}
	from, count, limited := strings.Cut(strings.TrimPrefix(edit, "~"), ",")
	place := func(number string) int {
		n, _ := strconv.Atoi(number)
		if n < 0 {
			n += len(value)
		}
		return min(max(n, 0), len(value))
	}
	if value = value[place(from):]; limited {
		value = value[:place(count)]
	}
	return value
}

// maxLine is the longest line that cmd accepts.
const maxLine = 8191

// cutModifiers splits ~dp from the variable after it.
func cutModifiers(text string) (modifiers, rest string) {
	if !strings.HasPrefix(text, "~") {
		return "", text
	}
	rest = strings.TrimLeft(text[1:], "fdpnxs")
	return text[:len(text)-len(rest)], rest
}

func (r *reader) modify(value, modifiers string) string {
	if modifiers == "" {
		return value
	}
	if value = unquote(value); modifiers == "~" {
		return value
	}
	full := r.abs(r.dirs[0], r.path(value))
	folder, name := path.Split(full)
	volume, extension := pathname.Volume(full), path.Ext(name)
	if !strings.ContainsAny(modifiers, "dpnx") {
		return full
	}
	var parts strings.Builder
	for i, part := range []string{volume, strings.TrimPrefix(folder, volume), strings.TrimSuffix(name, extension), extension} {
		if strings.Contains(modifiers, "dpnx"[i:i+1]) {
			parts.WriteString(part)
		}
	}
	return parts.String()
}

// late replaces what cmd leaves until a command runs: the variables of for, and !NAME!.
func (r *reader) late(text string) string {
	if len(r.loops) == 0 {
		return r.expand(text, '!')
	}
	parts := strings.Split(text, "%")
	for i := 1; i < len(parts); i++ {
		part := parts[i]
		modifiers, _ := cutModifiers(part)
		at := min(len(modifiers), len(part)-1)
		for at > 1 && r.loops[part[at]] == "" { // the variable's letter may also be a modifier's
			at--
		}
		switch {
		case at >= 0 && r.loops[part[at]] != "" && r.budget.Text(len(r.loops[part[at]])):
			parts[i] = r.modify(r.loops[part[at]], part[:at]) + part[at+1:]
		case part != "":
			parts[i] = "%" + part
		}
	}
	return r.expand(strings.Join(parts, ""), '!')
}

// loop follows a for command. A wildcard stands for the files that it matches.
func (r *reader) loop(n *node) string {
	l := n.loop
	l.set, l.argument = r.late(l.set), r.late(l.argument)
	items := split(l.set, blanks+",;\n", false)
	switch {
	case strings.Contains(l.flags, "/f"):
		items = r.records(l)
	case strings.Contains(l.flags, "/r"):
		for i, item := range items {
			items[i] = r.abs(r.dirs[0], r.path(l.argument)) + "/**/" + strings.TrimSuffix(item, ".")
		}
	}
	var output strings.Builder
	for _, item := range items {
		r.loops[l.variable] = item
		if strings.Contains(l.argument, "tokens") {
			for next := l.variable + 1; next < l.variable+4; next++ {
				r.loops[next] = gap.Derive("%"+string(next), item)
			}
		}
		output.WriteString(r.maybe(n.kids[0], ""))
	}
	delete(r.loops, l.variable)
	return output.String()
}

// records returns the lines that for /f reads from a command, a string or a file.
func (r *reader) records(l loop) (items []string) {
	commandQuote, stringQuote := "'", `"`
	if strings.Contains(strings.ToLower(l.argument), "usebackq") {
		commandQuote, stringQuote = "`", "'"
	}
	var text string
	switch {
	case strings.HasPrefix(l.set, commandQuote):
		text = r.lines(strings.Trim(l.set, commandQuote), "", false)
	case strings.HasPrefix(l.set, stringQuote):
		text = strings.Trim(l.set, stringQuote)
	default:
		text = r.sys.Read(r.command(r.dirs[0], ""), r.path(unquote(l.set)))
	}
	whole := strings.HasSuffix(l.argument, "delims=") || strings.Contains(l.argument, "tokens=*")
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); !whole && (strings.ContainsAny(line, blanks) || strings.Contains(l.argument, "delims=")) {
			line = gap.Derive("%"+string(l.variable), line)
		}
		if line != "" {
			items = append(items, line)
		}
	}
	return items
}
