package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// ErrNoCodes is returned by [StartLogin] for a server that connects machines only by a key.
var ErrNoCodes = errors.New("the server gives no login codes")

// A Login is a request to connect this machine to a gate-server. A person
// confirms it by typing Code, or opening Link, on a device that is signed in.
type Login struct {
	Code, Link string        // as the server gave them
	Life       time.Duration // how long the person has

	server server // with the key, which works once the code is confirmed
}

// StartLogin asks a gate-server for a code, giving it a name for this machine.
func StartLogin(ctx context.Context, address, name string) (*Login, error) {
	s, err := newServer(address, "")
	if err != nil {
		return nil, err
	}
	ctx, cancel := briefly(ctx, 15*time.Second)
	defer cancel()
	data, err := s.fetch(ctx, request{method: http.MethodPost, path: "/api/mcp/login", body: encode(map[string]string{"name": name})})
	switch status := refusal(err).Code; {
	case status == http.StatusTooManyRequests:
		return nil, fmt.Errorf("%s has given out too many codes; try again in a few minutes, or make a key on its page", s.host)
	case status/100 == 4:
		return nil, ErrNoCodes
	case err != nil:
		return nil, err
	}
	var reply struct {
		Code, Key, Link  string
		ExpiresInSeconds int
	}
	if json.Unmarshal(data, &reply) != nil || reply.Code == "" || reply.Key == "" || reply.ExpiresInSeconds <= 0 {
		return nil, ErrNoCodes
	}
	if s, err = newServer(address, reply.Key); err != nil {
		return nil, err
	}
	return &Login{Code: reply.Code, Link: reply.Link, Life: time.Duration(min(reply.ExpiresInSeconds, 3600)) * time.Second, server: s}, nil
}

// Wait returns the machine's key once a person has confirmed the code. It rides out a restart of the server.
func (l *Login) Wait(ctx context.Context) (key string, err error) {
	ctx, cancel := context.WithTimeout(ctx, l.Life)
	defer cancel()
	for ; ctx.Err() == nil; pause(ctx, time.Second) {
		poll, cancel := context.WithTimeout(ctx, 30*time.Second)
		data, err := l.server.fetch(poll, request{method: http.MethodGet, path: "/api/mcp/login"})
		cancel()
		var reply struct{ Confirmed bool }
		if err == nil && json.Unmarshal(data, &reply) == nil && reply.Confirmed {
			return l.server.key, nil
		}
		if refusal(err).Code == http.StatusGone {
			return "", errors.New("the code was refused, or has expired")
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return "", ctx.Err()
	}
	return "", errors.New("the code was not confirmed in time")
}
