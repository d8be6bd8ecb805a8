package cli

import (
	"cmp"
	"fmt"
	"strings"

	"agentgate/gate"
	"agentgate/internal/approval/away"
	"agentgate/internal/config"
	"agentgate/internal/sys/plaintext"
)

// diagnoseInForce says how Gate would treat an agent that started in this folder now.
func diagnoseInForce(cfg config.Config, policy gate.Policy) []diagnosis {
	return []diagnosis{diagnoseMode(policy), diagnoseAway(cfg), {"protections", "ok", protections(cfg, policy), ""}}
}

func diagnoseMode(policy gate.Policy) diagnosis {
	does := "asks about risky calls and denies catastrophic ones"
	switch policy.Mode {
	case gate.Yolo:
		return diagnosis{"mode", "warn", "yolo, so Gate does not ask about risky calls", "Run gate mode auto."}
	case gate.Confirm:
		does = "asks about everything but reads"
	case gate.ReadOnly:
		does = "denies everything with a side effect"
	case gate.Plan:
		does = "denies the shell and everything with a side effect"
	default:
		if policy.AskNotable {
			does = "asks about notable and risky calls, and denies catastrophic ones"
		}
	}
	return diagnosis{"mode", "ok", fmt.Sprintf("%s, so Gate %s", cmp.Or(policy.Mode, gate.Auto), does), ""}
}

func diagnoseAway(cfg config.Config) diagnosis {
	const parked = ", so a question that nobody answers is parked and the agent goes on"
	detail := "off on this machine, so a question that nobody answers comes to the desk"
	switch away.Is(cfg) {
	case away.ByCommand:
		detail = "on until gate back" + parked
	case away.BySetting:
		detail = "on by the config or GATE_AWAY" + parked
	}
	return diagnosis{"away", "ok", detail, ""}
}

func protections(cfg config.Config, policy gate.Policy) string {
	for _, floor := range policy.Floors {
		policy.Confine, policy.Allowlists = policy.Confine || floor.Confine, append(policy.Allowlists, floor.Allowlists...)
	}
	on, off := []string{"redaction", "guards on Gate's own files"}, []string(nil)
	for _, p := range []struct {
		name string
		on   bool
	}{
		{"snapshots and checkpoints", !cfg.Snapshot.Off},
		{"the ledger", !cfg.Ledger.Off},
		{"ignore files", len(policy.Ignore) > 0},
		{"confinement to the project", policy.Confine},
		{"a list of allowed hosts", len(policy.Allowlists) > 0},
		{"a sandbox for each command", cfg.Sandbox.Wrap},
	} {
		if p.on {
			on = append(on, p.name)
		} else {
			off = append(off, p.name)
		}
	}
	if len(policy.Rules) > 0 {
		on = append(on, plaintext.Count(len(policy.Rules), "rule"))
	}
	return "on: " + strings.Join(on, ", ") + "; off: " + cmp.Or(strings.Join(off, ", "), "none")
}
