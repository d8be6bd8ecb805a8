//go:build unix

package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/undo/shadow"
)

func reaches(dirs []string, path string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, path) })
}

func policy(t *testing.T, o Options) Policy {
	t.Helper()
	p, err := New(o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSeatbeltProfile(t *testing.T) {
	p := Policy{Writable: []string{`/Users/dev/a") (allow default`, "/private/tmp"}, Guarded: []string{"/p/.git/hooks"}, Hidden: []string{"/Users/dev/.ssh"}}
	const want = `(version 1)
(allow default)
(deny appleevent-send lsopen job-creation)
(deny signal)
(allow signal (target same-sandbox))
(deny file-write*)
(allow file-write-data (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (regex #"^/dev/(ttys|fd/)[0-9]+$"))
(allow file-write*
  (subpath (param "P0"))
  (subpath (param "P1")))
(deny file-write*
  (subpath (param "P2")))
(deny file-write-unlink
  (literal (param "P3")))
(deny file-read-data
  (subpath (param "P4")))
(deny network-outbound (remote unix-socket))
(allow network-outbound (literal "/private/var/run/mDNSResponder" "/private/var/run/syslog"))
(allow network-bind network-inbound network-outbound
  (subpath (param "P5"))
  (subpath (param "P6")))
`
	profile, params := p.seatbelt()
	if profile != want {
		t.Errorf("profile:\n%s\nwant:\n%s", profile, want)
	}
	if want := []string{"P0=" + p.Writable[0], "P1=/private/tmp", "P2=/p/.git/hooks", "P3=/p/.git", "P4=/Users/dev/.ssh", "P5=" + p.Writable[0], "P6=/private/tmp"}; !slices.Equal(params, want) {
		t.Errorf("params = %q, want %q", params, want)
	}
	if profile, _ = (Policy{NoNetwork: true}).seatbelt(); !strings.HasSuffix(profile, "[0-9]+$\"))\n(deny network*)\n") {
		t.Errorf("with no paths and no network:\n%s", profile)
	}
}

func TestRefusesToOpenWhatMustStayClosed(t *testing.T) {
	home := testhome.New(t)
	testhome.Write(t, home, map[string]string{".config/gate/x": "", "dotfiles/gate.toml": "", ".local/state/gate/releases/x": ""})
	if err := os.Symlink(home+"/dotfiles/gate.toml", config.Path()); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{"/", "~", "~/.ssh", "~/.aws", "~/.config", "~/dotfiles", state.Path("releases"), "~/missing"} {
		if _, err := New(Options{Project: home + "/app", Writable: []string{dir}}); err == nil {
			t.Errorf("%s was made writable", dir)
		}
	}
	t.Setenv("GOCACHE", home)
	t.Setenv("CLAUDE_CONFIG_DIR", home+"/.config")
	if p := policy(t, Options{Project: home + "/app", Agent: "claude"}); reaches(p.Writable, config.Path()) {
		t.Errorf("a variable opened Gate's config: %q", p.Writable)
	}
}

func TestAgentGetsOnlyItsOwnSignIn(t *testing.T) {
	home := testhome.New(t)
	p := policy(t, Options{Project: home + "/app", Agent: AgentOf("/opt/bin/codex")})
	if !reaches(p.Writable, home+"/.codex/sessions") || reaches(p.Hidden, home+"/.codex/auth.json") ||
		reaches(p.Writable, home+"/.claude") || !reaches(p.Hidden, home+"/.claude/.credentials.json") {
		t.Errorf("%+v", p)
	}
	if _, err := New(Options{Project: home + "/app", Agent: "nobody"}); err == nil {
		t.Error("an unknown agent is accepted")
	}
}

func TestEveryHostsSettingsInTheProjectAreGuarded(t *testing.T) {
	home := testhome.New(t)
	p := policy(t, Options{Project: home + "/app", Agent: "codex"})
	for _, path := range []string{
		"app/.vscode/settings.json", "app/.github/copilot/settings.json", "app/.github/copilot/settings.local.json", "app/.github/hooks/other.json",
		"app/.codex/config.toml", "app/.windsurf/hooks.json", "app/.devin/hooks.json", "app/.claude/settings.local.json", ".codex/hooks.json",
	} {
		if !reaches(p.Guarded, filepath.Join(home, path)) {
			t.Errorf("%s is open", path)
		}
	}
	if reaches(p.Guarded, home+"/app/.github/workflows/ci.yml") {
		t.Errorf("too much is guarded: %q", p.Guarded)
	}
}

func TestWorktreeOpensOnlyItsOwnRepository(t *testing.T) {
	home := testhome.New(t)
	testhome.Git(t, home+"/clean", "worktree add ../linked")
	p := policy(t, Options{Project: home + "/linked"})
	if !reaches(p.Writable, home+"/clean/.git/packed-refs.lock") || reaches(p.Writable, home+"/clean/README.md") ||
		!reaches(p.Guarded, home+"/clean/.git/hooks") || !reaches(p.Guarded, home+"/clean/.git/config") {
		t.Errorf("writable: %q, guarded: %q", p.Writable, p.Guarded)
	}
	copied, err := shadow.Start(t.Context(), home+"/clean")
	if err != nil {
		t.Fatal(err)
	}
	if p := policy(t, Options{Project: copied.Dir()}); !reaches(p.Writable, home+"/clean/.git/objects") || reaches(p.Writable, home+"/clean/.git/hooks") {
		t.Errorf("writable from a shadow: %q", p.Writable)
	}
	testhome.Write(t, home, map[string]string{"plain/.git": "gitdir: " + home + "/clean/.git\n"})
	if p := policy(t, Options{Project: home + "/plain"}); reaches(p.Writable, home+"/clean/.git/objects") {
		t.Error("a .git file opened a repository that it is no submodule of")
	}
	testhome.Write(t, home, map[string]string{"other/.git": "gitdir: " + home + "/clean/.git/worktrees/linked\n"})
	if p := policy(t, Options{Project: home + "/other"}); reaches(p.Writable, home+"/clean/.git/objects") {
		t.Error("a copied .git file opened another repository")
	}
}

func TestASandboxInsideGatesIsRefusedWithTheWayOut(t *testing.T) {
	home := testhome.New(t)
	refused := func(line string) bool {
		_, err := New(Options{Project: home + "/app", Agent: "codex", Command: strings.Fields(line)})
		return err != nil && strings.Contains(err.Error(), "gate run -- codex --sandbox danger-full-access")
	}
	for line, want := range map[string]bool{
		"codex": true, "/opt/bin/codex exec -s workspace-write go": true, "npx @openai/codex@latest": true, "bwrap --ro-bind / / ls": true,
		"codex -s danger-full-access": false, `codex -c sandbox_mode="danger-full-access"`: false, "codex login": false, "npm test": false,
	} {
		if refused(line) != want {
			t.Errorf("%s: refused is %v", line, !want)
		}
	}
	if testhome.Write(t, home, map[string]string{".codex/config.toml": "\ufeffsandbox_mode = 'danger-full-access'\r\n"}); refused("codex") {
		t.Error("the setting is not read")
	}
}

func TestWrapKeepsTheCommandOneWord(t *testing.T) {
	if _, ok := Wrap(config.Sandbox{}, "/p", "ls"); ok {
		t.Error("wraps without being asked to")
	}
	t.Setenv("SHELL", "/usr/bin/fish")
	const project, command = "/my 'app'", "echo 'a' \"$HOME\" `b` \\' \\\\; c\n# d"
	wrapped, _ := Wrap(config.Sandbox{Wrap: true, NoNetwork: true}, project, command)
	out, err := exec.Command("sh", "-c", `printf '%s\0' `+wrapped).Output()
	words := strings.Split(string(out), "\x00")
	if want := []string{"run", "--no-hook", "--project", project, "--no-network", "--", "bash", "-c", command, ""}; err != nil || !filepath.IsAbs(words[0]) || !slices.Equal(words[1:], want) {
		t.Errorf("the shell reads %q, %v", words, err)
	}
}
