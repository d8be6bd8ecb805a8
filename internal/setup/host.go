package setup

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"agentgate/install"
	"agentgate/internal/approval/connect"
	"agentgate/internal/setup/service"
	"agentgate/internal/setup/tailscale"
	"agentgate/internal/setup/tool"
	"agentgate/internal/sys/qr"
	"agentgate/internal/sys/state"
)

const defaultPort = 4283

// host runs gate-server on this machine, gives it an address that a phone can open, and connects to it.
func (s *session) host(ctx context.Context) (*phone, error) {
	before := s.record.Server
	account, _ := connect.Find(s.cfg) // one that cannot be read is replaced
	server := ownServer{Port: cmp.Or(s.Port, before.Port, defaultPort)}
	if account.URL != server.local() {
		if err := s.maySwitch(server.local(), false); err != nil {
			return nil, err
		}
	}
	program, err := findServer()
	if err != nil {
		return nil, err
	}
	manager, err := service.For(runtime.GOOS)
	if err != nil {
		return nil, err
	}
	route, err := s.locate(ctx, &server)
	if err != nil {
		return nil, err
	}
	if s.runs(account) && before.URL != server.URL && !s.DryRun { // no device knows the new address yet
		if err := connect.ForgetAnswer(); err != nil {
			return nil, err
		}
	}
	if err := s.startService(ctx, manager, program, server); err != nil {
		return nil, err
	}
	if err := s.publish(ctx, before, server, route); err != nil {
		return nil, err
	}
	if s.DryRun {
		s.say("Would connect this machine to it, show a QR code for %s and send a test question, where that is still to do.", server.URL)
		return nil, nil
	}
	if account.URL != server.local() || isRefused(ctx, s.cfg, account) {
		if account, err = s.makeKey(ctx, program, server); err != nil {
			return nil, err
		}
	}
	p := s.keep(account)
	p.invite = func(ctx context.Context) error { return s.inviteTo(ctx, program, server, account) }
	return p, nil
}

// findServer prefers the gate-server that was installed with this gate.
func findServer() (string, error) {
	binary, err := install.Binary()
	if err != nil {
		return "", err
	}
	for _, name := range []string{filepath.Join(filepath.Dir(binary), "gate-server"), "gate-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return filepath.Abs(path)
		}
	}
	return "", fmt.Errorf("gate-server is neither in %s nor on PATH; install its package, or run Gate's install.sh", filepath.Dir(binary))
}

// locate settles the address that phones use. If it is Tailscale's, it returns the route, which may be still to publish.
func (s *session) locate(ctx context.Context, server *ownServer) (route tailscale.Route, err error) {
	before, client := s.record.Server, tailscale.Find()
	sameAddress := before.exists() && cmp.Or(s.URL, before.URL) == before.URL
	staysOnTailscale := sameAddress && before.Tailscale
	if sameAddress && !before.Tailscale {
		server.URL = before.URL
		return route, nil
	}
	if client != "" && (s.URL == "" || staysOnTailscale) {
		if route, err = client.Route(ctx, server.local()); err != nil {
			return route, fmt.Errorf("%w; or give another HTTPS address with --phone server --url URL", err)
		}
		if route.Published || s.DryRun || s.agreesToPublish(route) {
			server.URL, server.Tailscale = route.URL(), true
			return route, nil
		}
	}
	server.URL, err = s.address("The HTTPS address that will lead to "+server.listen()+":",
		"A phone needs an HTTPS address for the server. With Tailscale on both devices, run gate setup on a terminal; or add --phone server --url URL.")
	if err != nil {
		return route, err
	}
	if u, _ := url.Parse(server.URL); qr.IsLocal(server.URL) || u.Path != "" { // CleanURL has parsed it
		return route, fmt.Errorf("no server answers at %s, and a new one needs an address with no path that a phone can open, such as https://gate.example.com", server.URL)
	}
	return route, nil
}

func (s *session) agreesToPublish(route tailscale.Route) bool {
	s.say("Tailscale can publish the server at %s, to your tailnet alone. The phone needs Tailscale too.\n"+
		"The certificate puts that name in a public log.", route.URL())
	return s.agrees("Publish it through Tailscale?")
}

// publish also ends a route that an earlier run made and that is no longer wanted.
func (s *session) publish(ctx context.Context, before, server ownServer, route tailscale.Route) error {
	client, wanted := tailscale.Find(), server.Tailscale && !route.Published
	if s.DryRun {
		if wanted {
			s.say("Would ask, and then run: tailscale %s", strings.Join(route.Args(), " "))
		}
		return nil
	}
	keepsRoute := server.Tailscale && before.Port == server.Port
	if before.Tailscale && !keepsRoute && client != "" {
		s.leave(client.Withdraw(ctx, before.local()))
	}
	if !wanted {
		return nil
	}
	return client.Publish(ctx, route, s.Out)
}

