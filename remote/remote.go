// Package remote holds the ways to reach a person who is away from the desk.
//
// [Pushary] speaks version 0.1 of Pushary's protocol, as gate-server does, and
// is both a [gate.Approver] and a [gate.KillSwitch]. [Ntfy] is an approver that
// needs only an ntfy server. Both use HTTPS except to loopback, honour the
// proxy variables, follow no redirect, and withdraw a question that they stop
// waiting for.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"agentgate/internal/sys/deadline"
	"agentgate/internal/sys/wire"
)

const (
	maxReply = 1 << 20
	// maxWait bounds a question whose context has no deadline.
	maxWait = 10 * time.Minute
	// withdrawTime is kept back from the deadline for taking a question away.
	withdrawTime = 3 * time.Second
)

// A StatusError is a reply whose HTTP status is not a success.
type StatusError struct {
	Host string
	Code int

	Revoked    bool          // gate-server itself says that a person has ended the key
	RetryAfter time.Duration // how long a server that limits its rate asks to be left alone
}

func (e *StatusError) Error() string {
	switch {
	case e.Revoked:
		return fmt.Sprintf("this machine's key was revoked at %s; the person can connect it again with gate login", e.Host)
	case e.Code == http.StatusUnauthorized || e.Code == http.StatusForbidden:
		return fmt.Sprintf("%s refused the key (HTTP %d)", e.Host, e.Code)
	}
	return fmt.Sprintf("%s answered HTTP %d", e.Host, e.Code)
}

func newStatusError(host string, resp *http.Response) *StatusError {
	var body struct{ Code string }
	unauthorized := resp.StatusCode == http.StatusUnauthorized && json.NewDecoder(io.LimitReader(resp.Body, 4096)).Decode(&body) == nil
	return &StatusError{Host: host, Code: resp.StatusCode, Revoked: unauthorized && body.Code == wire.KeyRevoked, RetryAfter: retryAfter(resp)}
}

// retryAfter is 0 unless the reply limits the rate.
func retryAfter(resp *http.Response) time.Duration {
	if resp == nil || resp.StatusCode != http.StatusTooManyRequests {
		return 0
	}
	return retryablehttp.DefaultBackoff(pollGap, pollGap, 0, resp)
}

// refusal returns the status behind an error, or a zero one.
func refusal(err error) StatusError {
	if status, ok := errors.AsType[*StatusError](err); ok {
		return *status
	}
	return StatusError{}
}

// A server is an address and the key for it.
type server struct {
	base, host, key string
	client          *http.Client
}

func newServer(address, key string) (server, error) {
	base, err := wire.CleanURL(address)
	if err != nil {
		return server{}, err
	}
	if strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return server{}, errors.New("the key holds a space or a character that no key has; copy it again")
	}
	client := retryablehttp.NewClient().HTTPClient
	// A redirect could carry the key to another port, or down to plain HTTP.
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	host, _, _ := strings.Cut(base[strings.Index(base, "//")+2:], "/")
	return server{base: base, host: host, key: key, client: client}, nil
}

// A request is one exchange with a server.
type request struct {
	method, path string
	body         []byte
	retries      int
}

// open returns a successful response, whose body the caller closes.
func (s server) open(ctx context.Context, r request) (*http.Response, error) {
	req, err := retryablehttp.NewRequestWithContext(ctx, r.method, s.base+r.path, r.body)
	if err != nil {
		return nil, s.failure(err)
	}
	req.Header.Set("Accept", "application/json, text/event-stream")
	req.Header.Set("User-Agent", "gate")
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if s.key != "" {
		req.Header.Set("Authorization", "Bearer "+s.key)
	}
	retrying := retryablehttp.Client{
		HTTPClient: s.client, RetryMax: r.retries,
		ErrorHandler: retryablehttp.PassthroughErrorHandler,
		// The defaults would sit out a Retry-After of any length, while a person waits.
		CheckRetry: func(ctx context.Context, resp *http.Response, err error) (bool, error) {
			if retryAfter(resp) > time.Second {
				return false, nil
			}
			return retryablehttp.DefaultRetryPolicy(ctx, resp, err)
		},
		Backoff: func(_, _ time.Duration, try int, resp *http.Response) time.Duration {
			return max(pollGap<<try, retryAfter(resp))
		},
	}
	resp, err := retrying.Do(req)
	if err == nil && resp.StatusCode/100 != 2 {
		err = newStatusError(s.host, resp)
	}
	if err != nil {
		if resp != nil {
			resp.Body.Close()
		}
		return nil, s.failure(err)
	}
	return resp, nil
}

// fetch returns a whole reply. For an event stream that is its last message.
func (s server) fetch(ctx context.Context, r request) ([]byte, error) {
	resp, err := s.open(ctx, r)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, s.failure(err)
	case len(body) > maxReply:
		return nil, fmt.Errorf("%s sent a reply of over %d MiB", s.host, maxReply>>20)
	case strings.HasPrefix(strings.ToLower(resp.Header.Get("Content-Type")), "text/event-stream"):
		return lastEvent(body), nil
	}
	return body, nil
}

// failure names the host and drops the URL, which may hold a secret topic.
func (s server) failure(err error) error {
	if refusal(err).Code != 0 {
		return err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s did not answer in time", s.host)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return fmt.Errorf("cannot reach %s: %w", s.host, err)
}

// timeLeft returns how long ctx has.
func timeLeft(ctx context.Context) time.Duration {
	if end, ok := ctx.Deadline(); ok {
		return time.Until(end)
	}
	return maxWait
}

// briefly bounds one step to limit, and to half of the time that is left, so
// that a server which hangs leaves time to answer the host.
func briefly(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return deadline.Share(ctx, 2, limit)
}

// waitTime returns how long a question can stay open and still be withdrawn.
func waitTime(ctx context.Context) time.Duration {
	left := timeLeft(ctx)
	return left - min(withdrawTime, left/5)
}

// withdrawing returns a context that ends with ctx's deadline but not with its cancellation.
func withdrawing(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), min(withdrawTime, timeLeft(ctx)*2/3))
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}
