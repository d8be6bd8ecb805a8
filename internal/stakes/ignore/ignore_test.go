package ignore

import (
	"strings"
	"testing"
)

func TestCovers(t *testing.T) {
	const text = "# comment\n*.key\n!public.key\n/top\nbuild/\ndocs/**/draft?.md\nvault/**\n!vault/readme\n\\#hash\n{a,b}\nspaced  \n"
	paths := map[string]bool{
		"a/b.key": true, "A/B.KEY": true, "top/x": true, "src/build/x": true, "docs/draft1.md": true, "docs/a/b/draft2.md": true, "vault/a/b": true,
		"#hash": true, "{a,b}": true, "spaced": true, "build/public.key": true,
		"d/public.key": false, "src/top": false, "build": false, "vault": false, "vault/readme": false, "ab": false, "comment": false, ".": false,
	}
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n\r\n"), strings.TrimSuffix(text, "\n")} {
		for p, want := range paths {
			if Parse(saved).Covers(p, false) != want {
				t.Errorf("%q under %q: want %t", p, saved, want)
			}
		}
	}
}
