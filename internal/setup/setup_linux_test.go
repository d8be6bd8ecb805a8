package setup

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/testkit/apitest"
	"agentgate/internal/testkit/testport"
	"agentgate/internal/testkit/testserver"
)

const unitFile = ".config/systemd/user/gate-server.service"

// own returns the arguments that run a server here, behind the machine's front.
func (m *machine) own() string {
	return "setup --phone server --url https://gate.example.com --port " + m.port
}

// signIn returns a device that has followed the link in some output.
func (m *machine) signIn(output string) apitest.Client {
	_, token, _ := strings.Cut(output, "#token=")
	return apitest.Client{URL: "http://127.0.0.1:" + m.port}.SignIn(m.t, strings.Fields(token)[0], "phone")
}

func TestWithoutATerminalItWaitsForNobody(t *testing.T) {
	m := newMachine(t)
	m.gate("setup", 0, "No agent was found", "1  ntfy", "Choose a way to your phone")
	m.gate("setup --phone server --port "+m.port, 0, "A phone needs an HTTPS address")
	m.gate("setup --url https://team.example.com", 0, "gate login --url https://team.example.com")
	holds(t, m.footprint(), "!tailscale", "!systemctl")

	m.write(".claude/settings.json", "{}")
	m.gate("setup --phone none", 0, "Self-test passed", "Gate is set up.", "Claude Code has not called Gate yet")
	m.changesNothing(func() { m.gate("setup --phone NONE", 0, "Already registered") })
	m.gate(m.own(), 0, "now runs as a service", "█", "https://gate.example.com/#token=", "run gate login --test")
	m.changesNothing(func() { m.gate("setup", 0, "already runs", "run gate login --test") })

	m.gate("uninstall claude", 0, "!service")
	m.changesNothing(func() { m.gate("uninstall --service --dry-run", 0, "Would offer") })
	m.gate("uninstall", 0, "gate uninstall --service removes it")
	m.gate("uninstall --service", 0, "Removed the service")
	if serves(t.Context(), "http://127.0.0.1:"+m.port) == nil {
		t.Error("the server still runs")
	}
	m.gate(m.own(), 0, "now runs as a service", "Connected") // though the server still knows this machine's name
}

func TestDryRunChangesNothing(t *testing.T) {
	m := newMachine(t)
	m.write(".claude/settings.json", "{}")
	m.changesNothing(func() {
		m.sit("setup --dry-run").ends(0, "Would change", "1  ntfy", "Would ask whether to park", "nothing was changed")
		m.sit("setup --dry-run --phone ntfy --url https://ntfy.example.com").ends(0, "Would make a random topic")
		m.sit("setup --dry-run --phone server --port "+m.port).ends(0, `"--url" "https://box.example.com"`, "tailscale serve --bg")
	})
}

func TestItCanBeStoppedAndGoesOn(t *testing.T) {
	m := newMachine(t)
	p := m.sit(m.own())
	p.answers("Park", "")
	p.sees("Waiting for the phone")
	check(t, p.cmd.Process.Signal(os.Interrupt))
	p.ends(1, "you stopped before the phone had answered")

	m.run("systemctl", "--user", "stop")
	m.gate("doctor", 1, "gate-server does not answer")
	p = m.sit("setup")
	phone := m.signIn(p.scans())
	m.answer(phone, "no")
	p.ends(0, "now runs as a service", "The phone answered: deny.", "!Park")

	t.Log("a second machine joins by a code")
	other := *m
	other.home = t.TempDir()
	other.env = append(slices.Clip(m.env), "HOME="+other.home)
	p = other.sit("setup")
	p.answers("Choose", "9\n3")
	p.answers("address", "gate.example.com\nhttps://gate.example.com")
	phone.Must(t, "POST", "/api/v1/logins/"+p.sees(`enter (\S+) under Devices`), apitest.Object{"name": "second"})
	p.answers("Park", "n")
	m.answer(phone, "yes")
	p.ends(0, "That will not do", "The phone answered: allow.")
	other.changesNothing(func() { other.gate("setup --phone server --url https://gate.example.com", 0, "Connected", "!service") })

	t.Log("a new address needs a new scan")
	m.gate("setup --phone server --url https://new.example.com", 0, "now runs as a service", "https://new.example.com/#token=")
}

func (m *machine) answer(phone apitest.Client, value string) {
	m.t.Helper()
	var waiting []any
	check(m.t, eventually(m.t.Context(), patience, patience/1000, func() error {
		if waiting, _ = phone.Must(m.t, "GET", "/api/v1/questions", nil)["questions"].([]any); len(waiting) == 0 {
			return os.ErrNotExist
		}
		return nil
	}))
	phone.Must(m.t, "POST", apitest.AnswerPath(waiting[0].(apitest.Object)["id"].(string)), apitest.Object{"value": value})
}

