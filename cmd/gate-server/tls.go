package main

import (
	"crypto/tls"
	"fmt"
	"path/filepath"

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
		certificate, err := tls.LoadX509KeyPair(o.tlsCert, o.tlsKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert %s and --tls-key %s: %w", o.tlsCert, o.tlsKey, err)
		}
		return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
	}
	return nil, nil
}
