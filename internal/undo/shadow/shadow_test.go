//go:build unix

package shadow

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
	"agentgate/internal/undo/store"
)

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// start makes a repository, runs the person's script in it, and runs the agent's in a shadow of it.
func start(t *testing.T, person, agent string) Shadow {
	main := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, main, map[string]string{"a": "a\n", "src/b": "b\n", "far/c": "c\n", ".gitignore": ".env\ndata/\ndist/\n*.log\n"})
	sh(t, main, "git init -q -b main; git add .; git commit -qm start; "+person)
	s, err := Start(t.Context(), main)
	testtree.Must(t, err)
	sh(t, s.Dir(), agent)
	return s
}

func accept(t *testing.T, s Shadow) (clashes []string, err error) {
	result, err := s.Result(t.Context())
	testtree.Must(t, err)
	to := store.Open(config.Snapshot{})
	a, err := s.Accept(t.Context(), to, result)
	if err != nil {
		return nil, err
	}
	_, err = to.Restore(t.Context(), a.Restoration)
	a.Finish()
	return a.Clashes, err
}

func TestAcceptBringsTheWorkOver(t *testing.T) {
	const status = "git status --porcelain --ignored -uall; "
	for name, c := range map[string]struct {
		person, agent, look, want string
		clashes                   []string
	}{
		"beside the person's edit": {"echo mine >a", "echo new >src/b; chmod +x src/b; ln -s a link", status + "test -x src/b; cat link", " M a\nA  link\nM  src/b\nmine\n", nil},
		"an emptied folder goes":   {"", "git rm -qr far", "ls", "a\nsrc\n", nil},
		"a file becomes a folder":  {"", "rm a; mkdir a; echo 1 >a/x; rm -r src; echo 2 >src", status, "D  a\nA  a/x\nA  src\nD  src/b\n", nil},
		"ignored data":             {"", "mkdir data dist; echo 1 >data/out.csv; echo 2 >.env; echo 3 >dist/x; echo 4 >x.log", status, "!! .env\n!! data/out.csv\n", nil},
		"into the person's data":   {"mkdir data; echo mine >data/own", "mkdir data; echo 1 >data/out.csv", "cat data/*", "1\nmine\n", nil},
		"the person's own stays":   {"echo mine >.env", "echo theirs >.env; echo new >a", "cat .env a", "mine\nnew\n", []string{".env"}},
		"a copy is no clash":       {"echo same >.env", "echo same >.env", "cat .env", "same\n", nil},
		"not through a link":       {"mkdir ../elsewhere; ln -s ../elsewhere data", "mkdir data; echo 1 >data/x", "ls ../elsewhere", "", []string{"data/x"}},
		"outside a sparse cone":    {"git sparse-checkout set src", "mkdir new; echo 1 >new/x", status + "cat new/x; git ls-files far", "A  new/x\n1\nfar/c\n", nil},
		"with git's line endings":  {"git config core.autocrlf true", "echo 1 >new", "cat new", "1\r\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, c.person, c.agent)
			for range 2 { // as after a kill before the shadow was deleted
				clashes, err := accept(t, s)
				testtree.Must(t, err)
				if got := sh(t, s.Main, c.look); got != c.want || !slices.Equal(clashes, c.clashes) {
					t.Errorf("got %q and the clashes %q, want %q and %q", got, clashes, c.want, c.clashes)
				}
			}
		})
	}
}

func TestAConflictChangesNothing(t *testing.T) {
	for _, c := range []struct{ meanwhile, agent, want string }{
		{"echo mine >a", "echo theirs >a", "uncommitted work"},
		{"echo mine >a; git commit -qam mine", "echo theirs >a", "new commits in a"},
		{"echo mine >new", "echo theirs >new", "conflict with new"},
		{"echo mine >far/own", "rm -r far; echo theirs >far", "conflict with far"},
		{"", "git init -q sub; git -C sub commit -q --allow-empty -m x", "repository of its own"},
	} {
		s := start(t, "", c.agent+"; echo 1 >other")
		sh(t, s.Main, c.meanwhile)
		before, staged := testtree.Read(t, s.Main), sh(t, s.Main, "git ls-files --stage")
		if _, err := accept(t, s); err == nil || !strings.Contains(err.Error(), c.want) || sh(t, s.Main, "git ls-files --stage") != staged {
			t.Errorf("%s: %v, want %q and the index as it was", c.agent, err, c.want)
		}
		testtree.Same(t, testtree.Read(t, s.Main), before)
	}
}

func TestAShadowIsListedLockedAndRemoved(t *testing.T) {
	s := start(t, "", "chmod 555 src")
	if main, ok := MainTree(s.Dir()); !ok || main != s.Main {
		t.Errorf("MainTree = %q, %t", main, ok)
	}
	lock, err := s.Lock()
	testtree.Must(t, err)
	if _, err := s.Lock(); err == nil {
		t.Error("it was locked twice")
	}
	if listed, err := List(); err != nil || len(listed) != 1 || listed[0].ID != s.ID {
		t.Errorf("List = %v, %v", listed, err)
	}
	testtree.Must(t, lock.Close(), s.Remove(t.Context()))
	if listed, _ := List(); len(listed) > 0 || strings.Contains(sh(t, s.Main, "git worktree list"), s.ID) {
		t.Error("it is still there")
	}
}
