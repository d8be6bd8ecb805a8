package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"agentgate/internal/sys/plaintext"

	"golang.org/x/crypto/acme/autocert"
)

// tlsConfig returns nil for plain HTTP.
func (o options) tlsConfig() (*tls.Config, error) {
	switch {
	case o.acme:
		manager := &autocert.Manager{
			Prompt:     autocert.AcceptTOS,
			HostPolicy: autocert.HostWhitelist(o.url.Hostname()),
			Cache:      autocert.DirCache(filepath.Join(o.data, "acme")),
		}
		return manager.TLSConfig(), nil
	case o.tlsCert != "":
		certificate, err := loadKeyPair(o.tlsCert, o.tlsKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert %s and --tls-key %s: %w", o.tlsCert, o.tlsKey, err)
		}
		return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
	}
	return nil, nil
}

// loadKeyPair drops a byte order mark, behind which a PEM block would go unseen.
func loadKeyPair(certFile, keyFile string) (tls.Certificate, error) {
	cert, certErr := os.ReadFile(certFile)
	key, keyErr := os.ReadFile(keyFile)
	if err := errors.Join(certErr, keyErr); err != nil {
		return tls.Certificate{}, err
	}
	return tls.X509KeyPair([]byte(plaintext.Decode(cert)), []byte(plaintext.Decode(key)))
}
