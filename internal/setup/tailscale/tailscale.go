// Package tailscale publishes a loopback port to a tailnet over HTTPS, through Tailscale's own command.
// It never opens one to the internet, and never replaces what the person already serves.
package tailscale

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"

	"agentgate/internal/setup/tool"
)

// A Client is the path of Tailscale's command.
type Client string

// Find returns "" if Tailscale is not installed. The macOS app puts no command on PATH.
func Find() Client {
	for _, name := range []string{"tailscale", "/Applications/Tailscale.app/Contents/MacOS/Tailscale"} {
		if path, err := exec.LookPath(name); err == nil {
			return Client(path)
		}
	}
	return ""
}

// A Route leads from an HTTPS port on this machine's tailnet name to a local address.
type Route struct {
	Name, Port, Target string
	Published          bool
}

// URL returns the address that a phone on the tailnet opens.
func (r Route) URL() string { return "https://" + strings.TrimSuffix(r.Name+":"+r.Port, ":443") }

// Args returns the arguments with which Tailscale publishes the route.
func (r Route) Args() []string { return []string{"serve", "--bg", "--https=" + r.Port, r.Target} }

// serving is the reply of tailscale serve status --json.
type serving struct {
	TCP map[string]struct{}
	Web map[string]struct {
		Handlers map[string]struct{ Proxy string }
	} // by NAME:PORT, then by path
	AllowFunnel map[string]bool    // by NAME:PORT
	Foreground  map[string]serving // commands that run without --bg
}

func (s serving) uses(name, port string) bool {
	for _, other := range s.Foreground {
		if other.uses(name, port) {
			return true
		}
	}
	_, listens := s.TCP[port]
	return listens || s.AllowFunnel[name+":"+port]
}

// Route returns the route that leads to target, or else a free one that could. It changes nothing.
func (c Client) Route(ctx context.Context, target string) (Route, error) {
	var status struct {
		BackendState string
		Self         struct{ DNSName string }
	}
	if err := c.read(ctx, &status, "status", "--json"); err != nil {
		return Route{}, err
	}
	name := strings.ToLower(strings.TrimSuffix(status.Self.DNSName, "."))
	switch {
	case status.BackendState != "Running":
		return Route{}, fmt.Errorf("the state of Tailscale is %q; connect it with tailscale up", status.BackendState)
	case name == "":
		return Route{}, errors.New("this machine has no name in its tailnet; turn MagicDNS on in Tailscale's admin console")
	}
	var now serving
	if err := c.read(ctx, &now, "serve", "status", "--json"); err != nil {
		return Route{}, err
	}
	ports := []string{"443"}
	for port := 8443; port < 8453; port++ {
		ports = append(ports, strconv.Itoa(port))
	}
	for _, port := range ports {
		if now.Web[name+":"+port].Handlers["/"].Proxy == target {
			return Route{name, port, target, true}, nil
		}
	}
	for _, port := range ports {
		if !now.uses(name, port) {
			return Route{name, port, target, false}, nil
		}
	}
	return Route{}, errors.New("ports 443 and 8443 to 8452 are all in use; see tailscale serve status")
}

func (c Client) read(ctx context.Context, into any, args ...string) error {
	out, err := tool.Output(ctx, append([]string{string(c)}, args...)...)
	if err == nil && json.Unmarshal([]byte(out), into) != nil {
		return fmt.Errorf("tailscale %s did not give the JSON that Gate expects; it needs Tailscale 1.52 or later", strings.Join(args, " "))
	}
	return err
}

// Publish passes on what Tailscale says. In a tailnet without HTTPS, that is a link to turn it on, and Tailscale may wait for that.
func (c Client) Publish(ctx context.Context, route Route, out io.Writer) error {
	cmd := exec.CommandContext(ctx, string(c), route.Args()...)
	cmd.Stdout, cmd.Stderr = out, out
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("tailscale %s failed (%w); if it was denied access, run sudo tailscale set --operator=$USER", strings.Join(route.Args(), " "), err)
	}
	// It also exits with 0 when it has only printed that link.
	after, err := c.Route(ctx, route.Target)
	if err == nil && !after.Published {
		return errors.New("nothing was published; turn HTTPS certificates on in Tailscale's admin console")
	}
	return err
}

// Withdraw ends the route to target, if there is one, and leaves other paths on its port.
func (c Client) Withdraw(ctx context.Context, target string) error {
	route, err := c.Route(ctx, target)
	if err == nil && route.Published {
		_, err = tool.Output(ctx, string(c), "serve", "--https="+route.Port, "--set-path=/", "off")
	}
	return err
}
