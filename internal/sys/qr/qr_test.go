package qr

import (
	"io"
	"testing"
)

func TestNoCodeForALinkThatStaysOnTheDevice(t *testing.T) {
	for link, drawn := range map[string]bool{
		"https://gate.example.com/#token=A": true, "http://192.168.1.4:4283": true, "https://localhost.example.com": true,
		"http://127.0.0.1:4283/#token=A": false, "https://127.8.0.1": false, "https://[::1]:8443": false, "https://LocalHost.": false,
		"https://gate.localhost": false, "https://0.0.0.0:4283": false,
	} {
		if got := Draw(link, io.Discard) != ""; got != drawn {
			t.Errorf("%s: drawn is %t", link, got)
		}
	}
}
