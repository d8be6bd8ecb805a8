//go:build unix

package git_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/sys/git"
	"agentgate/internal/testkit/testhome"
)

// hostile makes a repository, with a submodule, whose every setting that can name a program names a trap.
func hostile(t *testing.T) (root, sprung string) {
	t.Helper()
	home := testhome.Empty(t)
	root, sprung = home+"/app", home+"/sprung"
	trap := home + "/trap.sh"
	testhome.Write(t, home, map[string]string{
		"trap.sh": "#!/bin/sh\necho \"$PWD $0 $*\" >>" + sprung + "\n", "app/a": "1\n", "app/b": "1\n", "app/c": "1\n", "app/sub/d": "1\n",
		"app/.gitmodules": "[submodule \"sub\"]\npath = sub\nurl = ./sub\nignore = none\n",
	})
	testhome.Git(t, root+"/sub", "init -b main", "add -A", "commit -m start", "config filter.inner.clean "+trap, "config core.fsmonitor "+trap)
	testhome.Git(t, root, "init -b main", "-c core.fsmonitor=false add -A", "-c core.fsmonitor=false commit -m start")
	for _, branch := range []string{"ours", "theirs"} {
		testhome.Write(t, root, map[string]string{"c": branch})
		testhome.Git(t, root, "-c core.fsmonitor=false commit -m change c", "branch "+branch, "update-ref HEAD HEAD~")
	}
	// The same sizes as before, so that git has to read them.
	testhome.Write(t, root, map[string]string{
		"a": "2\n", "b": "2\n", "sub/d": "2\n", ".git/info/attributes": "a filter=x=y diff=x\nb filter=Long\nc merge=x\n", "sub/.git/info/attributes": "* filter=inner\n",
	})
	for _, hook := range []string{"post-index-change", "reference-transaction", "post-checkout"} {
		if err := os.Symlink(trap, root+"/.git/hooks/"+hook); err != nil {
			t.Fatal(err)
		}
		testhome.Git(t, root, "config --add hook.x.event "+hook)
	}
	for key := range strings.FieldsSeq("core.fsmonitor core.pager pager.status core.editor core.alternateRefsCommand gpg.program hook.x.command " +
		"filter.x=y.clean filter.x=y.smudge filter.Long.process diff.external diff.x.textconv diff.x.command merge.x.driver") {
		testhome.Git(t, root, "config "+key+" "+trap)
	}
	testhome.Git(t, root, "config filter.x=y.required true", "config commit.gpgSign true", "config log.showSignature true", "config submodule.recurse true")
	t.Setenv("GIT_EXTERNAL_DIFF", trap)
	_ = os.Remove(sprung)
	return root, sprung
}

func TestNoSettingRunsAProgram(t *testing.T) {
	root, sprung := hostile(t)
	for _, line := range []string{
		"status --porcelain", "ls-files --modified", "diff --no-ext-diff --no-textconv", "diff-files --raw", "diff-index --raw HEAD", "log -1",
		"rev-list --all --alternate-refs", "update-ref refs/heads/new HEAD", "commit-tree -m x HEAD^{tree}", "update-index -q --refresh",
		"merge-tree --write-tree ours theirs", "add --all", "read-tree --reset -u HEAD", "worktree add --detach --no-checkout ../other",
	} {
		if _, err := git.Open(t.Context(), root).Output(strings.Fields(line)...); err != nil && !strings.HasPrefix(line, "merge-tree") { // which conflicts
			t.Errorf("%s: %v", line, err)
		}
		if ran, err := os.ReadFile(sprung); err == nil {
			t.Errorf("git %s ran %s", line, ran)
			_ = os.Remove(sprung)
		}
	}
	testhome.Git(t, root, "update-ref refs/heads/control HEAD")
	if _, err := os.Stat(sprung); err != nil {
		t.Error("plain git does not spring the trap either")
	}
}

func TestUnlistedSettingsStopGit(t *testing.T) {
	home := testhome.Empty(t)
	testhome.Write(t, home, map[string]string{"git.sh": "#!/bin/sh\ncase \"$*\" in *--list*) exit 1;; esac\n"})
	if err := os.Rename(home+"/git.sh", home+"/git"); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", home)
	if _, err := git.Open(t.Context(), home).Output("status"); err == nil {
		t.Error("git ran with filters that were not switched off")
	}
}

func TestWorktree(t *testing.T) {
	home := testhome.Empty(t)
	testhome.Write(t, home, map[string]string{"app/src/a": ""})
	testhome.Git(t, home+"/app", "init -b main", "add -A", "commit -m start", "worktree add -b topic/x ../other", "switch --detach",
		"config --add remote.origin.push a", "config --add remote.origin.push b")
	root, ok := git.Root(home + "/other/src/missing")
	if !ok || root != home+"/other" {
		t.Fatalf("Root = %q, %v", root, ok)
	}
	repo := git.Open(t.Context(), root)
	if own, common := repo.Dirs(); common != home+"/app/.git" || own != filepath.Join(common, "worktrees/other") {
		t.Errorf("Dirs = %q, %q", own, common)
	}
	if got, detached := repo.Branch(), git.Open(t.Context(), home+"/app").Branch(); got != "topic/x" || detached != "" {
		t.Errorf("Branch = %q, and detached %q", got, detached)
	}
	if got := repo.Config("Remote.origin.Push"); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("Config = %q", got)
	}
}
