package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/remote"
)

// serves fails unless a healthy gate-server answers at an address.
func serves(ctx context.Context, address string) error {
	var health struct{ OK bool }
	err := get(ctx, address, "/healthz", "", &health)
	if err == nil && !health.OK {
		return fmt.Errorf("%s is not a gate-server", address)
	}
	return err
}

// leadsTo fails unless an address is another name for the account's server. Only that server knows the key.
func leadsTo(ctx context.Context, address string, account connect.Account) error {
	if err := serves(ctx, address); err != nil {
		return err
	}
	secret, err := account.Unlock(ctx)
	if err != nil {
		return err
	}
	return get(ctx, address, "/api/mcp/policy", secret.Key, new(struct{}))
}

// isRefused reports whether the server says that the account's key is no good, as opposed to being out of reach.
func isRefused(ctx context.Context, cfg config.Config, account connect.Account) bool {
	_, err := account.Probe(ctx, cfg)
	status, ok := errors.AsType[*remote.StatusError](err)
	return ok && status.Code == http.StatusUnauthorized
}

func get(ctx context.Context, address, path, key string, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address+path, nil)
	if err != nil {
		return err
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	client := http.Client{Timeout: 15 * time.Second, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	reply, err := client.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return &remote.StatusError{Host: request.URL.Host, Code: reply.StatusCode}
	}
	if json.NewDecoder(io.LimitReader(reply.Body, 1<<20)).Decode(into) != nil {
		return fmt.Errorf("%s is not a gate-server", address)
	}
	return nil
}

// eventually repeats a check until it passes or the time is up, and returns its last failure.
func eventually(ctx context.Context, limit, gap time.Duration, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(gap):
		}
	}
}
