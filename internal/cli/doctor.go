package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"agentgate/install"
	"agentgate/internal/approval"
	"agentgate/internal/approval/connect"
	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/run"
	"agentgate/internal/setup"
	"agentgate/internal/sys/version"
	"agentgate/redact"
)

func doctorCommands() []command {
	return []command{{
		name:    "doctor",
		summary: "Check that every agent is guarded and that you can be reached",
		details: "For each host it checks that Gate is registered, that hooks are on, that the line works in a bare environment, " +
			"and when the host last called. Then it checks the config and the ledger, says which mode and protections are in force, and checks whether a phone can ring. It exits with 1 if a check fails.\n\n" +
			"It adds one record to the ledger, to see that it can. It verifies a ledger of up to 16 MB whole, and of a larger one the newest 1,000 records.",
		examples: []string{"gate doctor", "gate doctor --json"},
		setup: func(flags *pflag.FlagSet) action {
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
		if !isBystander(host) {
			all = append(all, diagnoseHost(cfg, host, host.Inspect(ctx, options))...)
		}
	}
	if len(all) == 0 {
		all = append(all, diagnosis{"hosts", "fail", "no agent was found on this machine", "Name one, as in gate install claude."})
	}
	if cfgErr != nil {
		return append(all, diagnosis{"config", "fail", cfgErr.Error(), "Mend it: until then Gate asks about every call."}), nil
	}
	all = append(all, diagnoseConfig(cfg), diagnoseLedger(cfg.Ledger), diagnoseCheckpoints(cfg.Snapshot))
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	all = append(all, diagnosePolicy(ctx, cfg)...)
	for _, check := range append(setup.Diagnose(ctx, cfg), connect.Diagnose(ctx, cfg)...) {
		status := "fail"
		if check.Warns {
			status = "warn"
		} else if check.OK {
			status = "ok"
		}
		all = append(all, diagnosis{check.Name, status, check.Detail, check.Fix})
	}
	return all, nil
}

// isBystander reports a host that is not on this machine, and shares its file with one that is.
func isBystander(host install.Host) bool {
	if _, called := run.LastSeen(host.Name); called || host.Present() {
		return false
	}
	file, _ := host.File("")
	return slices.ContainsFunc(install.Hosts(), func(other install.Host) bool {
		theirs, err := other.File("")
		return err == nil && theirs == file && other.Present()
	})
}

func diagnoseHost(cfg config.Config, host install.Host, status install.Status) (all []diagnosis) {
	switch {
	case len(status.Files) > 0:
		detail := fmt.Sprintf("registered in %s; within %v an unanswered question %s", strings.Join(status.Files, " and "), status.Wait, unansweredIn(cfg, host))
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
	for _, warning := range status.Warnings {
		all = append(all, diagnosis{host.Name, "warn", warning.Detail, warning.Fix})
	}
	if len(status.Problems) == 0 {
		all = append(all, diagnosis{host.Name, "ok", "hooks are on, and the line refused a test call", ""})
	}
	// A self-test cannot show that the host runs the line. Only a real call can.
	last, called := run.LastSeen(host.Name)
	detail, fix := "last called Gate at "+last.Local().Format(time.DateTime), host.Next+" Then have the agent use a tool."
	switch {
	case !called:
		return append(all, diagnosis{host.Name, "warn", "has never called Gate", fix})
	case last.Before(status.Changed):
		return append(all, diagnosis{host.Name, "warn", detail + ", and not since its settings changed", fix})
	}
	return append(all, diagnosis{host.Name, "ok", detail, ""})
}

// diagnoseConfig looks for choices under [hosts] that have no effect.
func diagnoseConfig(cfg config.Config) diagnosis {
	for _, name := range slices.Sorted(maps.Keys(cfg.Hosts)) {
		switch host, known := strings.ToLower(name), installableHosts(); {
		case !slices.Contains(known, host):
			return diagnosis{"config", "fail", fmt.Sprintf("%s: %q under [hosts] is no host", config.Path(), name), "Use one of " + strings.Join(known, ", ") + "."}
		case cfg.Hosts[name] == "prompt" && approval.Applies(cfg, host):
			return diagnosis{"config", "warn", fmt.Sprintf("%s: %s has no prompt for Gate, so its calls are held", config.Path(), name), "Take that line out."}
		}
	}
	return diagnosis{"config", "ok", config.Path(), ""}
}

// The ledger is verified whole up to this size. Past it, only its newest records are read.
const (
	wholeLedger   = 16 << 20
	newestRecords = 1000
)

func diagnoseLedger(cfg config.Ledger) diagnosis {
	if cfg.Off {
		return diagnosis{"ledger", "warn", "off, because " + config.Path() + " says so", "Take that line out, to have calls recorded."}
	}
	if err := ledger.Note(cfg, "doctor", ""); err != nil {
		return diagnosis{"ledger", "fail", err.Error(), "Mend that: until then calls are judged, but not recorded."}
	}
	found, err := checkLedger(wholeLedger)
	if err != nil {
		return diagnosis{"ledger", "fail", err.Error(), "gate audit verify lists each fault. To start a new ledger, move " + ledger.Dir() + " away."}
	}
	return diagnosis{"ledger", "ok", "can be written, and " + found, ""}
}

// checkLedger verifies a ledger of up to limit bytes, or the end of a larger one, and says which.
func checkLedger(limit int64) (string, error) {
	reader, err := ledger.Open()
	if err != nil {
		return "", err
	}
	if folderSize(ledger.Dir()) <= limit {
		report, err := reader.Verify("")
		if err == nil && len(report.Faults) > 0 {
			err = fmt.Errorf("record %d %s", report.Faults[0].Seq, report.Faults[0].Detail)
		}
		return "is intact from its first record to its last", err
	}
	events, err := reader.Last(newestRecords, func(ledger.Event) bool { return true })
	broken := reader.Skipped > 0
	for i, event := range events {
		broken = broken || event.Kind == ledger.Repaired || i > 0 && event.Seq != events[i-1].Seq+1
	}
	if err == nil && broken {
		err = errors.New("one of the newest records is altered, missing or out of order")
	}
	return fmt.Sprintf("its newest %d records are intact; gate audit verify reads the rest", len(events)), err
}

func folderSize(dir string) (size int64) {
	entries, _ := os.ReadDir(dir) // reading the records reports a folder that cannot be listed
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
	}
	return size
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
