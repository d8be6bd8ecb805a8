package gate_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agentgate/gate"
	"agentgate/internal/testkit/testhome"
)

// foldedDisk names, to the copy of the test that runs in a namespace of its own, the mount that ignores case.
const foldedDisk = "TEST_FOLDED_DISK"

// onFoldedDisk runs the test again with a fresh exFAT image as its temporary folder, and reports whether
// this is that run. The mount, its loop device and its driver all end with the namespaces.
func onFoldedDisk(t *testing.T) bool {
	t.Helper()
	if os.Getenv(foldedDisk) != "" {
		return true
	}
	const script = `truncate -s 64M "$1/image" && mkfs.exfat "$1/image" >/dev/null && mkdir "$1/disk" &&
		mount -t exfat-fuse -o loop "$1/image" "$1/disk" || exit
		echo mounted; TMPDIR=$1/disk GOTMPDIR=$1/disk ` + foldedDisk + `=$1/disk "$2" -test.v -test.run "^$3\$"; umount "$1/disk"`
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), "unshare", "--mount", "--pid", "--kill-child", "sh", "-c", script, "sh", t.TempDir(), self, t.Name()).CombinedOutput()
	if !strings.Contains(string(out), "mounted\n") && os.Getenv("GATE_TEST_ALL") == "" {
		t.Skipf("this needs root, exfat-fuse and exfatprogs: %v: %s", err, out)
	}
	if !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v: %s", err, out)
	}
	return false
}

func TestADiskThatIgnoresCase(t *testing.T) {
	if !onFoldedDisk(t) {
		return
	}
	home := testhome.Empty(t)
	app := home + "/app"
	testhome.Write(t, app, map[string]string{"src/app.js": "1", "docs/guide.md": "1", "lib/Util.js": "1", "Éte/a.md": "1"})
	testhome.Git(t, app, "init -b main", "add -A", "commit -m start")
	for _, step := range [][2]string{{"lib", "moving"}, {"moving", "Lib"}} { // git goes on calling it lib
		if err := os.Rename(app+"/"+step[0], app+"/"+step[1]); err != nil {
			t.Fatal(err)
		}
	}
	testhome.Write(t, home, map[string]string{
		"app/notes/draft.md": "a draft", "app/src/app.js": "22", "app/Lib/Util.js": "22", "app/Éte/a.md": "22", ".local/state/gate/keys/login.json": "{}",
	})
	if _, err := os.Stat(app + "/NOTES"); err != nil {
		t.Fatal("the disk does not ignore case:", err)
	}
	expect(t, home, gate.Policy{}, []row{
		{sh("rm -rf Notes"), gate.Ask, "unsaved-work"},
		{sh("rm -rf .GIT"), gate.Ask, "unsaved-work"},
		{sh("rm SRC/App.JS"), gate.Ask, "unsaved-work"},
		{sh("rm -r éTE"), gate.Ask, "unsaved-work"},
		{sh("rm -r Lib"), gate.Ask, "unsaved-work"},
		{sh("rm lib/util.js"), gate.Ask, "unsaved-work"},
		{sh("cd ~/APP/Src && git checkout ."), gate.Ask, "unsaved-work"},
		{gate.Action{Kind: gate.RunCommand, Shell: gate.PowerShell, Command: "Remove-Item -Recurse NOTE*"}, gate.Ask, "unsaved-work"},
		{onFile(gate.ReadFile, home+"/.local/state/Gate/Keys/login.json"), gate.Ask, "gate-keys"},
		{onFile(gate.WriteFile, home+"/.config/Gate/config.toml"), gate.Ask, "gate-files"},
		{sh("rm -rf ~/../DEV"), gate.Deny, "wipe"},
		{sh("rm -r Docs; echo x > ~/App/new.txt"), gate.Pass, ""},
	})
	expect(t, home, gate.Policy{Rules: []gate.Rule{{Verdict: gate.Deny, Path: "docs"}}}, []row{{sh("cat DOCS/guide.md"), gate.Deny, "rule"}})
	if got := filesOf(judge(t, app, gate.Policy{}, sh("rm NOTES/Draft.md")), app); !slices.Equal(got, []string{"notes/draft.md"}) {
		t.Errorf("the files to save are %q", got)
	}
}
