package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"agentgate/install"
	"agentgate/internal/approval"
	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/sys/git"
	"agentgate/redact"
)

func installCommands() []command {
	return []command{{
		name:    "install",
		args:    "[HOST...]",
		summary: "Register Gate in your agents' settings",
		details: "With no host named, it finds those on this machine. The hosts are " + strings.Join(installableHosts(), ", ") + ".\n\n" +
			"It tries the hook's line first, backs up each file, and keeps comments, layout and other tools' hooks. " +
			"A second install changes nothing.",
		examples: []string{
			"gate install", "gate install --dry-run claude codex", "gate install --wait 10m",
			"gate install --project --binary gate cursor", "gate install --plugin dist --binary gate",
			"gate install --managed --url https://gate.example.com",
		},
		words: installableHosts(),
		setup: func(flags *pflag.FlagSet) action {
			in := newInstaller(flags)
			flags.DurationVar(&in.Wait, "wait", 0, "the longest `DURATION` of a call, most of which is for your answer; 55s unless it was set before")
			flags.BoolVar(&in.Takeover, "takeover", false, "remove Pushary's hook, which would ask about the same calls")
			flags.StringVar(&in.Binary, "binary", "", "the `FILE` that the host runs, or a bare name for it to find on PATH")
			flags.StringVar(&in.pluginDir, "plugin", "", "write a plugin for each of vscode, cursor and claude below this `FOLDER`")
			flags.StringVar(&in.server, "url", "", "with --managed: the `ADDRESS` of the one server that users may connect to")
			flags.StringVar(&in.mode, "mode", "", "with --managed: the least strict `MODE` that users may have; auto unless it was set before")
			return in.install
		},
	}, {
		name:    "uninstall",
		args:    "[HOST...]",
		summary: "Take Gate out of your agents' settings",
		details: "A file that nobody has edited since gate install gets its old bytes back. Any other loses Gate's hooks and nothing else. " +
			"VS Code and Copilot share a file, so naming either takes Gate out of both.\n\n" +
			"With no host named, it then offers to remove the service that gate setup installed. The server's data stays.",
		examples: []string{"gate uninstall", "gate uninstall --project cursor"},
		words:    installableHosts(),
		setup:    uninstallAction,
	}}
}

// An installer is one run of install or uninstall.
type installer struct {
	install.Options
	inProject, dryRun bool
	managed           bool
	server, mode      string // that managed settings pin
	pluginDir         string
	done              []string // the files changed or shown so far, which two hosts may share
}

func newInstaller(flags *pflag.FlagSet) *installer {
	in := new(installer)
	flags.BoolVar(&in.inProject, "project", false, "use this project's settings in place of your own")
	flags.BoolVar(&in.managed, "managed", false, "as root: use the managed settings, which hold for every user of this machine")
	flags.BoolVar(&in.dryRun, "dry-run", false, "show the changes and make none")
	return in
}

func (in *installer) install(c *console, names []string) (err error) {
	if in.Binary == "" {
		in.Binary, err = install.Binary()
	} else if filepath.Base(in.Binary) != in.Binary {
		in.Binary, err = filepath.Abs(in.Binary)
	}
	if err != nil {
		return err
	}
	if in.managed {
		return in.installManaged(c, names)
	} else if in.server != "" || in.mode != "" {
		return usageError("--url and --mode go with --managed")
	}
	found, step := install.Host.Present, in.register
	if in.inProject {
		found = func(host install.Host) bool { return host.Present() && host.HasProjectFile() }
	}
	if in.pluginDir != "" {
		found, step = install.Host.HasPlugin, in.writePlugin
	}
	if in.pluginDir != "" && (in.inProject || in.Takeover) {
		return usageError("--plugin goes with neither --project nor --takeover")
	}
	if err := in.each(c, names, found, step); err != nil {
		return err
	}
	if filepath.IsAbs(in.Binary) && (in.inProject || in.pluginDir != "") {
		c.printf("These settings name %s. To share them with people who keep gate elsewhere, add --binary gate.\n", redact.Visible(in.Binary))
	}
	return nil
}

func (in *installer) uninstall(c *console, names []string) error {
	if in.managed {
		return in.uninstallManaged(c, names)
	}
	changed := false
	err := in.each(c, names, func(install.Host) bool { return true }, func(c *console, host install.Host) error {
		changes, err := host.Uninstall(in.Options)
		if len(changes) == 0 {
			return err
		}
		changed = true
		c.printf("%s\n", c.paint(bold, host.Title))
		return in.record(c, "uninstall", host, changes)
	})
	if err == nil && !changed {
		c.printf("Gate is not registered there; nothing to do.\n")
	}
	return err
}

// each takes a step for the named hosts, or else for those found. One's failure does not stop the rest.
func (in *installer) each(c *console, names []string, found func(install.Host) bool, step func(*console, install.Host) error) error {
	hosts, err := chooseHosts(names, found)
	if err == nil && in.inProject {
		in.Project, err = enclosingProject()
	}
	if err != nil {
		return err
	}
	for _, host := range hosts {
		if failure := step(c, host); failure != nil {
			fmt.Fprintf(c.err, "gate: %s: %s\n", host.Title, redact.Visible(failure.Error()))
			err = exitCode(1)
		}
	}
	return err
}

