package plaintext

import "testing"

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"":                      "",
		"é":                     "é",
		"\ufeffé\r\n":           "é\r\n",
		"\xff\xfe\xe9\x00a\x00": "éa",
		"\xfe\xff\x00\xe9\x00a": "éa",
		"\xff\xfea\x00b":        "a\ufffd",
		"caf\xe9":               "caf\xe9",
	} {
		if got := Decode([]byte(saved)); got != want {
			t.Errorf("Decode(%q) = %q, want %q", saved, got, want)
		}
	}
}
