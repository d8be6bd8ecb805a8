package connect

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"agentgate/internal/config"
	"agentgate/internal/fleet"
	"agentgate/internal/sys/deadline"
	"agentgate/internal/sys/detach"
	"agentgate/internal/sys/state"
	"agentgate/policycache"
)

// WatchCommand is the hidden subcommand that runs Watch.
const WatchCommand = "watch-kill"

const (
	idleLimit    = 2 * time.Hour // how long the watcher outlives the last tool call
	startingWait = time.Second   // how long a call waits for a new watcher to hear from the server
)

// openLock opens the file that a live watcher holds locked.
func openLock(cache *policycache.Cache) (*os.File, error) {
	if err := state.MakeDir(cache.Dir); err != nil {
		return nil, err
	}
	return os.OpenFile(filepath.Join(cache.Dir, "watcher.lock"), os.O_RDWR|os.O_CREATE, 0o600)
}

// pulsePath is the file through which hooks and the watcher speak. It is empty
// until the watcher has tried the server once. After that hooks touch it, so its
// time is that of the last tool call. Removing it ends the watcher.
func pulsePath(cache *policycache.Cache) string { return filepath.Join(cache.Dir, "watcher.pulse") }

// watchable reports whether a watcher should run. A person's own server is
// watched from the first call. Pushary's users send nothing until a risky one.
func (a Account) watchable() bool {
	cache := a.Cache()
	if cache.Watchable() {
		return true
	}
	return a.own && !a.Ntfy && a.URL != PusharyURL && !cache.Unwatchable()
}

// KeepWatching starts the watcher if it is needed. It is for gate run, inside whose sandbox no hook can.
func KeepWatching(cfg config.Config) {
	if account, err := Find(cfg); err == nil && !cfg.Offline {
		keepWatching(account)
	}
}

// keepWatching starts the watcher if none runs, and reports whether one is still
// starting. A failure only leaves kills to the next risky call.
func keepWatching(account Account) (starting bool) {
	if !account.watchable() {
		return false
	}
	pulse := pulsePath(account.Cache())
	if lock, err := openLock(account.Cache()); err == nil {
		free, _ := state.LockShared(lock) // or a call beside this one would take it for a live watcher, and not wait
		free = free && os.WriteFile(pulse, nil, 0o600) == nil
		lock.Close()
		if free {
			return startWatcher(account) == nil
		}
	}
	info, err := os.Stat(pulse)
	if err != nil {
		return false
	}
	now := time.Now()
	if info.Size() > 0 {
		_ = os.Chtimes(pulse, now, now) // at worst the watcher ends early, and the next call starts another
		return false
	}
	return now.Sub(info.ModTime()).Abs() < startingWait
}

// awaitWatcher keeps a call from slipping past a kill that was set while nobody watched.
func awaitWatcher(ctx context.Context, cache *policycache.Cache) {
	ctx, cancel := deadline.Share(ctx, 2, startingWait)
	defer cancel()
	for ctx.Err() == nil {
		if info, err := os.Stat(pulsePath(cache)); err != nil || info.Size() > 0 {
			return
		}
		time.Sleep(2 * time.Millisecond)
	}
}

// spawn starts a hidden command with none of the hook's streams, which the host would wait on.
func spawn(account Account, command string) error {
	cmd, err := detach.Gate(command)
	if err != nil {
		return err
	}
	if account.Saved() {
		cmd.Env = slices.DeleteFunc(cmd.Env, func(setting string) bool { return strings.HasPrefix(setting, "GATE_KEY=") })
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // gate mcp lives long enough to gather dead children
	return nil
}

// startWatcher is replaced by tests, whose executable is not gate.
var startWatcher = spawnWatcher

func spawnWatcher(account Account) error { return spawn(account, WatchCommand) }

// Watch follows the server's kill state and team policy, and sends the reports that this turns on, until no hook has run for a long time,
// the key is revoked, the account changes or goes offline, or the person logs
// out. It returns at once if another watcher runs.
func Watch(ctx context.Context, cfg config.Config) error {
	account, err := Find(cfg)
	if err != nil || cfg.Offline || account.Ntfy {
		return err
	}
	lock, err := openLock(account.Cache())
	if err != nil {
		return err
	}
	defer lock.Close()
	if mine, err := state.Lock(lock, false); !mine {
		return err
	}
	pulse := pulsePath(account.Cache())
	if err := os.WriteFile(pulse, nil, 0o600); err != nil {
		return err
	}
	heard := sync.OnceFunc(func() { _ = os.Truncate(pulse, 1) }) // which cannot bring back a file that was removed
	defer heard()

	var helpers sync.WaitGroup
	defer helpers.Wait() // so that none outlives the lock
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	helpers.Go(func() {
		defer stop()
		awaitDisuse(ctx, account, idleLimit)
	})
	server, err := account.server(ctx, cfg)
	if err == nil {
		server.Heard = heard
		if account.Saved() || !exists(loginPath()) { // a key from a repository's variable gets no reports of other projects
			reporter := fleet.Reporter{Server: server, Team: account.team().load}
			helpers.Go(func() { reporter.Run(ctx) })
		}
		return server.Watch(ctx)
	}
	// Hold the lock a while, or every tool call would raise the keychain's prompt anew.
	heard()
	select {
	case <-ctx.Done():
	case <-time.After(5 * time.Minute):
	}
	return err
}

// awaitDisuse returns once the watcher has no more reason to run. It times
// idleness itself, so that a jump of the clock neither ends nor prolongs it.
func awaitDisuse(ctx context.Context, account Account, idle time.Duration) {
	var touched time.Time
	for active := time.Now(); time.Since(active) < idle; {
		info, err := os.Stat(pulsePath(account.Cache()))
		if err != nil || !inForce(account) {
			return
		}
		if !info.ModTime().Equal(touched) {
			touched, active = info.ModTime(), time.Now()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(time.Second, idle/4)):
		}
	}
}

func inForce(account Account) bool {
	cfg, _ := config.Load() // a half-edited config is no reason to stop hearing of kills
	current, _ := Find(cfg)
	return !cfg.Offline && current.id == account.id
}

// forget ends an account's watcher and removes all that its server said.
func forget(cache *policycache.Cache) error {
	_ = os.Remove(pulsePath(cache)) // there may be none
	err := os.RemoveAll(cache.Dir)
	// Windows cannot remove the lock until the watcher has noticed, and let go of it.
	for tries := 30; err != nil && tries > 0 && runtime.GOOS == "windows"; tries-- {
		time.Sleep(100 * time.Millisecond)
		err = os.RemoveAll(cache.Dir)
	}
	return err
}
