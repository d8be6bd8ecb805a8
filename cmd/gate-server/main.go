// Command gate-server takes agents' questions to a person's phone, and gives
// that person a dashboard with a kill switch.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"agentgate/internal/sys/version"
	"agentgate/redact"
)

const usage = `gate-server takes agents' questions to your phone.

Usage:
  gate-server [flags]            serve the API and the web app
  gate-server link [--qr]        print a one-time sign-in link
  gate-server key create NAME    print a new key for a machine
  gate-server key list           list the machines
  gate-server key revoke NAME    end a machine's key
  gate-server --version          print the version

Flags of every command:
  --data DIR         folder for the encryption key and SQLite (default: gate-server in the state folder)
  --database URL     use PostgreSQL: postgres://user@host/name

Flags for serving:
  --listen ADDR      address to listen on (default ` + defaultListen + `, or :443 with --acme)
  --url URL          address that phones and machines use, such as https://gate.example.com
  --tls-cert FILE    serve HTTPS with this certificate chain
  --tls-key FILE     and this private key
  --acme             serve HTTPS with a Let's Encrypt certificate for --url, accepting its terms
  --retention DAYS   days of history to keep (default 90)
`

// A usageError is a mistake on the command line.
type usageError string

func (e usageError) Error() string { return string(e) + "; see gate-server --help" }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	err := dispatch(ctx, args, stdout, stderr)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return 0
	}
	fmt.Fprintln(stderr, "gate-server:", redact.Visible(err.Error()))
	if _, ok := errors.AsType[usageError](err); ok {
		return 2
	}
	return 1
}

func dispatch(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	o, words, err := parse(args)
	if err != nil {
		return err
	}
	switch command := strings.Join(words[:min(len(words), 2)], " "); {
	case o.version:
		_, err = fmt.Fprintln(stdout, "gate-server", version.String())
		return err
	case len(words) == 0:
		return serve(ctx, o, stdout, stderr)
	case command == "help":
		return flag.ErrHelp
	case command == "link":
		return link(ctx, o, stdout)
	case command == "key create" && len(words) == 3:
		return createKey(ctx, o, words[2], stdout)
	case command == "key list" && len(words) == 2:
		return listKeys(ctx, o, stdout)
	case command == "key revoke" && len(words) == 3:
		return revokeKey(ctx, o, words[2])
	case words[0] == "key":
		return usageError("key takes create NAME, list or revoke NAME")
	}
	return usageError(fmt.Sprintf("unknown command %q", strings.Join(words, " ")))
}
