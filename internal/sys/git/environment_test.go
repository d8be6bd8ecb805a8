//go:build unix

package git_test

import (
	"os"
	"slices"
	"strconv"
	"testing"

	"agentgate/internal/sys/git"
	"agentgate/internal/testkit/testhome"
)

func TestSettingsFromTheEnvironmentAreSeenAndRunNothing(t *testing.T) {
	root, sprung := hostile(t)
	trap := root + "/../trap.sh"
	testhome.Write(t, root, map[string]string{".git/info/attributes": "a filter=counted\nb filter=global\n", "../global": "[filter \"global\"]\nclean = " + trap + "\n"})
	t.Setenv("GIT_CONFIG_GLOBAL", root+"/../global")
	t.Setenv("GIT_CONFIG_PARAMETERS", "'core.fsmonitor'='"+trap+"'")
	t.Setenv("GIT_CONFIG_COUNT", "3")
	for i, setting := range [][2]string{{"filter.counted.clean", trap}, {"core.fsmonitor", trap}, {"alias.wipe", "reset --hard"}} {
		t.Setenv("GIT_CONFIG_KEY_"+strconv.Itoa(i), setting[0])
		t.Setenv("GIT_CONFIG_VALUE_"+strconv.Itoa(i), setting[1])
	}
	repo := git.Open(t.Context(), root)
	if _, err := repo.Output("status", "--porcelain"); err != nil || !slices.Contains(repo.Config("alias.wipe"), "reset --hard") {
		t.Errorf("the alias is %q: %v", repo.Config("alias.wipe"), err)
	}
	if specials, err := repo.Specials(); err != nil || len(specials) != 1 || !specials[0].Submodule {
		t.Errorf("%+v, %v", specials, err)
	}
	if ran, err := os.ReadFile(sprung); err == nil {
		t.Errorf("git ran %s", ran)
	}
}

func TestAPlainIndexNeedsNoGit(t *testing.T) {
	root := testhome.New(t) + "/app"
	t.Setenv("PATH", "")
	if specials, err := git.Open(t.Context(), root).Specials(); err != nil || specials != nil {
		t.Errorf("%+v, %v", specials, err)
	}
}