func (s *session) startService(ctx context.Context, manager service.Manager, program string, server ownServer) error {
	version, err := tool.Output(ctx, program, "--version")
	if err != nil {
		return err
	}
	wanted := service.Server{
		Argv:    []string{program, "--data", state.ServerDir(), "--listen", server.listen(), "--url", server.URL},
		Version: version, Log: filepath.Join(state.ServerDir(), "server.log"),
	}
	written, err := manager.Holds(wanted)
	started := server
	started.Started = true
	switch {
	case err != nil:
		return err
	case written && s.record.Server == started && serves(ctx, server.local()) == nil:
		s.say("gate-server already runs as a service, for %s.", server.URL)
		return nil
	case s.DryRun:
		text, commands := manager.Plan(wanted)
		s.say("Would write %s:\n\n    %s\nWould run:\n    %s", manager.File, strings.ReplaceAll(text, "\n", "\n    "), strings.Join(commands, "\n    "))
		return nil
	}
	if err := s.checkRoom(ctx, manager, server); err != nil {
		return err
	}
	// The record comes first, so that gate uninstall finds whatever a failure leaves.
	s.record.Server = server
	if err := errors.Join(s.record.save(), state.MakeDir(state.ServerDir())); err != nil {
		return err
	}
	if err := manager.Start(ctx, wanted); err != nil {
		return err
	}
	s.note(s.cfg, "install", "gate-server: "+manager.File)
	if err := eventually(ctx, 30*time.Second, 100*time.Millisecond, func() error { return serves(ctx, server.local()) }); err != nil {
		return fmt.Errorf("gate-server did not start (%w); %s", err, manager.LogHint)
	}
	s.say("gate-server now runs as a service, for %s. Its file is %s.", server.URL, manager.File)
	if manager.Linger(ctx) != nil {
		s.leave(todo("The server stops when you log out. To keep it running, run sudo loginctl enable-linger $USER."))
	}
	s.record.Server = started
	return s.record.save()
}

// checkRoom finds, before anything is written, what would keep the service from starting.
func (s *session) checkRoom(ctx context.Context, manager service.Manager, server ownServer) error {
	if err := manager.Usable(ctx); err != nil {
		return fmt.Errorf("no service can be installed here (%w); keep gate-server --listen %s --url %s running yourself, and use gate setup --url %[3]s",
			err, server.listen(), server.URL)
	}
	if s.record.Server.Port == server.Port {
		return nil
	}
	listener, err := net.Listen("tcp", server.listen())
	if err != nil {
		return fmt.Errorf("%w; if that is a gate-server, stop it or connect with gate setup --url %s, and otherwise choose another --port", err, server.local())
	}
	return listener.Close()
}

func (s *session) makeKey(ctx context.Context, program string, server ownServer) (connect.Account, error) {
	create := func(name string) (string, error) {
		return tool.Output(ctx, program, "key", "create", "--data", state.ServerDir(), "--", name)
	}
	key, err := create(connect.MachineName())
	if err != nil { // the name may belong to a key that this machine has since forgotten
		key, err = create(connect.MachineName() + "-" + strings.ToLower(rand.Text()[:4]))
	}
	if err != nil {
		return connect.Account{}, err
	}
	return s.save(ctx, connect.Account{URL: server.local(), Secret: connect.Secret{Key: key}})
}

// inviteTo shows a sign-in link, once its address is seen to lead to the server.
func (s *session) inviteTo(ctx context.Context, program string, server ownServer, account connect.Account) error {
	var patience time.Duration
	advice := fmt.Sprintf("have a proxy pass it on, as with caddy reverse-proxy --from %s --to %s", server.URL, server.listen())
	if server.Tailscale { // which fetches a certificate at the first request
		patience, advice = 45*time.Second, "see tailscale serve status, and whether this machine uses MagicDNS"
	}
	s.say("Checking that %s leads to the server.", server.URL)
	if err := eventually(ctx, patience, time.Second, func() error { return leadsTo(ctx, server.URL, account) }); err != nil {
		if s.Ask != nil && ctx.Err() == nil {
			s.say("It does not, from here: %v", err)
		}
		// Some routers do not let a machine reach its own public address.
		if ctx.Err() != nil || !s.agrees("Can your phone open it all the same?") {
			return fmt.Errorf("%s does not lead to the server (%w); %s", server.URL, err, advice)
		}
	}
	link, err := tool.Output(ctx, program, "link", "--data", state.ServerDir(), "--url", server.URL)
	if err != nil {
		return err
	}
	s.showLink("On the phone, scan this or open the link within 10 minutes. Tap Turn on, for notifications.", link)
	s.say("An iPhone rings only for a Home Screen app. The page says how to add it.")
	return nil
}