func (in *installer) register(c *console, host install.Host) error {
	options, pushary := in.Options, host.Pushary(in.Project)
	if len(pushary) > 0 && !in.Takeover && !in.dryRun && c.interactive() {
		options.Takeover = c.confirm(fmt.Sprintf("Pushary's hook is in %s. Replace it with Gate?", redact.Visible(pushary[0])))
	}
	changes, err := host.Install(options)
	if err != nil {
		return err
	}
	if !in.dryRun {
		if err := host.SelfTest(context.Background(), options); err != nil {
			return fmt.Errorf("nothing was changed, since %w", err)
		}
	}
	c.printf("%s\n", c.paint(bold, host.Title))
	file, _ := host.File(in.Project) // Install has found it
	if len(changes) == 0 {
		c.printf("  Already registered in %s\n", redact.Visible(file))
	}
	if err := in.record(c, "install", host, changes); err != nil || in.dryRun {
		return err
	}
	if options.Takeover && len(pushary) > 0 {
		c.printf("  Removed Pushary's hook.\n")
	}
	cfg, _ := config.Load() // the hook, too, holds by the default when the config is broken
	c.printf("  Self-test passed. A question that no phone answers %s.\n", unansweredIn(cfg, host))
	if in.Wait > host.LongestWait() {
		c.printf("  A call waits %v here, which is as long as %s allows.\n", host.LongestWait(), host.Title)
	}
	for _, problem := range append(host.Obstacles(in.Project), host.Warnings(context.Background(), in.Project)...) {
		c.printf("  %s %s. %s\n", c.paint(yellow, "Warning:"), redact.Visible(problem.Detail), problem.Fix)
	}
	if len(changes) > 0 || slices.Contains(in.done, file) {
		c.printf("  Left to do: %s\n", host.Next)
	}
	return nil
}

func unansweredIn(cfg config.Config, host install.Host) string {
	if approval.Applies(cfg, host.Name) {
		return "is held for gate approve"
	}
	return "goes to " + host.Title + "'s own prompt"
}

func (in *installer) writePlugin(c *console, host install.Host) error {
	changes, err := host.Plugin(filepath.Join(in.pluginDir, host.Name), in.Options)
	if err != nil {
		return err
	}
	c.printf("%s\n", c.paint(bold, host.Title))
	if len(changes) == 0 {
		c.printf("  The plugin is up to date.\n")
	}
	return in.apply(c, changes)
}

// record applies changes to a host's settings, and notes each in the ledger.
func (in *installer) record(c *console, kind string, host install.Host, changes []install.Change) error {
	known := len(in.done)
	err := in.apply(c, changes)
	if in.dryRun {
		return err
	}
	cfg, _ := config.Load() // a broken config leaves the ledger on
	for _, path := range in.done[known:] {
		if failure := ledger.Note(cfg.Ledger, kind, host.Title+": "+path); failure != nil {
			c.printf("  %s %s\n", c.paint(yellow, "Warning:"), redact.Visible(failure.Error()))
		}
	}
	return err
}

func (in *installer) apply(c *console, changes []install.Change) error {
	for _, change := range changes {
		if in.dryRun {
			in.show(c, change)
			continue
		}
		backup, err := change.Apply()
		if err != nil {
			return err
		}
		in.done = append(in.done, change.Path)
		did := "Changed"
		if change.Before == nil {
			did = "Created"
		} else if change.After == nil {
			did = "Removed"
		}
		c.printf("  %s %s\n", did, redact.Visible(change.Path))
		if backup != "" {
			c.printf("  Backup: %s\n", redact.Visible(backup))
		}
	}
	return nil
}

func (in *installer) show(c *console, change install.Change) {
	c.printf("  Would change %s\n", redact.Visible(change.Path))
	if slices.Contains(in.done, change.Path) {
		return
	}
	in.done = append(in.done, change.Path)
	// Settings often hold keys, and the lines between two edits may show them.
	for _, line := range changedLines(redact.String(string(change.Before)), redact.String(string(change.After))) {
		c.printf("    %s\n", redact.Visible(strings.TrimRight(line, "\r\n")))
	}
}

// changedLines returns the stretch of lines in which two texts differ, marked - and +.
// The diff library would compile a pattern at the start of every hook call.
func changedLines(before, after string) (marked []string) {
	a, b := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	for _, line := range a {
		marked = append(marked, "-"+line)
	}
	for _, line := range b {
		marked = append(marked, "+"+line)
	}
	return marked
}

func chooseHosts(names []string, found func(install.Host) bool) ([]install.Host, error) {
	known := installableHosts()
	for i, name := range names {
		if names[i] = strings.ToLower(name); !slices.Contains(known, names[i]) {
			return nil, usageError(fmt.Sprintf("unknown host %q; the hosts are %s", name, strings.Join(known, ", ")))
		}
	}
	hosts := slices.DeleteFunc(install.Hosts(), func(host install.Host) bool {
		return !slices.Contains(names, host.Name) && (len(names) > 0 || !found(host))
	})
	if len(hosts) == 0 {
		return nil, errors.New("found no agent on this machine; name one, as in gate install claude. The hosts are " + strings.Join(known, ", "))
	}
	return hosts, nil
}

func installableHosts() (names []string) {
	for _, host := range install.Hosts() {
		names = append(names, host.Name)
	}
	return names
}

// enclosingProject returns the root of the current repository, or else the current folder.
func enclosingProject() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	home, _ := os.UserHomeDir()
	if root, ok := git.Root(filepath.ToSlash(dir)); ok && filepath.Clean(root) != home {
		return filepath.Clean(root), nil
	}
	return dir, nil
}
