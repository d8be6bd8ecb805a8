package catalog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect/gap"
)

// The functions here work out which lines a filter prints. That matters only
// if it may keep a secret back, and in doubt they let everything through.

func holdsSecret(text string) bool {
	_, ok := gap.Find(text, gap.Secret)
	return ok
}

// A lineFilter picks the lines that match, or that do not, and some around them.
type lineFilter struct {
	wanted        *regexp.Regexp
	inverted      bool
	before, after int
}

func (in *invocation) filterLines(text string, f lineFilter) string {
	lines := strings.SplitAfter(in.byLines(text), "\n")
	var kept strings.Builder
	next := 0
	for i, line := range lines {
		behind, known := in.call.secrets.lineBehind(line)
		if !known {
			behind = gap.Replace(line, "\x00")
		}
		name, _, assigned := strings.Cut(line, "=")
		opaque := gap.In(behind) || !known && (!assigned || gap.In(name))
		if opaque || f.wanted.MatchString(strings.TrimRight(behind, "\r\n")) != f.inverted {
			end := min(len(lines), i+f.after+1)
			kept.WriteString(strings.Join(lines[min(end, max(next, i-f.before)):end], ""))
			next = end
		}
	}
	return kept.String()
}

// basicRegexp turns a pattern of grep or sed into Go's syntax. It fails where they differ in a way that it does not follow.
func basicRegexp(pattern string) (string, bool) {
	for _, unlike := range []string{`\<`, `\>`, `\{`, `\+`, `\?`} {
		if strings.Contains(pattern, unlike) {
			return "", false
		}
	}
	return strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")").Replace(pattern), !gap.In(pattern)
}

// lineRange returns the lines from first to last, counted from 1, or from the end if below 0.
func (in *invocation) lineRange(text string, first, last int) string {
	lines := strings.SplitAfter(strings.TrimSuffix(in.byLines(text), "\n"), "\n")
	for _, line := range lines {
		if _, known := in.call.secrets.lineBehind(line); !known {
			return text // a gap there may stand for many lines
		}
	}
	if first < 0 {
		first += len(lines) + 1
	}
	if last < 0 {
		last += len(lines) + 1
	}
	last = min(max(last, 0), len(lines))
	return strings.Join(lines[min(max(first-1, 0), last):last], "")
}

// headOrTail returns the lines that head or tail prints of one file.
func headOrTail(in *invocation, text string) string {
	count := "10"
	for i, arg := range in.cmd.Args[1:] {
		switch before := in.cmd.Args[i]; {
		case before == "-n" || before == "--lines":
			count = arg
		case strings.HasPrefix(arg, "-") && arg != "-n" && arg != "--lines":
			count = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(arg, "--lines="), "-"), "n")
		}
	}
	n, err := strconv.Atoi(count)
	switch isHead := strings.HasSuffix(in.cmd.name, "head"); {
	case err != nil || n <= 0 || len(in.cmd.parse("-c --bytes").Find("-c --bytes")) > 0:
		return text
	case isHead:
		return in.lineRange(text, 1, n)
	case count[0] == '+':
		return in.lineRange(text, n, -1)
	}
	return in.lineRange(text, -n, -1)
}

// sedLines returns what a script of one command prints: 3,9p or /x/p when sed is quiet, and /x/d when not.
func sedLines(in *invocation, script, text string, quiet bool) string {
	command := "d"
	if quiet {
		command = "p"
	}
	address, ok := strings.CutSuffix(script, command)
	if pattern := strings.Trim(address, "/"); ok && address == "/"+pattern+"/" && !strings.Contains(pattern, "/") {
		pattern, ok = basicRegexp(pattern)
		if wanted, err := regexp.Compile(pattern); ok && err == nil {
			return in.filterLines(text, lineFilter{wanted: wanted, inverted: !quiet})
		}
		return text
	}
	from, to, isRange := strings.Cut(address, ",")
	if !isRange {
		to = from
	}
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(strings.Replace(to, "$", "-1", 1))
	if !ok || !quiet || first <= 0 || last == 0 {
		return text
	}
	return in.lineRange(text, first, last)
}

