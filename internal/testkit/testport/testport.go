// Package testport finds a port for a program that must be told which one to listen on.
package testport

import (
	"errors"
	"io"
	"net"
	"testing"
)

// Reserve returns a loopback port on which nothing listens. It leaves a closed connection there,
// so that for a minute the kernel gives the port only to a program that asks for it by number,
// and not to a test that runs beside this one.
func Reserve(t testing.TB) string {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	client, err := net.Dial("tcp", listener.Addr().String())
	check(err)
	server, err := listener.Accept()
	check(err)
	check(server.Close()) // the side that closes first keeps its port
	_, err = io.Copy(io.Discard, client)
	check(errors.Join(err, client.Close(), listener.Close()))
	_, port, err := net.SplitHostPort(listener.Addr().String())
	check(err)
	return port
}