func TestItOffersAPusharyKey(t *testing.T) {
	m := newMachine(t)
	pushary := testserver.Start(testserver.Script{Answer: "yes"})
	defer pushary.Stop()
	m.env = append(m.env, "PUSHARY_BASE_URL="+pushary.URL)
	m.write(".pushary/config.json", `{"apiKey":"`+testserver.Key+`"}`)
	m.write(".config/gate/config.toml", "\ufeff# Mine.\r\naway = false # for now\r\n[ledger]\r\nmax_mb = 9\r\n")
	p := m.sit("setup")
	p.answers("Choose 1 to 5", "4")
	p.answers("Park", "Yes")
	p.ends(0, "Pushary: uses the key in", "The phone answered: allow.", "!"+testserver.Key)
	holds(t, m.read(m.home, ".config/gate/config.toml"), "# Mine.\naway = true # for now\n[ledger]")
	m.sit("setup").ends(0, "answered a test question on")
}

func TestItNamesWhatIsInTheWay(t *testing.T) {
	m := newMachine(t)
	m.gate("setup --phone sms", 2, "ntfy, server or none")
	m.gate("setup --phone none --url https://gate.example.com", 2, "does not go with")
	m.gate("setup --phone server --url http://gate.example.com", 2, "needs https://")
	m.gate("setup --port 70000", 2, "1 to 65535")
	m.gate("setup --phone server --url http://127.0.0.1:"+m.port, 1, "that a phone can open", "!█")
	m.gate("setup --phone server --url https://gate.example.com/gate", 1, "with no path")

	for _, c := range []struct{ path, text, says string }{
		{".config/gate/config.toml", "offline = true", "sets offline"},
		{".config/gate/config.toml", "mode = ", "config.toml"},
		{".local/state/gate/setup/setup.json", `{"version":2}`, "newer Gate"},
		{unitFile, "[Service]\n", "was not written by gate setup"},
		{filepath.Join(m.standIns, "no-systemd"), "", "no service can be installed here"},
	} {
		m.write(c.path, c.text)
		m.changesNothing(func() { m.gate(m.own(), 1, c.says) })
		m.run("rm", c.path)
	}

	out, _ := m.run(strings.Fields("GATE_KEY=pk_other.key gate " + m.own())...)
	holds(t, out, "GATE_KEY is set")
	out, _ = m.run("PATH=/usr/bin:/bin", filepath.Join(programs, "gate"), "setup", "--phone", "none")
	holds(t, out, programs)

	taken, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer taken.Close()
	_, port, _ := net.SplitHostPort(taken.Addr().String())
	m.gate(m.own()+" --port "+port, 1, "choose another --port")

	// The front leads to the machine's usual port, where nothing listens.
	m.gate(m.own()+" --port "+testport.Reserve(t), 1, "https://gate.example.com does not lead to the server", "caddy reverse-proxy", "!█")
}

func TestTailscaleIsAskedAboutAndNeverOverwritten(t *testing.T) {
	m := newMachine(t)
	setUp := "setup --phone server --port " + m.port
	m.write(filepath.Join(m.standIns, "tailscale-state"), "NeedsLogin")
	m.gate(setUp, 1, "tailscale up")
	m.write(filepath.Join(m.standIns, "tailscale-state"), "Running")

	p := m.sit(setUp)
	p.answers("Publish it through Tailscale?", "")
	p.answers("The HTTPS address", "")
	p.ends(0, "A phone needs an HTTPS address")
	holds(t, m.footprint(), "!tailscale serve")

	m.write(filepath.Join(m.standIns, "tailscale-no-https"), "")
	m.write(filepath.Join(m.standIns, "tailscale-serving"), `{
		"TCP": {"443": {"HTTPS": true}}, "Web": {"box.example.com:443": {"Handlers": {"/": {"Proxy": "http://127.0.0.1:3000"}}}},
		"Foreground": {"a1": {"TCP": {"8443": {"HTTPS": true}}}}, "AllowFunnel": {"box.example.com:8444": true}}`)
	p = m.sit(setUp)
	p.answers("Publish it through Tailscale?", "y")
	p.ends(1, "https://box.example.com:8445", "Serve is not enabled", "turn HTTPS certificates on", "!█")

	m.gate("uninstall --service", 0, "Removed the service")
	holds(t, m.read(m.standIns, "orders"), "! off")
}
