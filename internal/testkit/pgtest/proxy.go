package pgtest

import (
	"net"
	"strings"
	"sync/atomic"
	"testing"
)

// A Proxy stands between a client and PostgreSQL, as a network does.
type Proxy struct {
	URL string // of the database, through the proxy

	accepted, frozen atomic.Int64 // connections are numbered from 1
}

// Proxy starts a proxy to one of the server's databases.
func (s *Server) Proxy(t testing.TB, url string) *Proxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	p := &Proxy{URL: strings.Replace(url, loopback(s.port), listener.Addr().String(), 1)}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", loopback(s.port))
			if err != nil {
				_ = client.Close()
				continue
			}
			number := p.accepted.Add(1)
			go p.pass(t, number, client, server)
			go p.pass(t, number, server, client)
		}
	}()
	return p
}

// Freeze makes the connections that are open go silent: they carry nothing
// more, and neither end learns that the other has closed. New ones work.
func (p *Proxy) Freeze() { p.frozen.Store(p.accepted.Load()) }

func (p *Proxy) pass(t testing.TB, number int64, from, to net.Conn) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if number <= p.frozen.Load() {
			<-t.Context().Done()
			return
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			return
		}
	}
}
