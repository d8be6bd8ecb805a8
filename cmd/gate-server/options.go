package main

import (
	"errors"
	"flag"
	"io"
	"net/url"

	"agentgate/internal/server"
	"agentgate/internal/sys/state"
)

const (
	defaultListen = "127.0.0.1:4283"
	maxRetention  = 36500
)

type options struct {
	data, database    string
	listen            string
	url               *url.URL // nil unless given
	tlsCert, tlsKey   string
	acme, qr, version bool
	retention         int
}

// parse takes flags before, between and after the words of a command.
func parse(args []string) (o options, words []string, err error) {
	flags := flag.NewFlagSet("gate-server", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&o.data, "data", state.ServerDir(), "")
	flags.StringVar(&o.database, "database", "", "")
	flags.StringVar(&o.listen, "listen", "", "")
	flags.StringVar(&o.tlsCert, "tls-cert", "", "")
	flags.StringVar(&o.tlsKey, "tls-key", "", "")
	flags.BoolVar(&o.acme, "acme", false, "")
	flags.BoolVar(&o.qr, "qr", false, "")
	flags.BoolVar(&o.version, "version", false, "")
	flags.IntVar(&o.retention, "retention", 90, "")
	flags.Func("url", "", func(text string) (err error) {
		o.url, err = server.ParseURL(text)
		return err
	})
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return o, nil, err
		} else if err != nil {
			return o, nil, usageError(err.Error())
		}
		if flags.NArg() == 0 {
			return o, words, o.check()
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}
}

func (o options) check() error {
	switch {
	case o.data == "":
		return usageError("--data needs a folder")
	case o.retention < 1 || o.retention > maxRetention:
		return usageError("--retention must be 1 to 36500 days")
	case (o.tlsCert == "") != (o.tlsKey == ""):
		return usageError("--tls-cert and --tls-key go together")
	case o.acme && o.tlsCert != "":
		return usageError("choose --acme or --tls-cert, not both")
	case o.acme && o.url == nil:
		return usageError("--acme needs --url, for the name on the certificate")
	case (o.acme || o.tlsCert != "") && o.url != nil && o.url.Scheme != "https":
		return usageError("--url must begin with https:// when gate-server serves HTTPS")
	}
	return nil
}
