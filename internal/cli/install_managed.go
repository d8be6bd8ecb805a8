package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"agentgate/gate"
	"agentgate/install"
	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/sys/admin"
	"agentgate/internal/sys/state"
	"agentgate/internal/sys/wire"
	"agentgate/redact"
)

// installManaged writes the managed settings, and registers Gate in those of the named hosts or of all.
// Root cannot see which agents the machine's users have, or will install.
func (in *installer) installManaged(c *console, names []string) error {
	if !filepath.IsAbs(in.Binary) {
		return usageError("--managed needs the whole path of gate, since a user can change PATH")
	}
	change, settings, err := in.managedSettings()
	if err != nil {
		return err
	}
	if err := in.becomeAdmin(names); err != nil {
		return err
	}
	if err := admin.Owns(in.Binary); err != nil {
		return fmt.Errorf("a user could replace Gate, since %w; put gate where only an administrator can write, and run it from there", err)
	}
	c.printf("%s\n", c.paint(bold, "This machine"))
	if !bytes.Equal(change.Before, change.After) {
		if err := in.apply(c, []install.Change{change}); err != nil {
			return err
		}
	}
	c.printf("  For every user, %s.\n", redact.Visible(settings.Words()))
	if settings.Approver.URL != "" {
		c.printf("  Left to do: each user runs gate login.\n")
	}
	return in.each(c, names, hasManagedSettings, func(c *console, host install.Host) error {
		managed, has := host.Managed()
		if !has {
			return errors.New("it has no managed settings for hooks, so each user runs gate install " + host.Name)
		}
		if err := in.register(c, managed); err != nil {
			return err
		}
		required, err := managed.Require(true)
		return cmp.Or(err, in.apply(c, required))
	})
}

func (in *installer) managedSettings() (change install.Change, _ config.Managed, err error) {
	change.Path = config.ManagedPath()
	if change.Before, err = state.ReadFile(change.Path, 1<<20); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return change, config.Managed{}, err
	}
	server, mode := in.server, strings.ToLower(in.mode)
	if config.Strictness(gate.Mode(mode)) == 0 {
		return change, config.Managed{}, usageError("the modes are auto, confirm, readonly, plan and yolo")
	}
	if server == "" && change.Before == nil {
		server = serverInUse()
	}
	if server != "" {
		if server, err = wire.CleanURL(server); err != nil {
			return change, config.Managed{}, err
		}
	}
	after, settings, err := config.ManagedText(change.Before, server, mode)
	change.After = after
	return change, settings, err
}

// serverInUse returns the gate-server that this account is connected to, if any.
func serverInUse() string {
	cfg, _ := config.Load() // a broken config names none
	if account, err := connect.Find(cfg); err == nil && !account.Ntfy && account.URL != connect.PusharyURL {
		return account.URL
	}
	return ""
}

// uninstallManaged takes Gate out of the named hosts' managed settings. With none named, it takes
// it out of all, and then removes Gate's own.
func (in *installer) uninstallManaged(c *console, names []string) error {
	if err := in.becomeAdmin(names); err != nil {
		return err
	}
	err := in.each(c, names, hasManagedSettings, func(c *console, host install.Host) error {
		managed, has := host.Managed()
		if !has {
			return nil
		}
		changes, err := managed.Uninstall(in.Options)
		required, failure := managed.Require(false)
		if changes = append(changes, required...); len(changes) > 0 {
			c.printf("%s\n", c.paint(bold, host.Title))
		}
		return errors.Join(err, failure, in.record(c, "uninstall", host, changes))
	})
	if text, absent := os.ReadFile(config.ManagedPath()); err == nil && absent == nil && len(names) == 0 {
		c.printf("%s\n", c.paint(bold, "This machine"))
		err = in.apply(c, []install.Change{{Path: config.ManagedPath(), Before: text}})
	}
	if err == nil && len(in.done) == 0 {
		c.printf("Gate is not registered there; nothing to do.\n")
	}
	return err
}

// becomeAdmin checks that the managed settings may be changed, and keeps backups in root's own
// folders: sudo may leave HOME as it was.
func (in *installer) becomeAdmin(names []string) error {
	if in.inProject || in.pluginDir != "" {
		return usageError("--managed goes with neither --project nor --plugin")
	}
	if _, err := chooseHosts(names, hasManagedSettings); err != nil {
		return err
	}
	if err := admin.Act(); err != nil && !in.dryRun {
		return fmt.Errorf("--managed %w", err)
	}
	return state.PinToAccount()
}

func hasManagedSettings(host install.Host) bool {
	_, has := host.Managed()
	return has
}
