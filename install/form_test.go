//go:build unix

package install

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"agentgate/internal/host"
	"agentgate/internal/testkit/testhome"
)

func named(name string) Host { return newHost(host.Named(name)) }

func TestEveryFormIsInstalledOnceAndLeavesNothing(t *testing.T) {
	eachHost(t, func(t *testing.T, h Host) {
		do(t, h.Install, Options{Binary: "/old/gate", Wait: 90 * time.Second})
		do(t, h.Install, usual())
		if again, err := h.Install(usual()); again != nil || err != nil {
			t.Errorf("a second install gives %d changes, %v", len(again), err)
		}
		status := h.Inspect(t.Context(), usual())
		if !h.Registered() || status.Wait != 90*time.Second || !strings.Contains(fmt.Sprint(status.Problems), "/opt/gate/gate") {
			t.Errorf("want the wait kept, and the missing binary found: %+v", status)
		}
		do(t, h.Uninstall, Options{})
		_ = filepath.WalkDir(filepath.Dir(h.userFile()), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				t.Errorf("%s is left: %v", path, err)
			}
			return nil
		})
	})
}

func TestAWaitIsCutToWhatTheHostAllows(t *testing.T) {
	testhome.Empty(t)
	for name, want := range map[string]string{"kimi": "--deadline 595s", "cline": "--deadline 115s", "pi": `"3600s"`} {
		do(t, named(name).Install, Options{Binary: "gate", Wait: time.Hour})
		if text := textOf(t, named(name).userFile()); !strings.Contains(text, want) {
			t.Errorf("no %s in\n%s", want, text)
		}
	}
}

func TestKimisConfigKeepsAllElse(t *testing.T) {
	const mine = "# mine\nnote = '''\n[[hooks]]\n'''\n\n[[hooks]] # lint\nevent = 'PreToolUse'\ncommand = 'lint'\n"
	const later = "\n# the models\n[models.a]\nx = 1\n"
	for _, newline := range []string{"\n", "\r\n"} {
		testhome.Empty(t)
		h, saved := named("kimi"), strings.NewReplacer("\n", newline).Replace
		put(t, h.userFile(), "\ufeff"+saved(mine))
		do(t, h.Install, usual())
		put(t, h.userFile(), textOf(t, h.userFile())+saved(later))
		if again, err := h.Install(usual()); again != nil || err != nil {
			t.Errorf("a second install gives %d changes, %v", len(again), err)
		}
		do(t, h.Uninstall, Options{})
		if got := textOf(t, h.userFile()); got != saved(mine+later) {
			t.Errorf("got %q", got)
		}
	}
}

func TestKimisOtherConfigs(t *testing.T) {
	testhome.Empty(t)
	h := named("kimi")
	for text, want := range map[string]string{
		"hooks = []\n[a]\nb = 1":                       "<nil>",
		`hooks = [{event = "Stop", command = "lint"}]`: "write each as a [[hooks]] table",
		"[a": "cannot be read as TOML",
	} {
		put(t, h.userFile(), text)
		if _, err := h.Install(usual()); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
	if _, err := h.Install(Options{Binary: "gate", Project: t.TempDir()}); err == nil || !strings.Contains(err.Error(), "without --project") {
		t.Errorf("for a project: %v", err)
	}
}

func TestAFileOfGatesOwn(t *testing.T) {
	for _, name := range []string{"opencode", "pi", "cline"} {
		testhome.Empty(t)
		h := named(name)
		put(t, h.userFile(), "# the person's\n")
		if _, err := h.Install(usual()); err == nil || !strings.Contains(err.Error(), "not Gate's") {
			t.Errorf("%s: another's file gives %v", name, err)
		}
		if changes, err := h.Uninstall(Options{}); changes != nil || err != nil {
			t.Errorf("%s: uninstall gives %d changes, %v", name, len(changes), err)
		}
		put(t, h.userFile(), "")
		do(t, h.Install, usual())
		edited := func() bool {
			return strings.Contains(fmt.Sprint(h.Inspect(t.Context(), usual()).Problems), "has been edited")
		}
		if edited() {
			t.Errorf("%s: a new file counts as edited", name)
		}
		if put(t, h.userFile(), strings.Replace(textOf(t, h.userFile()), "\n", "\nexit\n", 1)); !edited() {
			t.Errorf("%s: an edit is not found", name)
		}
		if do(t, h.Install, usual()); edited() {
			t.Errorf("%s: install does not mend it", name)
		}
	}
}

func TestGateJoinsTheEventsThatHideDroidsSettings(t *testing.T) {
	home, h := testhome.Empty(t), named("droid")
	file := filepath.Join(home, ".factory/hooks.json")
	const theirs = `{"PreToolUse":[{"hooks":[{"type":"command","command":"lint"}]}]}`
	hidden := func() bool {
		return strings.Contains(fmt.Sprint(h.Inspect(t.Context(), usual()).Problems), "hides Gate's")
	}
	do(t, h.Install, usual())
	if put(t, file, theirs); !hidden() {
		t.Error("the hidden hook is not reported")
	}
	do(t, h.Install, usual())
	if text := textOf(t, file); hidden() || !callsGate(gjson.Get(text, "PreToolUse.1.hooks.0.command").Str) || gjson.Get(text, "Stop").Exists() {
		t.Error(text)
	}
	put(t, file, textOf(t, file)+"\n")
	if do(t, h.Uninstall, Options{}); textOf(t, file) != theirs+"\n" {
		t.Error(textOf(t, file))
	}
}