// selected returns what a query of jq or yq picks from a document, if it is a plain path such as .db.port.
func selected(query, document string) string {
	query, rest, _ := strings.Cut(query, "|")
	query, rest = strings.TrimSpace(query), strings.TrimSpace(rest)
	if entry.Like("keys|keys[]|length|type|has(*)", rest) || entry.Like("has(*)", query) {
		return ""
	}
	if dropped, ok := strings.CutPrefix(query, "del(."); ok && gjson.Valid(document) {
		for name := range strings.SplitSeq(strings.TrimSuffix(dropped, ")"), ",") {
			document = strings.Replace(document, gjson.Get(document, strings.Trim(name, " .")).Raw, "", 1)
		}
		return document
	}
	steps := strings.FieldsFunc(query, func(r rune) bool { return strings.ContainsRune(`.[]" `, r) })
	if len(steps) == 0 || entry.Like("*..*|*=*|*.|*. *|*.,*|*.}*|*.]*", strings.ReplaceAll(query, "[]", "")) || strings.ContainsAny(query, "(+*$#@") {
		return document
	}
	if strings.ContainsAny(query, "{,/?") || query[0] != '.' {
		return fieldsNamed(query, document)
	}
	if !gjson.Valid(document) {
		return yamlBlock(steps, document)
	}
	if strings.Contains(query, "[]") {
		return gjson.Get(document, strings.Trim(strings.ReplaceAll(query, "[]", ".#"), ".# ")).Raw + objectsUnder(steps, document)
	}
	return gjson.Get(document, strings.Join(steps, ".")).Raw
}

// parsedFields returns the fields of a JSON file that a program picks by name, once it has parsed it.
func parsedFields(code, document string) string {
	if !holdsSecret(document) || !entry.Like("*require(*|*json.load*|*JSON.parse*", code) || entry.Like("*dump*|*stringify*", code) {
		return document
	}
	var picked strings.Builder
	for name := range gjson.Parse(document).ForEach {
		if entry.Like("*."+name.Str+"*|*['"+name.Str+"']*|*[\""+name.Str+"\"]*", code) {
			picked.WriteString(name.Str + " ")
		}
	}
	return fieldsNamed(picked.String(), document)
}

// fieldsNamed returns the top fields of a JSON document that a query names, or all of it if it names none.
func fieldsNamed(query, document string) string {
	words := strings.FieldsFunc(query, func(r rune) bool { return strings.ContainsRune(`.,:[]{}"/? `, r) })
	var named strings.Builder
	for name, value := range gjson.Parse(document).ForEach {
		if slices.Contains(words, name.Str) {
			named.WriteString(value.Raw)
		}
	}
	if named.Len() == 0 || !gjson.Valid(document) {
		return document
	}
	return named.String()
}

// objectsUnder covers [] over an object, which gjson's paths do not.
func objectsUnder(steps []string, document string) string {
	if first := gjson.Get(document, steps[0]); !first.IsArray() {
		return first.Raw + gjson.Get(document, "*."+steps[0]).Raw
	}
	return ""
}

// yamlBlock returns every field of the path's last name, with the lines below it.
func yamlBlock(steps []string, document string) string {
	var block strings.Builder
	depth := -1
	for line := range strings.Lines(document) {
		field := strings.TrimLeft(line, " -")
		indent := len(line) - len(field)
		if depth >= 0 && indent <= depth && strings.TrimSpace(line) != "" {
			depth = -1
		}
		if depth < 0 && strings.HasPrefix(field, steps[len(steps)-1]+":") {
			depth = indent
		}
		if depth >= 0 {
			block.WriteString(line)
		}
	}
	if block.Len() == 0 {
		return document
	}
	return block.String()
}
