package plaintext

import "testing"

func TestAmongFindsOnlyWholeWords(t *testing.T) {
	for word, want := range map[string]bool{"delete": true, "del": true, "rm": true, "": false, "de": false, "m": false, "del rm": false, "rm ": false} {
		if got := Among(word, "delete  del rm"); got != want {
			t.Errorf("%q: got %t", word, got)
		}
	}
}
