package setup

import (
	"context"

	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
)

// Diagnose checks, for gate doctor, the server that Run installed and that this machine uses.
// A hook reaches it on loopback, which says nothing of the address that the phone needs.
func Diagnose(ctx context.Context, cfg config.Config) []connect.Check {
	r, err := loadRecord()
	if err != nil {
		return []connect.Check{{Name: "service", Detail: err.Error()}}
	}
	server := r.Server
	account, err := connect.Find(cfg)
	if err != nil || cfg.Offline || !server.exists() || account.URL != server.local() {
		return nil
	}
	if serves(ctx, server.local()) != nil {
		return []connect.Check{{Name: "service", Detail: "gate-server does not answer at " + server.listen(), Fix: "gate setup, which starts it"}}
	}
	if err := leadsTo(ctx, server.URL, account); err != nil {
		return []connect.Check{{
			Name: "service", OK: true, Warns: true, Detail: "from here, the phone's address does not lead to the server: " + err.Error(),
			Fix: "check Tailscale or your proxy, and open " + server.URL + " on the phone",
		}}
	}
	return []connect.Check{{Name: "service", OK: true, Detail: "gate-server runs, and " + server.URL + " leads to it"}}
}
