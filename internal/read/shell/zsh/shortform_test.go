package zsh

import (
	"strings"
	"testing"
)

// Findings point into the call's text, so respelling it must move no command.
func FuzzSpellOutMovesNothing(f *testing.F) {
	for _, seed := range []string{"if [[ -d a ]] { P } elif (( b )) { Q } else { R }", "if [[ a ]] S; T &! ;", "if [[ a ]]; then U; fi", "if (( if [[ ]] )) V"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		spelled := SpellOut(script)
		if len(spelled) != len(script) {
			t.Fatalf("it becomes %q", spelled)
		}
		if end := strings.LastIndexAny(script, "])}&|;") + len("} else {"); end < len(script) && spelled[end:] != script[end:] {
			t.Errorf("its last command is changed in %q", spelled)
		}
	})
}
