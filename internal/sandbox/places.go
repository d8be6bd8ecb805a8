package sandbox

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"agentgate/internal/config"
	"agentgate/internal/host"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/seal"
	"agentgate/internal/sys/state"
	"agentgate/internal/undo/store"
)

// gateDirs lists Gate's own folders, in which only what prepareHook names is writable.
func gateDirs() []string {
	return slices.Concat(state.KillDirs(), state.TeamDirs(), []string{state.ConfigPath(), config.Path(), state.Path(), state.ServerDir()})
}

// prepareHook returns the folders that a hook writes to. It makes them, and
// all that a hook reads: Landlock can open only what exists at the start, and
// a kill or a release that comes later must be seen.
func prepareHook() []string {
	_, _ = seal.Key(state.KeyPath("ledger")) // the hook reports a key that it cannot use
	makeDirs(slices.Concat(state.KillDirs(), state.TeamDirs(), below(state.Path(), "releases", "grants", "away", "trust", "remote"), []string{state.ConfigPath()}))
	return append(makeDirs(below(state.Path(), "ledger", "runs", "seen", "held")), store.Prepare()...)
}

// hidden lists what a confined command may not read.
func hidden(home string, agent *host.Descriptor, noHook bool) []string {
	// Saved content can hold a key that was once deleted.
	paths := []string{state.ServerDir(), store.ContentDir(), state.Path("backups")}
	if noHook {
		paths = append(paths, state.KeyPath(), state.Path("ledger"), config.Path())
	}
	for _, secret := range wellknown.HomeSecrets() {
		hookNeeds := !noHook && strings.HasPrefix(secret, ".pushary/")
		if hookNeeds || slices.Contains(agent.Secrets, secret) || slices.Contains(agent.Sandbox.SignIn, secret) {
			continue
		}
		paths = append(paths, filepath.Join(home, secret))
		if rest, ok := strings.CutPrefix(secret, ".config/"); ok {
			paths = append(paths, filepath.Join(xdg.ConfigHome, rest))
		}
	}
	// Keys that a dotfile manager keeps elsewhere, and links to from here.
	links, _ := filepath.Glob(filepath.Join(home, ".ssh", "*"))
	for _, link := range links {
		if target := resolve(link); !within(resolve(filepath.Dir(link)), target) && wellknown.Secrecy(filepath.ToSlash(link)) == wellknown.Secret {
			paths = append(paths, target)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// guarded lists what would let a command run code outside later, or take the hook away. Any host
// may be the next to open the project, but only the agent's own folder is writable.
func guarded(project string, agent *host.Descriptor) []string {
	paths := below(project, ".gate.toml", ".gateignore", ".sidecarignore", ".git/hooks", ".git/config")
	for _, h := range host.All() {
		for _, path := range hookSettings(h) {
			if !filepath.IsAbs(path) {
				paths = append(paths, filepath.Join(project, path))
			} else if h == agent {
				paths = append(paths, path)
			}
		}
	}
	paths = resolveAll(paths)
	slices.Sort(paths)
	return slices.Compact(paths)
}

func tempDirs() []string { return []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"} }

// caches lists the build caches of the tools that are installed. It leaves out
// the folders that those tools put on PATH.
func caches(home string) (dirs []string) {
	cache, _ := os.UserCacheDir()
	goPath, _, _ := strings.Cut(cmp.Or(os.Getenv("GOPATH"), home+"/go"), string(os.PathListSeparator))
	cargo, gradle := cmp.Or(os.Getenv("CARGO_HOME"), home+"/.cargo"), cmp.Or(os.Getenv("GRADLE_USER_HOME"), home+"/.gradle")
	pnpm := filepath.Join(xdg.DataHome, "pnpm/store")
	if runtime.GOOS == "darwin" {
		pnpm = home + "/Library/pnpm/store"
	}
	for _, c := range []struct{ tool, variable, dir string }{
		{"go", "GOCACHE", cache + "/go-build"}, {"go", "GOMODCACHE", goPath + "/pkg/mod"}, {"go", "", goPath + "/pkg/sumdb"},
		{"golangci-lint", "GOLANGCI_LINT_CACHE", cache + "/golangci-lint"},
		{"npm", "npm_config_cache", home + "/.npm"}, {"npm", "", cache + "/node-gyp"},
		{"yarn", "YARN_CACHE_FOLDER", cache + "/yarn"}, {"yarn", "", home + "/.yarn/berry"}, {"pnpm", "", pnpm}, {"pnpm", "", cache + "/pnpm"},
		{"bun", "BUN_INSTALL_CACHE_DIR", home + "/.bun/install/cache"}, {"deno", "DENO_DIR", cache + "/deno"},
		{"pip3", "PIP_CACHE_DIR", cache + "/pip"}, {"uv", "UV_CACHE_DIR", home + "/.cache/uv"}, {"poetry", "POETRY_CACHE_DIR", cache + "/pypoetry"},
		{"cargo", "", cargo + "/registry"}, {"cargo", "", cargo + "/git"}, {"ccache", "CCACHE_DIR", cache + "/ccache"}, {"zig", "", cache + "/zig"},
		{"java", "", home + "/.m2/repository"}, {"java", "", gradle + "/caches"}, {"java", "", gradle + "/wrapper"},
		{"java", "", gradle + "/daemon"}, {"java", "", gradle + "/native"}, {"java", "", gradle + "/.tmp"},
		{"dotnet", "NUGET_PACKAGES", home + "/.nuget/packages"}, {"composer", "COMPOSER_CACHE_DIR", cache + "/composer"},
	} {
		dir := cmp.Or(os.Getenv(c.variable), c.dir)
		if _, err := exec.LookPath(c.tool); err == nil && filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// expand reads a leading ~ as home, since no shell does so for the config.
func expand(paths []string, home string) (expanded []string) {
	for _, path := range paths {
		if path == "~" || strings.HasPrefix(path, "~/") {
			path = home + path[1:]
		}
		expanded = append(expanded, path)
	}
	return expanded
}

func below(dir string, names ...string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
