// Package push sends Web Push messages: encrypted to the browser (RFC 8291),
// so the push service that carries them cannot read them, and signed (RFC 8292).
package push

import (
	"context"
	"crypto/ecdh"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	webpush "github.com/SherClockHolmes/webpush-go"

	"agentgate/internal/server/store"
)

// ErrGone means that the browser has ended the subscription.
var ErrGone = errors.New("the subscription has ended")

const (
	attempts = 3

	// maxBody is under the least that a push service takes: Firefox for Android's
	// passes about 3,070 bytes, where the standard asks for 4,096.
	maxBody = 2800
	// overhead is the header, the tag and the delimiter of RFC 8291.
	overhead = 103
	// padding is the step by which bodies grow, so that the size says little of the command.
	padding = 700

	// MaxMessage is how many bytes Send can deliver.
	MaxMessage = maxBody - overhead
)

// Keys identify a server to push services. Subscriptions are tied to them.
type Keys struct{ Public, Private string }

// NewKeys generates a pair.
func NewKeys() (k Keys, err error) {
	k.Private, k.Public, err = webpush.GenerateVAPIDKeys()
	return k, err
}

// A Sender sends messages. It is safe for concurrent use.
type Sender struct {
	Keys    Keys
	Contact string       // an https URL
	Client  *http.Client // normally PublicClient
	Backoff time.Duration

	signatures sync.Map // by host
}

// Check says what is wrong with a subscription, without connecting to it.
func Check(sub store.Subscription) error {
	if err := checkEndpoint(sub.Endpoint); err != nil {
		return err
	}
	if _, err := ecdh.P256().NewPublicKey(decode(sub.Keys.P256dh)); err != nil || len(decode(sub.Keys.Auth)) != 16 {
		return store.InputError("the subscription's p256dh or auth key is not valid")
	}
	return nil
}

func decode(key string) []byte {
	data, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(key, "=")) // a bad key fails on its length
	return data
}

// CanWithdraw reports whether a notification can be taken back. On Apple's
// devices each push shows a new one, so a withdrawal would ring a second time.
func CanWithdraw(sub store.Subscription) bool {
	u, err := url.Parse(sub.Endpoint)
	return err == nil && !strings.HasSuffix(u.Hostname(), ".push.apple.com")
}

// Send delivers at most MaxMessage bytes, which are worthless after life.
// No error holds the endpoint, since that is a credential.
func (s *Sender) Send(ctx context.Context, sub store.Subscription, message []byte, life time.Duration) error {
	for attempt := 1; ; attempt++ {
		retry, err := s.try(ctx, sub, message, life)
		if !retry || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(s.Backoff << (attempt - 1)):
		}
	}
}

func (s *Sender) try(ctx context.Context, sub store.Subscription, message []byte, life time.Duration) (retry bool, err error) {
	// The library appends to the message, hence the copy.
	resp, err := webpush.SendNotificationWithContext(ctx, slices.Clone(message),
		&webpush.Subscription{Endpoint: sub.Endpoint, Keys: webpush.Keys{Auth: sub.Keys.Auth, P256dh: sub.Keys.P256dh}},
		&webpush.Options{
			HTTPClient: signer{s}, Subscriber: s.Contact, VAPIDPublicKey: s.Keys.Public, VAPIDPrivateKey: s.Keys.Private,
			TTL: max(1, int(life.Seconds())), Urgency: webpush.UrgencyHigh,
			RecordSize: uint32(min(maxBody, (len(message)+overhead+padding-1)/padding*padding)),
		})
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return !errors.Is(err, errPrivate), failure.Err
	}
	if err != nil {
		return false, err
	}
	defer resp.Body.Close()
	_, _ = io.CopyN(io.Discard, resp.Body, 4096) // lets the connection be used again
	switch status := resp.StatusCode; {
	case status/100 == 2:
		return false, nil
	case status == http.StatusNotFound || status == http.StatusGone:
		return false, ErrGone
	default:
		return status == http.StatusTooManyRequests || status >= 500, fmt.Errorf("the push service answered %d", status)
	}
}

// signer keeps a signature for two of its twelve hours. The library makes one
// for every message, and Apple asks for no more than one an hour.
type signer struct{ *Sender }

type signature struct {
	header string
	made   time.Time
}

func (s signer) Do(r *http.Request) (*http.Response, error) {
	if kept, ok := s.signatures.Load(r.URL.Host); ok && time.Since(kept.(signature).made) < 2*time.Hour {
		r.Header.Set("Authorization", kept.(signature).header)
	} else {
		// Round drops the monotonic clock, which stops while a laptop sleeps.
		s.signatures.Store(r.URL.Host, signature{r.Header.Get("Authorization"), time.Now().Round(0)})
	}
	return s.Client.Do(r)
}
