package policycache

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestFreshness(t *testing.T) {
	cache := &Cache{Dir: t.TempDir()}
	save := func() {
		if err := cache.SavePolicy([]byte("{}")); err != nil {
			t.Fatal(err)
		}
	}
	wantAfter := func(t *testing.T, wait time.Duration, want bool) {
		time.Sleep(wait)
		if policy, fresh, err := cache.Policy(); fresh != want || string(policy) != "{}" || err != nil {
			t.Errorf("after %v: got %s, %v, %v", wait, policy, fresh, err)
		}
	}
	save()
	synctest.Test(t, func(t *testing.T) { // whose clock starts in 2000, and so has jumped back
		wantAfter(t, 0, false)
		save()
		wantAfter(t, lifetime-1, true)
		wantAfter(t, 1, false)
	})
}

func TestUnusableCopies(t *testing.T) {
	cache := &Cache{Dir: t.TempDir()}
	for content, want := range map[string]string{"": "policy.json", `{"version":1,"pol`: "policy.json", `{"version":2}`: "upgrade Gate", `{"version":1,"policy":{}}`: ""} {
		if err := os.WriteFile(filepath.Join(cache.Dir, "policy.json"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, fresh, err := cache.Policy(); fresh || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, %v", content, fresh, err)
		}
	}
}

func TestPrivateAndKeyed(t *testing.T) {
	if ID("a", "bc") == ID("ab", "c") || ID("a", "b") == ID("a", "c") {
		t.Error("accounts share an ID")
	}
	cache := &Cache{Dir: filepath.Join(t.TempDir(), "account")}
	if err := cache.SavePolicy([]byte("{}")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{cache.Dir, filepath.Join(cache.Dir, "policy.json")} {
		if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
}

func TestManyWritersLoseNothing(t *testing.T) {
	cache := &Cache{Dir: filepath.Join(t.TempDir(), "account")}
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() {
			saved := cache.SavePolicy(fmt.Appendf(nil, "%q", strings.Repeat("x", i*5000)))
			killed := cache.SetKilled(fmt.Sprint("../run ", i), true)
			if _, fresh, err := cache.Policy(); !fresh || saved != nil || killed != nil {
				t.Errorf("fresh %v; errors %v, %v, %v", fresh, err, saved, killed)
			}
		})
	}
	all.Wait()
	if got := len(cache.kills()); got != 20 || cache.Killed("other") {
		t.Errorf("%d kills remembered, want 20", got)
	}
	if err := cache.ReplaceKills("../run 3"); err != nil || len(cache.kills()) != 1 || !cache.Killed("../run 3") {
		t.Errorf("after ReplaceKills: %v, %v", cache.kills(), err)
	}
}
