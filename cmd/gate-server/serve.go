package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"agentgate/internal/server"
	"agentgate/internal/server/push"
	"agentgate/internal/server/store"
)

const shutdownGrace = 5 * time.Second

func serve(ctx context.Context, o options, stdout, stderr io.Writer) error {
	log := slog.New(slog.NewJSONHandler(stderr, nil))
	db, err := store.Open(ctx, o.data, o.database)
	if err != nil {
		return err
	}
	defer db.Close()
	tlsConfig, err := o.tlsConfig()
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.address())
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	address := listener.Addr().(*net.TCPAddr)
	base := cmp.Or(o.url, localURL(address, tlsConfig != nil))
	app, err := server.New(ctx, db, server.Options{
		URL: base, Retention: time.Duration(o.retention) * 24 * time.Hour, Log: log, PushClient: push.PublicClient(), OpenID: withSecret(o.openID),
	})
	if err != nil {
		return err
	}
	log.Info("listening", "address", address.String(), "url", base.String())
	if tlsConfig == nil && !address.IP.IsLoopback() {
		log.Warn("serving plain HTTP beyond loopback: keys and cookies are safe only if a proxy or VPN encrypts the way here")
	}
	if problem := server.MachineProblem(base); problem != "" {
		log.Warn(problem)
	}
	if err := welcome(ctx, db, base.String(), stdout); err != nil {
		return err
	}
	defer log.Info("stopped")
	return serveUntilDone(ctx, app, listener, &http.Server{
		Handler: app.Handler(), TLSConfig: tlsConfig, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
	})
}

func serveUntilDone(ctx context.Context, app *server.Server, listener net.Listener, web *http.Server) error {
	ctx, stop := context.WithCancel(ctx)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	group.Go(func() { app.Run(ctx) })
	failed := make(chan error, 1)
	group.Go(func() {
		if web.TLSConfig != nil {
			failed <- web.ServeTLS(listener, "", "")
		} else {
			failed <- web.Serve(listener)
		}
	})
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		return web.Close()
	}
	return nil
}

func (o options) address() string {
	if o.acme {
		return cmp.Or(o.listen, ":443")
	}
	return cmp.Or(o.listen, defaultListen)
}

func localURL(address *net.TCPAddr, secure bool) *url.URL {
	u := &url.URL{Scheme: "http", Host: address.String()}
	if address.IP.IsUnspecified() {
		u.Host = "127.0.0.1:" + strconv.Itoa(address.Port)
	}
	if secure {
		u.Scheme = "https"
	}
	return u
}

// welcome prints a sign-in link only while nobody is signed in, because
// whatever a service prints ends up in a log that others may read.
func welcome(ctx context.Context, db *store.Store, base string, stdout io.Writer) error {
	if err := db.SetSetting(ctx, urlSetting, base); err != nil {
		return err
	}
	devices, err := db.Devices(ctx, store.Everyone)
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "Gate is serving at %s\n", base)
	if len(devices) > 0 {
		fmt.Fprintln(stdout, "To sign in another device, run gate-server link.")
		return nil
	}
	fmt.Fprintf(stdout, "Open this link to sign in. It works once, within %.0f minutes.\n\n", store.InvitationLife.Minutes())
	admin, err := db.FirstAdmin(ctx)
	if err != nil {
		return err
	}
	return printLink(ctx, db, admin, base, true, stdout)
}
