package config

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/testkit/testhome"
)

func TestARepositorysDisposableTargetsNeedTrust(t *testing.T) {
	project := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, project, map[string]string{".gate.toml": "[targets]\nproduction = ['orion']\ndisposable = ['localhost/shop']\n"})
	if p, err := (Config{}).For(project); err != nil || !slices.Contains(p.Production, "orion") || p.Disposable != nil {
		t.Errorf("before trust: %+v, %v", p, err)
	}
	if repository, err := LoadRepository(project); err != nil || repository.Trust() != nil {
		t.Fatal("not trusted:", err)
	}
	if p, err := (Config{}).For(project); err != nil || !slices.Contains(p.Production, "orion") || !slices.Contains(p.Disposable, "localhost/shop") {
		t.Errorf("after trust: %+v, %v", p, err)
	}
}

func TestATargetIsNoURL(t *testing.T) {
	testhome.Empty(t)
	if _, err := load(t, "[targets]\nproduction = ['postgres://db.example.com/shop']\n"); err == nil || !strings.Contains(err.Error(), "line 2: a target is a name") {
		t.Error(err)
	}
}
