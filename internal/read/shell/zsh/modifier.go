package zsh

import (
	"path"
	"strconv"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// modify applies the modifiers that text starts with, such as :h:t, and returns
// the text after them. Only in braces may a count follow, as in ${file:h2}.
func (x *Expander) modify(v value, text string, inBraces bool) (value, string) {
	for {
		rest, ok := strings.CutPrefix(text, ":")
		rest, everywhere := strings.CutPrefix(rest, "g")
		if !ok || rest == "" || !x.Budget.Text(len(v.String())) {
			return v, text
		}
		letter, rest := rest[0], rest[1:]
		switch {
		case letter == 's' && len(rest) > 1 && strings.Contains(rest[1:], rest[:1]):
			v, text = x.substitute(v, rest, everywhere)
		case strings.IndexByte("aAcehlPqQrtu", letter) >= 0:
			digits := 0
			if inBraces {
				digits = len(rest) - len(strings.TrimLeft(rest, "0123456789"))
			}
			count, _ := strconv.Atoi(rest[:digits])
			v, text = v.each(func(word string) string { return x.modified(word, letter, count) }), rest[digits:]
		default:
			return v, text
		}
	}
}

// substitute follows :s/old/new/, given from the first delimiter on.
func (x *Expander) substitute(v value, text string, everywhere bool) (value, string) {
	old, rest, _ := strings.Cut(text[1:], text[:1])
	with, rest, _ := strings.Cut(rest, text[:1])
	with, times := strings.ReplaceAll(with, "&", old), 1
	if everywhere {
		times = -1
	}
	return v.each(func(word string) string {
		if old == "" || !x.Budget.Text(strings.Count(word, old)*len(with)) {
			return word
		}
		return strings.Replace(word, old, with, times)
	}), rest
}

func (x *Expander) modified(word string, letter byte, count int) string {
	switch letter {
	case 'l':
		return strings.ToLower(word)
	case 'u':
		return strings.ToUpper(word)
	case 'q':
		return escaped(word)
	case 'Q':
		return unquoted(word)
	case 'c':
		return word
	case 'a':
		return x.absolute(word)
	case 'A', 'P':
		if word = x.absolute(word); word == "" || gap.In(word) {
			return word
		}
		return x.RealPath(word)
	}
	if gap.In(path.Base(word)) || count > 0 && gap.In(word) { // it may hold slashes and dots of its own
		return gap.Derive("${…:"+string(letter)+"}", word)
	}
	switch letter {
	case 'h':
		return head(word, count)
	case 't':
		names := strings.Split(strings.TrimRight(word, "/"), "/")
		return strings.Join(names[max(0, len(names)-max(1, count)):], "/")
	case 'r':
		return strings.TrimSuffix(word, path.Ext(word))
	}
	return strings.TrimPrefix(path.Ext(word), ".")
}

func (x *Expander) absolute(p string) string {
	if p == "" || gap.Index(p) == 0 {
		return p
	}
	if p = pathname.Abs(x.variable("PWD", 0).String(), p); gap.In(p) {
		return p
	}
	return pathname.Clean(p)
}

// head returns a path without its last name or, with a count, that many of its first names.
func head(p string, count int) string {
	names := strings.Split(strings.TrimRight(p, "/"), "/")
	if count >= len(names) {
		return p
	}
	if count == 0 {
		count = len(names) - 1
	}
	switch kept := strings.TrimRight(strings.Join(names[:min(count, len(names))], "/"), "/"); {
	case kept != "":
		return kept
	case strings.HasPrefix(p, "/"):
		return "/"
	}
	return "."
}
