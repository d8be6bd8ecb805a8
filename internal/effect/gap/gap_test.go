package gap_test

import (
	"strings"
	"testing"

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
