package zsh

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"agentgate/internal/effect/gap"
)

// flags are the letters in ${(flags)name}, with the arguments of j and s.
type flags struct {
	letters     string
	join, split string
}

// followedFlags are the flags that Gate follows, or that change nothing that matters to it.
const followedFlags = "@0ACFLMOPQUaefijknopqsuvwzZ-+"

func readFlags(lit *syntax.Lit) (f flags) {
	if lit == nil {
		return f
	}
	for rest := lit.Value; rest != ""; {
		letter := rest[:1]
		f.letters, rest = f.letters+letter, rest[1:]
		var argument string
		if strings.ContainsAny(letter, "jsZlrIg_") {
			argument, rest = delimited(rest)
		}
		if f.has("p") {
			argument = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\0`, "\x00").Replace(argument)
		}
		switch letter {
		case "j":
			f.join = argument
		case "F":
			f.join = "\n"
		case "s":
			f.split = argument
		case "f":
			f.split = "\n"
		case "0":
			f.split = "\x00"
		}
	}
	return f
}

// delimited cuts an argument such as :text: or {text} from the start of s.
func delimited(s string) (argument, rest string) {
	if s == "" {
		return "", ""
	}
	closer := s[:1]
	if i := strings.Index("([{<", closer); i >= 0 {
		closer = ")]}>"[i : i+1]
	}
	argument, rest, _ = strings.Cut(s[1:], closer)
	return argument, rest
}

func (f flags) has(letters string) bool { return strings.ContainsAny(f.letters, letters) }

func (f flags) separator(x *Expander) string {
	if f.has("jF") {
		return f.join
	}
	return x.ifs()
}

// pickKeys follows (k) and (kv) on an associative array.
func (f flags) pickKeys(v value) value {
	if v.keys == nil || !f.has("k") {
		return v
	}
	var words []string
	for i, key := range v.keys {
		if words = append(words, key); f.has("v") {
			words = append(words, v.words[i])
		}
	}
	v.words = words
	return v
}

func (x *Expander) applyFlags(f flags, v value, splitsWords bool) value {
	if strings.Trim(f.letters, followedFlags) != "" {
		return v.unknown()
	}
	if joinsToSplit := f.has("sf0") && !f.has("@"); joinsToSplit || f.has("jF") {
		x.Budget.Text(len(v.words) * len(f.join))
		v = value{words: []string{strings.Join(v.words, f.separator(x))}}
	}
	switch {
	case f.has("sf0"):
		v = split(v, f.split)
		v.dropsEmpty = !f.has("@")
	case splitsWords:
		v = array(x.splitWords(v.String()))
	}
	if splits := f.has("sf0") || splitsWords; splits && len(v.words) == 0 {
		v = scalar("")
	}
	v = v.each(f.changeText)
	if f.has("zZ") {
		v = x.splitAsCommand(v)
	}
	if f.has("e") {
		v = v.each(x.again)
	}
	return f.arrange(v)
}

func split(v value, separator string) value {
	if separator == "" && gap.In(v.String()) {
		return v.unknown()
	}
	var words []string
	for _, word := range v.words {
		words = append(words, strings.Split(word, separator)...)
	}
	return array(words)
}

func (f flags) changeText(word string) string {
	switch {
	case f.has("U"):
		word = strings.ToUpper(word)
	case f.has("L"):
		word = strings.ToLower(word)
	case f.has("C"):
		word = capitalised(word)
	}
	switch {
	case f.has("q"):
		word = escaped(word)
	case f.has("Q"):
		word = unquoted(word)
	}
	return word
}

func capitalised(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		first := !inWord
		if inWord = unicode.IsLetter(r) || unicode.IsDigit(r); first {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, text)
}

// escaped returns text as one word of a command.
func escaped(text string) string {
	if text == "" {
		return "''"
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '\n':
			out.WriteString("$'\\n'")
			continue
		case r < utf8.RuneSelf && strings.ContainsRune(" \t\"'\\$`&|;<>()[]{}*?#~^", r):
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// unquoted takes one level of quotes off text.
func unquoted(text string) string {
	var out []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && quote != '\'' && i+1 < len(text):
			i++
			out = append(out, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

// splitAsCommand follows (z), which splits where the parser would and leaves the quotes on.
func (x *Expander) splitAsCommand(v value) value {
	text := v.String()
	var words []string
	for word, err := range syntax.NewParser(syntax.Variant(syntax.LangZsh)).WordsSeq(strings.NewReader(text)) {
		if err != nil || int(word.End().Offset()) > len(text) {
			return array(expand.ReadFields(x.Config, text, -1, true))
		}
		words = append(words, text[word.Pos().Offset():word.End().Offset()])
	}
	return array(words)
}

// arrange follows (u), (o) and (O).
func (f flags) arrange(v value) value {
	if f.has("u") {
		seen := map[string]bool{}
		v.words = slices.DeleteFunc(v.words, func(word string) bool {
			repeated := seen[word]
			seen[word] = true
			return repeated
		})
	}
	if f.has("oOin") && !f.has("a") {
		slices.Sort(v.words)
	}
	if f.has("O") {
		slices.Reverse(v.words)
	}
	return v
}
