package main

import (
	"errors"
	"net/url"

	"github.com/spf13/pflag"

	"agentgate/internal/server"
	"agentgate/internal/server/openid"
	"agentgate/internal/server/store"
	"agentgate/internal/sys/state"
)

const (
	defaultListen = "127.0.0.1:4283"
	maxRetention  = 36500
)

type options struct {
	data, database  string
	placeGiven      bool // one of those two was on the command line
	listen          string
	url             *url.URL // nil unless given
	tlsCert, tlsKey string
	acme, qr        bool
	retention       int
	openID          openid.Config
	user, role      string
}

// declare gives the flags to every command, so that one line of them serves for all.
func (o *options) declare(flags *pflag.FlagSet) {
	flags.StringVar(&o.data, "data", state.ServerDir(), "the `DIR` that holds the encryption key and SQLite")
	flags.StringVar(&o.database, "database", "", "use PostgreSQL at this `URL`: postgres://user@host/name")
	flags.StringVar(&o.listen, "listen", "", "listen on this `ADDR` (default "+defaultListen+", or :443 with --acme)")
	flags.Func("url", "the `URL` that phones and machines use, such as https://gate.example.com", func(text string) (err error) {
		o.url, err = server.ParseURL(text)
		return err
	})
	flags.StringVar(&o.tlsCert, "tls-cert", "", "serve HTTPS with the certificate chain in this `FILE`")
	flags.StringVar(&o.tlsKey, "tls-key", "", "the `FILE` with that certificate's private key")
	flags.BoolVar(&o.acme, "acme", false, "serve HTTPS with a Let's Encrypt certificate for --url, accepting its terms")
	flags.IntVar(&o.retention, "retention", 90, "keep this many `DAYS` of history")
	declareOpenID(flags, &o.openID)
}

func (o options) check() error {
	switch {
	case o.data == "":
		return errors.New("--data needs a folder")
	case o.retention < 1 || o.retention > maxRetention:
		return errors.New("--retention must be 1 to 36500 days")
	case (o.tlsCert == "") != (o.tlsKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case o.role != "" && o.user == "":
		return errors.New("--role needs --user, to say whose role it is")
	case o.role != "" && store.Role(o.role).Check() != nil:
		return errors.New("--role must be admin, approver or member")
	case o.acme && o.tlsCert != "":
		return errors.New("choose --acme or --tls-cert, not both")
	case o.acme && o.url == nil:
		return errors.New("--acme needs --url, for the name on the certificate")
	case (o.acme || o.tlsCert != "") && o.url != nil && o.url.Scheme != "https":
		return errors.New("--url must begin with https:// when gate-server serves HTTPS")
	}
	return checkOpenID(o.openID)
}
