package testserver

import (
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
)

// StartInMemory is like Start, but opens no socket, so it can run on the fake
// clock of testing/synctest. Only the transport that it returns reaches the server.
func StartInMemory(script Script) (*Server, *http.Transport) {
	s, listener := newServer(script), &pipes{opened: make(chan net.Conn), closed: make(chan struct{})}
	s.Server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(s.serve)}}
	s.Start()
	return s, &http.Transport{DialContext: listener.dial}
}

// pipes is a listener whose connections are made by its dial method.
type pipes struct {
	opened chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.opened <- server:
		return client, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.opened:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	p.once.Do(func() { close(p.closed) })
	return nil
}

func (p *pipes) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)} }
