package target

import (
	"fmt"
	"strings"
	"testing"

	"agentgate/internal/effect"
)

// A target's name goes to the phone and the ledger, and real passwords hold any punctuation.
func FuzzAPasswordIsNoPartOfATarget(f *testing.F) {
	for _, seed := range []string{"", "a@b", "#?;/", "/x?user=", "5432/a?b=c", "://", "[::1]", "@localhost/test?", ",?user=", ",1?user=", "@?user="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		Lists{}.GitRemote(text, text) // nor does any text crash it
		DatabasesIn(text)

		const mark = "zq7"
		if strings.ContainsAny(text, " \t\r\n") {
			return
		}
		a, _ := parseAddress("postgres://app:" + mark + text + mark + "@prod.example.com:5432/shop")
		got := Lists{}.classify(found{kind: Database, address: a})
		if got == nil || got.Class != effect.Production || strings.Contains(fmt.Sprint(*got), mark) {
			t.Errorf("got %+v", got)
		}
	})
}
