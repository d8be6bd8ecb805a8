package connect

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"agentgate/internal/config"
	"agentgate/internal/sys/state"
	"agentgate/policycache"
	"agentgate/remote"
)

// WatchCommand is the hidden subcommand that runs Watch.
const WatchCommand = "watch-kill"

// idleLimit is how long the watcher outlives the last tool call.
const idleLimit = 2 * time.Hour

// LocalSwitch holds the kills that gate kill sets, which no server can lift.
func LocalSwitch() *policycache.Cache { return &policycache.Cache{Dir: state.Path("kill")} }

// openLock opens the file that a live watcher holds locked. Hooks touch it, so
// its time is that of the last tool call.
func openLock(cache *policycache.Cache) (*os.File, error) {
	return os.OpenFile(filepath.Join(cache.Dir, "watcher.lock"), os.O_RDWR|os.O_CREATE, 0o600)
}

// keepWatching starts the watcher if the server can be watched and none runs.
// It does not wait for it, and a failure only leaves kills to the next risky call.
func keepWatching(cache *policycache.Cache) {
	if !cache.Watchable() {
		return
	}
	lock, err := openLock(cache)
	if err != nil {
		return
	}
	now := time.Now()
	_ = os.Chtimes(lock.Name(), now, now)
	free, _ := state.Lock(lock, false)
	lock.Close()
	if free {
		_ = startWatcher()
	}
}

// spawn starts the watcher with none of the hook's streams, which the host would wait on.
func spawn() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, WatchCommand)
	cmd.Dir = filepath.VolumeName(program) + string(filepath.Separator) // so that it pins no project
	cmd.SysProcAttr = detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}

// startWatcher is replaced by tests, whose executable is not gate.
var startWatcher = spawn

// Watch follows the server's kill state until no hook has run for a long time,
// the account changes or goes offline, or its folder is gone. It returns at
// once if another watcher runs.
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
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		awaitDisuse(ctx, lock, account, idleLimit)
	}()
	approver, err := account.Dial(ctx, cfg)
	if server, ok := approver.(*remote.Pushary); ok {
		return server.Watch(ctx)
	}
	// Hold the lock a while, or every tool call would raise the keychain's prompt anew.
	select {
	case <-ctx.Done():
	case <-time.After(5 * time.Minute):
	}
	return err
}

// awaitDisuse returns once the watcher has no more reason to run. It times
// idleness itself, so that a jump of the clock neither ends nor prolongs it.
func awaitDisuse(ctx context.Context, lock *os.File, account Account, idle time.Duration) {
	held, err := lock.Stat()
	if err != nil {
		return
	}
	touched, active := held.ModTime(), time.Now()
	for time.Since(active) < idle {
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(time.Second, idle/4)):
		}
		info, err := os.Stat(lock.Name())
		if err != nil || !os.SameFile(held, info) || !inForce(account) {
			return
		}
		if !info.ModTime().Equal(touched) {
			touched, active = info.ModTime(), time.Now()
		}
	}
}

func inForce(account Account) bool {
	cfg, _ := config.Load() // a half-edited config is no reason to stop hearing of kills
	current, _ := Find(cfg)
	return !cfg.Offline && current.id == account.id
}
