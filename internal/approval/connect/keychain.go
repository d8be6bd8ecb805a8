package connect

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"agentgate/internal/sys/deadline"

	"github.com/zalando/go-keyring"
)

const (
	keychainService = "gate"
	// keychainWait leaves a person at the desk time to unlock it.
	keychainWait = 15 * time.Second
)

func keychainGet(ctx context.Context, id string) (Secret, error) {
	var secret Secret
	text, err := unlessLocked(ctx, func() (string, error) { return keyring.Get(keychainService, id) })
	if err == nil {
		err = json.Unmarshal([]byte(text), &secret)
	}
	if err != nil {
		return Secret{}, fmt.Errorf("the keychain did not give Gate's key (%w); the person can unlock it, or log in again with --no-keychain", err)
	}
	return secret, nil
}

func keychainSet(ctx context.Context, id string, secret Secret) error {
	data, err := json.Marshal(secret)
	if err == nil {
		_, err = unlessLocked(ctx, func() (string, error) { return "", keyring.Set(keychainService, id, string(data)) })
	}
	return err
}

func keychainDelete(ctx context.Context, id string) error {
	_, err := unlessLocked(ctx, func() (string, error) { return "", keyring.Delete(keychainService, id) })
	if err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return fmt.Errorf("the key is still in the keychain, under %q; delete it there: %w", keychainService, err)
	}
	return nil
}

// unlessLocked gives up on a keychain that waits at an unlock prompt, which
// cannot be cancelled. It spends at most half of the time that ctx has left.
func unlessLocked(ctx context.Context, use func() (string, error)) (string, error) {
	ctx, cancel := deadline.Share(ctx, 2, keychainWait)
	defer cancel()
	text, err := deadline.Within(ctx, "asking the keychain", use)
	if err != nil && ctx.Err() != nil {
		return "", errors.New("it is locked or does not answer")
	}
	return text, err
}
