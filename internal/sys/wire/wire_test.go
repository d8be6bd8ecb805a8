package wire

import "testing"

func TestCleanURL(t *testing.T) {
	for address, want := range map[string]string{
		"HTTPS://Gate.Example.com/": "https://gate.example.com", "https://example.com/gate//": "https://example.com/gate",
		"http://localhost:8080": "http://localhost:8080", "http://[::1]:8080": "http://[::1]:8080", "http://127.0.0.1": "http://127.0.0.1",
		"http://example.com": "", "http://127.0.0.1.example.com": "", "http://localhost@example.com": "", "gate.example.com": "",
		"https://me:pw@example.com": "", "https://example.com/#token=x": "", "ftp://example.com": "", "": "",
	} {
		if got, err := CleanURL(address); got != want || (err == nil) != (want != "") {
			t.Errorf("CleanURL(%q) = %q, %v", address, got, err)
		}
	}
}
