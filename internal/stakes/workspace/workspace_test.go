package workspace_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/effect"
	"agentgate/internal/stakes/workspace"
	"agentgate/internal/testkit/testhome"
)

func open(t testing.TB, project string) *workspace.Workspace {
	w := workspace.New(t.Context())
	w.SetProject(project)
	return w
}

// measure returns the first stake of an effect, measured.
func measure(w *workspace.Workspace, e effect.Effect) effect.Stake {
	s := w.Place(e)[0]
	w.Measure(e, &s)
	return s
}

func deleting(p string) effect.Effect {
	return effect.Effect{Kind: effect.Delete, Target: p, Tree: true}
}

func lostIn(w *workspace.Workspace, s effect.Stake) string {
	var names []string
	for _, loss := range s.Lost {
		names = append(names, w.Short(loss.Path)+" "+string(loss.State))
	}
	return strings.Join(names, ", ")
}

func TestResolve(t *testing.T) {
	home := testhome.New(t)
	if err := os.Symlink("loop", home+"/app/loop"); err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{
		"app/./src//app.js": "app/src/app.js", "app/docs-link/thesis.md": "Documents/thesis.md", "app/docs-link/../other": "other",
		"app/missing/../docs-link": "Documents", "app/missing/deeper": "app/missing/deeper", "app/loop/a": "app/loop/a",
	} {
		if got := open(t, home+"/app").Resolve(home + "/" + given); got != home+"/"+want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}

func TestPlace(t *testing.T) {
	home := testhome.New(t)
	for p, want := range map[string]effect.Stake{
		home + "/app/src":                  {Zone: effect.Project, Exists: true},
		home + "/app/docs-link":            {Zone: effect.Project, Exists: true},
		home + "/app/docs-link/":           {Zone: effect.Home, Exists: true},
		home + "/app/data/dev.sqlite":      {Zone: effect.Project, Exists: true, Precious: true},
		home + "/app/.git/hooks/new":       {Zone: effect.Project, Guard: effect.GitHooks},
		home + "/.bashrc":                  {Zone: effect.Home, Exists: true, Guard: effect.Startup},
		home + "/.config/gate/config.toml": {Zone: effect.Home, Guard: effect.GateFiles},
		home + "/.cache/pip":               {Zone: effect.Temp, Exists: true},
		home:                               {Zone: effect.Home, Exists: true, Vital: true},
		"/dev/sdz9":                        {Zone: effect.Disk},
		"/srv/never-there":                 {Zone: effect.System},
	} {
		got := open(t, home+"/app").Place(deleting(p))[0]
		if got.Zone != want.Zone || got.Exists != want.Exists || got.Guard != want.Guard || got.Vital != want.Vital || got.Precious != want.Precious {
			t.Errorf("%s: got %+v, want %+v", p, got, want)
		}
		if got.Cost.Result != effect.NotKnown {
			t.Errorf("%s has a cost before it was measured", p)
		}
	}
}

func TestMeasureADeletion(t *testing.T) {
	app := testhome.New(t) + "/app"
	for p, want := range map[string]string{
		"docs": "", "dist": "", "node_modules": "", "missing": "", ".git/index.lock": "",
		"src": "src/app.js modified", "notes": "notes untracked", "data": "data ignored", ".git": ".git history", "**/dr*.md": "notes/draft.md untracked",
	} {
		w, result := open(t, app), effect.SomethingAtStake
		if want == "" {
			result = effect.NothingAtStake
		}
		if s := measure(w, deleting(app+"/"+p)); lostIn(w, s) != want || s.Cost.Result != result {
			t.Errorf("%s: lost %q with %+v, want %q", p, lostIn(w, s), s.Cost, want)
		}
	}
}

func TestMeasureAGitCommand(t *testing.T) {
	home := testhome.New(t)
	for _, c := range []struct {
		repo string
		op   effect.GitOp
		want effect.Result
	}{
		{"app", effect.GitOp{Action: effect.Overwrite}, effect.SomethingAtStake},
		{"clean", effect.GitOp{Action: effect.Overwrite}, effect.NothingAtStake},
		{"app", effect.GitOp{Action: effect.Overwrite, Paths: []string{home + "/app/docs"}}, effect.NothingAtStake},
		{"app", effect.GitOp{Action: effect.Clean, Untracked: true, Dirs: true}, effect.SomethingAtStake},
		{"app", effect.GitOp{Action: effect.DropBranch, Refs: []string{"spike"}}, effect.SomethingAtStake},
		{"app", effect.GitOp{Action: effect.DropBranch, Refs: []string{"done"}}, effect.NothingAtStake},
		{"app", effect.GitOp{Action: effect.DropStash}, effect.SomethingAtStake},
		{"app", effect.GitOp{Action: effect.Push, Refs: []string{"HEAD:main"}}, effect.SomethingAtStake},
		{"app", effect.GitOp{Action: effect.Push}, effect.NothingAtStake},
		{"other", effect.GitOp{Action: effect.Overwrite}, effect.NotKnown},
	} {
		if s := measure(open(t, home+"/app"), effect.Effect{Kind: effect.Git, Target: home + "/" + c.repo, Op: &c.op}); s.Cost.Result != c.want {
			t.Errorf("%s in %s: got %+v, want %d", c.op.Action, c.repo, s.Cost, c.want)
		}
	}
}

func TestABrokenRepositoryIsNotKnown(t *testing.T) {
	clean := testhome.New(t) + "/clean"
	testhome.Write(t, clean, map[string]string{".git/index": "not an index"})
	if s := measure(open(t, clean), deleting(clean+"/docs")); s.Cost.Result != effect.NotKnown || !strings.Contains(s.Cost.Why(), "git status") {
		t.Errorf("got %+v", s.Cost)
	}
}

func TestGlob(t *testing.T) {
	app := testhome.New(t) + "/app"
	for pattern, want := range map[string][]string{
		"src/*.js": {"src/app.js", "src/util.js"}, "*/guide.md": {"docs/guide.md"}, "*env": nil, ".e?v": {".env"}, "db/[[:alpha:]]resh.sql": {"db/fresh.sql"},
	} {
		w := open(t, app)
		got := w.Glob(app + "/" + pattern)
		for i := range got {
			got[i] = w.Short(got[i])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}
