package server

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

var base64URL = base64.RawURLEncoding

// A pushEndpoint is a push service and a browser's keys in one. It follows
// RFC 8291 and 8292 with the standard library alone, to check the sender's.
type pushEndpoint struct {
	t        *testing.T
	client   *http.Client // reaches this endpoint, whatever the URL
	key      *ecdh.PrivateKey
	auth     []byte
	received chan delivery
	busy     atomic.Bool // the next push is refused
}

type delivery struct {
	text, host, signedBy string
	header               http.Header
	message              message
}

func newPushEndpoint(t *testing.T) *pushEndpoint {
	e := &pushEndpoint{t: t, key: must(ecdh.P256().GenerateKey(rand.Reader)), auth: []byte(rand.Text()[:16]), received: make(chan delivery, 100)}
	service := httptest.NewTLSServer(e)
	t.Cleanup(service.Close)
	transport := &http.Transport{TLSClientConfig: service.Client().Transport.(*http.Transport).TLSClientConfig.Clone()}
	transport.TLSClientConfig.ServerName = "127.0.0.1"
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, service.Listener.Addr().String())
	}
	e.client = &http.Client{Transport: transport}
	return e
}

func (e *pushEndpoint) subscription(endpoint string) object {
	return object{"endpoint": endpoint, "expirationTime": nil, "keys": object{
		"p256dh": base64URL.EncodeToString(e.key.PublicKey().Bytes()), "auth": base64URL.EncodeToString(e.auth),
	}}
}

func (e *pushEndpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the test has ended
	}
	if r.URL.Path == "/gone" {
		w.WriteHeader(http.StatusGone)
		return
	}
	if e.busy.Swap(false) {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	if len(body) > 3000 || r.Header.Get("Content-Encoding") != "aes128gcm" {
		e.t.Errorf("a push of %d bytes in %q", len(body), r.Header.Get("Content-Encoding"))
	}
	d := delivery{text: e.decrypt(body), host: r.Host, header: r.Header, signedBy: e.verify(r)}
	if err := json.Unmarshal([]byte(d.text), &d.message); err != nil {
		e.t.Error(err)
	}
	e.received <- d
	w.WriteHeader(http.StatusCreated)
}

func (e *pushEndpoint) decrypt(body []byte) string {
	salt, sender, sealed := body[:16], body[21:21+body[20]], body[21+body[20]:]
	shared := must(e.key.ECDH(must(ecdh.P256().NewPublicKey(sender))))
	secret := must(hkdf.Key(sha256.New, shared, e.auth, "WebPush: info\x00"+string(e.key.PublicKey().Bytes())+string(sender), 32))
	key := must(hkdf.Key(sha256.New, secret, salt, "Content-Encoding: aes128gcm\x00", 16))
	nonce := must(hkdf.Key(sha256.New, secret, salt, "Content-Encoding: nonce\x00", 12))
	padded := must(must(cipher.NewGCM(must(aes.NewCipher(key)))).Open(nil, nonce, sealed, nil))
	return string(padded[:bytes.LastIndexByte(padded, 2)])
}

// verify returns the key that signed the request.
func (e *pushEndpoint) verify(r *http.Request) string {
	token, key, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "vapid t="), ", k=")
	parts := strings.Split(token, ".")
	digest, signature := sha256.Sum256([]byte(parts[0]+"."+parts[1])), must(base64URL.DecodeString(parts[2]))
	public := must(ecdsa.ParseUncompressedPublicKey(elliptic.P256(), must(base64URL.DecodeString(key))))
	var claims struct {
		Aud, Sub string
		Exp      int64
	}
	err := json.Unmarshal(must(base64URL.DecodeString(parts[1])), &claims)
	life := time.Until(time.Unix(claims.Exp, 0))
	if err != nil || claims.Aud != "https://"+r.Host || !strings.HasPrefix(claims.Sub, "https://") || life <= 0 || life > 24*time.Hour ||
		!ecdsa.Verify(public, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) {
		e.t.Errorf("bad VAPID signature or claims: %+v, %v", claims, err)
	}
	return key
}

func (e *pushEndpoint) next() delivery {
	e.t.Helper()
	select {
	case d := <-e.received:
		return d
	case <-time.After(30 * time.Second):
		e.t.Fatal("no push arrived")
		return delivery{}
	}
}
