package push

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"agentgate/internal/server/store"
)

// These addresses are only judged. Nothing connects to them.
func TestOnlyPublicAddressesPass(t *testing.T) {
	for want, hosts := range map[bool]string{
		true: "203.0.113.7 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::cb00:7107",
		false: "127.0.0.1 0.0.0.0 0.1.2.3 10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.100.1.1 224.0.0.1 255.255.255.255 " +
			":: ::1 fe80::1 fd00::1 fec0::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::",
	} {
		for host := range strings.FieldsSeq(hosts) {
			address := net.JoinHostPort(host, "443")
			if dial, check := checkDial("tcp", address, nil), checkEndpoint("https://"+address+"/x"); (dial == nil) != want || (check == nil) != want {
				t.Errorf("%s: dialling gave %v and subscribing %v", host, dial, check)
			}
		}
	}
	for _, endpoint := range []string{"http://push.example/x", "https://localhost./x", "https://a.LOCALHOST/x", "https://intranet/x", "https://u:p@push.example/", ""} {
		if checkEndpoint(endpoint) == nil {
			t.Errorf("%q passed", endpoint)
		}
	}
}

// service replies with each status in turn, and counts the requests.
func service(t *testing.T, statuses ...int) (*Sender, store.Subscription, *atomic.Int32) {
	requests := new(atomic.Int32)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(statuses[requests.Add(1)-1])
	}))
	t.Cleanup(web.Close)
	keys, err := NewKeys()
	if err != nil {
		t.Fatal(err)
	}
	sub := store.Subscription{Endpoint: web.URL + "/capability"}
	sub.Keys.P256dh, sub.Keys.Auth = keys.Public, strings.Repeat("A", 22)
	return &Sender{Keys: keys, Contact: "https://example.com", Client: PublicClient()}, sub, requests
}

func TestClientRefusesLoopbackAndKeepsTheEndpointSecret(t *testing.T) {
	sender, sub, requests := service(t, 201)
	err := sender.Send(t.Context(), sub, []byte("x"), time.Minute)
	if !errors.Is(err, errPrivate) || strings.Contains(err.Error(), "capability") || requests.Load() != 0 {
		t.Errorf("got %v after %d requests", err, requests.Load())
	}
}

func TestRetriesOnlyWhatMayPass(t *testing.T) {
	for _, c := range []struct {
		statuses []int
		want     string
	}{{[]int{429, 503, 201}, ""}, {[]int{500, 500, 500}, "500"}, {[]int{403}, "403"}, {[]int{307}, "307"}, {[]int{404}, "ended"}, {[]int{410}, "ended"}} {
		sender, sub, requests := service(t, c.statuses...)
		sender.Client.Transport = http.DefaultTransport
		err := sender.Send(t.Context(), sub, []byte("x"), time.Minute)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) || int(requests.Load()) != len(c.statuses) {
			t.Errorf("%v: got %v after %d requests", c.statuses, err, requests.Load())
		}
	}
}
