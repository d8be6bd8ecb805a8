package cli

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"agentgate/install"
	"agentgate/internal/config"
	"agentgate/internal/connect"
	"agentgate/internal/seen"
	"agentgate/internal/version"
	"agentgate/redact"
)

func doctorCommands() []command {
	return []command{{
		name:    "doctor",
		summary: "Check that every agent is guarded and that you can be reached",
		details: "For each host it checks that Gate is registered, that hooks are on, that the line works in a bare environment, " +
			"and when the host last called. Then it checks the config and the approver. It exits with 1 if a check fails.",
		examples: []string{"gate doctor", "gate doctor --json"},
		setup: func(flags *flag.FlagSet) action {
			asJSON := flags.Bool("json", false, "print the checks as JSON")
			return func(c *console, args []string) error { return doctor(c, args, *asJSON) }
		},
	}}
}

// A diagnosis is the outcome of one check.
type diagnosis struct {
	Name   string `json:"name"`
	Status string `json:"status"` // ok, warn or fail
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

func doctor(c *console, args []string, asJSON bool) error {
	if len(args) > 0 {
		return usageError("doctor takes no arguments")
	}
	all, err := diagnose(context.Background())
	if err != nil {
		return err
	}
	healthy := !slices.ContainsFunc(all, func(d diagnosis) bool { return d.Status == "fail" })
	if asJSON {
		err = c.printJSON(struct {
			Version int         `json:"version"`
			Gate    string      `json:"gate"`
			OK      bool        `json:"ok"`
			Checks  []diagnosis `json:"checks"`
		}{1, version.String(), healthy, all})
	} else {
		c.printDiagnoses(all)
	}
	if err == nil && !healthy {
		return exitCode(1)
	}
	return err
}

func diagnose(ctx context.Context) (all []diagnosis, err error) {
	var options install.Options
	if options.Binary, err = install.Binary(); err != nil {
		return nil, err
	}
	if options.Project, err = enclosingProject(); err != nil {
		return nil, err
	}
	cfg, cfgErr := config.Load()
	for _, host := range install.Hosts() {
		all = append(all, diagnoseHost(cfg, host, host.Inspect(ctx, options))...)
	}
	if len(all) == 0 {
		all = append(all, diagnosis{"hosts", "fail", "no agent was found on this machine", "Name one, as in gate install claude."})
	}
	if cfgErr != nil {
		return append(all, diagnosis{"config", "fail", cfgErr.Error(), "Mend it: until then Gate asks about every call."}), nil
	}
	all = append(all, diagnosis{"config", "ok", config.Path(), ""})
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	for _, check := range connect.Diagnose(ctx, cfg) {
		status := "fail"
		if check.OK {
			status = "ok"
		}
		all = append(all, diagnosis{check.Name, status, check.Detail, check.Fix})
	}
	return all, nil
}

func diagnoseHost(cfg config.Config, host install.Host, status install.Status) (all []diagnosis) {
	switch {
	case len(status.Files) > 0:
		detail := fmt.Sprintf("registered in %s; after %v a question %s", strings.Join(status.Files, " and "), status.Wait, unansweredIn(cfg, host))
		all = append(all, diagnosis{host.Name, "ok", detail, ""})
	case host.Present():
		all = append(all, diagnosis{host.Name, "fail", "found, but Gate is not registered", "Run gate install " + host.Name + "."})
	default:
		return nil
	}
	for _, problem := range status.Problems {
		all = append(all, diagnosis{host.Name, "fail", problem.Detail, problem.Fix})
	}
	if len(status.Files) == 0 {
		return all
	}
	if len(status.Problems) == 0 {
		all = append(all, diagnosis{host.Name, "ok", "hooks are on, and the line refused a test call", ""})
	}
	// A self-test cannot show that the host runs the line. Only a real call can.
	if last, ok := seen.Last(host.Name); ok {
		return append(all, diagnosis{host.Name, "ok", "last called Gate at " + last.Local().Format(time.DateTime), ""})
	}
	return append(all, diagnosis{host.Name, "warn", "has never called Gate", host.Next + " Then have the agent use a tool."})
}

func (c *console) printDiagnoses(all []diagnosis) {
	colours := map[string]colour{"ok": green, "warn": yellow, "fail": red}
	for _, d := range all {
		c.printf("%s  %-11s  %s\n", c.paint(colours[d.Status], fmt.Sprintf("%-4s", d.Status)), d.Name, redact.Visible(d.Detail))
		if d.Fix != "" {
			c.printf("%19s%s\n", "", redact.Visible(d.Fix))
		}
	}
}
