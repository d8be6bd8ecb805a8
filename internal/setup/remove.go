package setup

import (
	"context"
	"errors"
	"runtime"

	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/setup/service"
	"agentgate/internal/setup/tailscale"
	"agentgate/internal/sys/state"
)

// OfferRemoval takes away the service that Run installed, if there is one and the person agrees or has agreed.
func OfferRemoval(ctx context.Context, c Console, agreed, dryRun bool) error {
	r, err := loadRecord()
	server := r.Server
	switch {
	case err != nil:
		return err
	case !server.exists():
		if agreed {
			c.say("gate setup has installed no service.")
		}
		return nil
	case dryRun:
		c.say("Would offer to remove the service of gate-server, for %s.", server.URL)
		return nil
	case !agreed && !c.agrees("gate-server runs as a service, which other machines may use too. Remove it?"):
		c.say("The service of gate-server stays. gate uninstall --service removes it.")
		return nil
	case c.Ask == nil && connect.ServerKillIsOn():
		return errors.New("removing a server whose kill switch is on needs a terminal")
	}
	manager, err := service.For(runtime.GOOS)
	if err == nil {
		err = manager.Remove(ctx)
	}
	if err != nil {
		return err
	}
	cfg, _ := config.Load() // a broken config leaves the ledger on
	c.note(cfg, "uninstall", "gate-server: "+manager.File)
	c.say("Removed the service of gate-server. Its history and devices stay in %s.", state.ServerDir())
	if account, err := connect.Find(cfg); err == nil && account.Saved() && account.URL == server.local() {
		if _, err := connect.Logout(ctx); err != nil {
			return err
		}
		c.note(cfg, "logout", "")
	}
	if client := tailscale.Find(); server.Tailscale && client != "" {
		if err := client.Withdraw(ctx, server.local()); err != nil {
			return err // the record stays, for another try
		}
	}
	r.Server = ownServer{}
	return r.save()
}
