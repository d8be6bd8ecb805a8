package gate

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"agentgate/redact"
)

// A Span is a part of a text: the offsets of its first byte and of the byte after its last.
type Span [2]int

// elision stands where text was cut.
const elision = " […cut…] "

// A presenter makes the texts about one call fit to send or show.
type presenter struct {
	secrets *redact.Redactor
	shorten func(string) string
}

func (w presenter) show(text string, limit int) string {
	return cutShort(w.secrets.String(text), limit)
}

// note is show for Gate's own words, in which paths are shortened.
func (w presenter) note(text string) string { return w.show(w.shorten(text), maxNote) }

// presentable is show for a text that does not come from the call.
func presentable(text string, limit int) string { return cutShort(redact.String(text), limit) }

// cutShort takes text that is already redacted, because half a secret is no longer recognised.
func cutShort(text string, limit int) string {
	if text = redact.Visible(text); len(text) <= limit {
		return text
	}
	return text[:runeStart(text, limit-len("…"))] + "…"
}

// hideAround hides the secrets in text and shows its invisible characters, moving the marks
// to match. Secrets are found in the whole text, since a mark may split one.
func hideAround(text string, marks []Span, secrets []redact.Match) (string, []Span) {
	var out strings.Builder
	done := 0
	copyTo := func(end int) int {
		for ; len(secrets) > 0 && secrets[0].Start < end; secrets = secrets[1:] {
			out.WriteString(redact.Visible(text[done:secrets[0].Start]))
			out.WriteString("[REDACTED:" + secrets[0].Name + "]")
			done = secrets[0].End
		}
		if done < end {
			out.WriteString(redact.Visible(text[done:end]))
			done = end
		}
		return out.Len()
	}
	var moved []Span
	for _, mark := range tidySpans(text, marks) {
		moved = append(moved, Span{copyTo(mark[0]), copyTo(mark[1])})
	}
	copyTo(len(text))
	return out.String(), tidySpans(out.String(), moved)
}

// Shortened returns q with a Text of at most limit bytes, cut around its
// risky parts. Each cut is shown in the text. A limit under 100 counts as 100.
func (q Question) Shortened(limit int) Question {
	limit = max(limit, 100)
	if len(q.Text) <= limit {
		return q
	}
	var out strings.Builder
	var marks []Span
	done := 0
	for _, keep := range keptSpans(q.Text, tidySpans(q.Text, q.Marks), limit) {
		if keep[0] > done {
			out.WriteString(elision)
		}
		shift := out.Len() - keep[0]
		for _, mark := range q.Marks {
			if start, end := max(mark[0], keep[0]), min(mark[1], keep[1]); start < end {
				marks = append(marks, Span{start + shift, end + shift})
			}
		}
		out.WriteString(q.Text[keep[0]:keep[1]])
		done = keep[1]
	}
	if done < len(q.Text) {
		out.WriteString(elision)
	}
	q.Text, q.Marks, q.Cut = out.String(), marks, true
	return q
}

// keptSpans shares the room among the first marks. One that fits keeps its
// surroundings; one that does not keeps both ends, where padding cannot be.
func keptSpans(text string, marks []Span, limit int) []Span {
	if len(marks) == 0 {
		marks = []Span{{0, len(text)}}
	}
	marks = marks[:min(len(marks), limit/100)]
	share := (limit-len(elision))/len(marks) - 2*(len(elision)+utf8.UTFMax)
	var kept []Span
	for _, mark := range marks {
		spare := share - (mark[1] - mark[0])
		if spare < 0 {
			kept = append(kept, Span{mark[0], mark[0] + share/2}, Span{mark[1] - share/2, mark[1]})
			continue
		}
		start := max(0, min(mark[0]-spare/2, len(text)-share))
		kept = append(kept, Span{start, start + share})
	}
	return tidySpans(text, kept)
}

// tidySpans fits spans to the text and its characters, sorts them, and joins those that touch.
func tidySpans(text string, spans []Span) []Span {
	var tidy []Span
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a[0], b[0]) }) {
		span = Span{runeStart(text, span[0]), runeStart(text, span[1])}
		switch last := len(tidy) - 1; {
		case span[0] >= span[1]:
		case last >= 0 && span[0] <= tidy[last][1]:
			tidy[last][1] = max(tidy[last][1], span[1])
		default:
			tidy = append(tidy, span)
		}
	}
	return tidy
}

// runeStart moves an offset into text, and back to where a character starts.
func runeStart(text string, i int) int {
	i = max(0, min(i, len(text)))
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
