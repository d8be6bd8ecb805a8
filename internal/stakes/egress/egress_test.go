package egress

import "testing"

// These tests read text. Nothing here connects to or resolves anything.

func TestSpellings(t *testing.T) {
	for want, addresses := range map[Host][]string{
		"10.0.0.1": {
			"http://10.0.0.1", "10.0.0.1:80/a", "HTTP://167772161/", "http://0xa000001", "http://012.0.0.01/", "http://10.1", "http://10.0.0.1./",
			"http://[::ffff:10.0.0.1]:80/", "http://[::ffff:a00:1]", "http://[64:ff9b::a00:1]", "http://[2002:a00:1::]/", "http://%31%30.0.0.1",
			"http://１０。０。０。１/", "http://example.com@10.0.0.1/", `http:\\10.0.0.1\@example.com`, "http:10.0.0.1", " http://10.0.\t0.1#@example.com",
		},
		"example.com":      {"https://EXAMPLE.com./a?b=c@d", "example.com:22", "ssh://git@example.com/a"},
		"xn--bcher-kva.de": {"https://bücher.de"},
		"fe80::1":          {"http://[fe80::1%25eth0]/"},
	} {
		for _, address := range addresses {
			if got := HostOf(address); got != want {
				t.Errorf("HostOf(%q) = %q, want %q", address, got, want)
			}
		}
	}
}

func TestClasses(t *testing.T) {
	for host, want := range map[Host]string{
		"172.16.0.1": "private", "192.168.0.1": "private", "169.254.1.1": "private", "100.64.0.1": "private", "fd00::1": "private", "fe80::1": "private",
		"db.internal": "private", "printer.local": "private", "app.10.0.0.1.nip.io": "private", "10-0-0-1.sslip.io": "private",
		"localhost": "loopback", "app.localhost": "loopback", "127.9.9.9": "loopback", "::1": "loopback", "0.0.0.0": "loopback",
		"172.32.0.1": "public", "example.com": "public", "10.example.com": "public", "localhost.example.com": "public",
	} {
		if host.IsPrivate() != (want == "private") || host.IsLoopback() != (want == "loopback") {
			t.Errorf("%s is not seen as %s", host, want)
		}
	}
}

func TestLists(t *testing.T) {
	list := []string{"*.Example.com", "example.org", "10.1.0.0/16"}
	for host, want := range map[Host]bool{
		"a.b.example.com": true, "example.org": true, "10.1.2.3": true,
		"example.com": false, "badexample.com": false, "www.example.org": false, "10.2.0.1": false, "": false,
	} {
		if host.On(list) != want {
			t.Errorf("%q on the list: want %t", host, want)
		}
	}
	for item, valid := range map[string]bool{"*": false, "*.*": false, "": false, "a*.com": false, "https://a.com": false, "a.com:80": false, "*.a.com": true, "::1": true} {
		if (Validate(item) == nil) != valid {
			t.Errorf("Validate(%q): want valid %t", item, valid)
		}
	}
}
