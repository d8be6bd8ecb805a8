package gap_test

import (
	"strings"
	"testing"
	"unicode"

	"agentgate/internal/effect/gap"
)

func TestGaps(t *testing.T) {
	unknown, key, page := gap.New(gap.Unknown, "$é"), gap.New(gap.Secret, "a key"), gap.New(gap.Download, "a page")
	for _, c := range []struct {
		text, shown, replaced, derived string
		tainted                        bool
	}{
		{"plain", "plain", "plain", "label", false},
		{"a/" + unknown + "/b", "a/$é/b", "a/*/b", "label", false},
		{unknown + key + "!", "$éa key!", "*!", "a key", true},
		{page + " " + key, "a page a key", "* *", "a keya page", true},
	} {
		derived := gap.Derive("label", c.text)
		if gap.Show(c.text) != c.shown || gap.Replace(c.text, "*") != c.replaced || gap.Show(derived) != c.derived ||
			gap.Tainted(c.text) != c.tainted || gap.Tainted(derived) != c.tainted {
			t.Errorf("%s: replaced %q, derived %q", gap.Show(c.text), gap.Replace(c.text, "*"), gap.Show(derived))
		}
	}
	if label, ok := gap.Find(key+unknown, gap.Secret); label != "a key" || !ok {
		t.Errorf("Find = %q, %v", label, ok)
	}
}

func TestLabelIsShortAndInert(t *testing.T) {
	made := gap.New(gap.Unknown, "; rm * "+gap.New(gap.Secret, "x")+strings.Repeat("é", 500))
	if gap.Replace(made, "") != "" || gap.Tainted(made) || len(gap.Show(made)) > 210 {
		t.Errorf("got %q", gap.Show(made))
	}
}

func TestUnset(t *testing.T) {
	a, b, output := gap.Unset("$A"), gap.Unset("$B"), gap.New(gap.Unknown, "$(p)")
	text := "x/" + a + "/" + output + b
	if got := gap.Show(text); got != "x/$A/$(p)$B" || gap.Tainted(text) {
		t.Errorf("shown as %q", got)
	}
	if got := gap.IfUnset(text); got != "x//"+output {
		t.Errorf("IfUnset = %q", gap.Show(got))
	}
	settled := gap.Settle(text, func(label string) bool { return label == "$A" })
	if got := gap.UnsetIn(settled); len(got) != 1 || got[0] != "$B" {
		t.Errorf("still unset: %q", got)
	}
}

func TestUnescapeKeepsGapsAndMakesNone(t *testing.T) {
	key := gap.New(gap.Secret, "a key")
	decode := func(texts []string) string { return strings.ReplaceAll(texts[0], "ESCAPE", gap.New(gap.Download, "")) }
	got := gap.Unescape(decode, "ESCAPE"+key)
	if _, forged := gap.Find(got, gap.Download); forged || !strings.HasSuffix(got, key) {
		t.Errorf("got %q", got)
	}
}

func FuzzInertTextsJoinIntoNoGap(f *testing.F) {
	made := gap.New(gap.Secret, "x")
	f.Add(made[:1], made[1:])
	f.Add(made, "\U000F0000 é 日本 \U0010FFFD")
	f.Fuzz(func(t *testing.T, a, b string) {
		if joined := gap.Inert(a) + gap.Inert(b); gap.In(joined) || len(joined) != len(a+b) {
			t.Errorf("%q and %q became %q", a, b, joined)
		}
		assigned := func(r rune) bool { return unicode.IsGraphic(r) || unicode.Is(unicode.Co, r) }
		for _, r := range a {
			if assigned(r) && gap.Inert(string(r)) != string(r) {
				t.Errorf("%U was changed", r)
			}
		}
	})
}
