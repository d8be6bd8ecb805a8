// Package git runs git so that no setting of a repository can make it execute anything.
package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentgate/internal/sys/state"
)

// A Repo is a work tree.
type Repo struct {
	Root string
	// IgnoresCase makes paths in arguments match in any letter case, as the work tree's disk does.
	IgnoresCase bool

	ctx      context.Context
	settings [][2]string // as git config lists them, once read
	unlisted error       // why some settings are not known, and so cannot be disarmed
}

// Open returns the work tree at root. Its commands end when ctx does.
func Open(ctx context.Context, root string) *Repo { return &Repo{Root: root, ctx: ctx} }

// Root returns the top of the work tree that holds dir, without starting git.
func Root(dir string) (string, bool) {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir, true
		}
		parent := filepath.ToSlash(filepath.Dir(dir))
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

// Output runs git in the work tree and returns what it prints.
func (r *Repo) Output(args ...string) (string, error) { return output(r.Command(args...), args[0]) }

// Command prepares git to run in the work tree. Paths in args are literal.
// A command that shows differences also needs --no-ext-diff and --no-textconv.
func (r *Repo) Command(args ...string) *exec.Cmd {
	off := [][2]string{
		{"core.fsmonitor", ""}, {"core.hooksPath", os.DevNull}, {"protocol.allow", "never"}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
		{"log.showSignature", "false"}, {"commit.gpgSign", "false"}, {"submodule.recurse", "false"}, {"diff.ignoreSubmodules", "dirty"},
		{"status.submoduleSummary", "false"}, {"core.alternateRefsCommand", ""},
	}
	switch args[0] {
	case "for-each-ref", "rev-list", "rev-parse", "ls-tree": // these never open a work file
		return r.command(off, args)
	case "status", "diff", "diff-files", "diff-index": // a submodule has filters of its own, and only the option outranks .gitmodules
		args = slices.Insert(slices.Clone(args), 1, "--ignore-submodules=dirty")
	case "add": // which has no such option
		off = append(off, r.submoduleDriversOff(off)...)
	}
	cmd := r.command(append(off, r.driversOff()...), args)
	if args[0] == "diff" && r.Config("core.repositoryFormatVersion") == nil { // outside a repository, diff blames its options
		_, cause := output(r.command(off, []string{"rev-parse", "--git-dir"}), "rev-parse")
		cmd.Err = cmp.Or(cmd.Err, cause)
	}
	cmd.Err = cmp.Or(cmd.Err, r.unlisted)
	return cmd
}

// driversOff disarms the programs that settings give under names of their own choosing.
func (r *Repo) driversOff() (off [][2]string) {
	for _, setting := range r.list() {
		key := setting[0]
		name := key[:strings.LastIndexByte(key, '.')+1]
		switch section, _, _ := strings.Cut(key, "."); {
		case section == "filter":
			off = append(off, [2]string{name + "clean", ""}, [2]string{name + "smudge", ""}, [2]string{name + "process", ""}, [2]string{name + "required", "false"})
		case section == "merge" && key == name+"driver":
			off = append(off, [2]string{key, "exit 1"}) // a conflict
		case section == "hook" && key == name+"command":
			off = append(off, [2]string{name + "enabled", "false"})
		}
	}
	return off
}

func (r *Repo) submoduleDriversOff(settings [][2]string) (off [][2]string) {
	staged, err := output(r.command(settings, []string{"ls-files", "--stage", "-z"}), "ls-files")
	for entry := range strings.SplitSeq(staged, "\x00") {
		if _, path, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, "160000 ") {
			sub := Open(r.ctx, filepath.Join(r.Root, path))
			if _, missing := os.Lstat(filepath.Join(sub.Root, ".git")); missing == nil {
				off = slices.Concat(off, sub.driversOff(), sub.submoduleDriversOff(settings))
				err = cmp.Or(err, sub.unlisted)
			}
		}
	}
	r.unlisted = cmp.Or(r.unlisted, err)
	return off
}

func (r *Repo) command(settings [][2]string, args []string) *exec.Cmd {
	// Settings from the environment stay, since containers give safe.directory so. Gate's own outrank them.
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "GIT_") && !strings.HasPrefix(pair, "GIT_CONFIG_")
	})
	env = append(env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_WORK_TREE="+r.Root)
	options := []string{"--no-optional-locks", "--no-pager", "--literal-pathspecs"}
	if r.IgnoresCase && slices.Contains([]string{"status", "ls-files"}, args[0]) { // some other commands refuse the option
		options = append(options[:len(options)-1], "--noglob-pathspecs", "--icase-pathspecs")
	}
	for i, setting := range settings {
		if !strings.Contains(setting[0], "=") {
			options = append(options, "-c", setting[0]+"="+setting[1])
			continue
		}
		// Git before 2.31 refuses this option, where it would ignore GIT_CONFIG_KEY_0 and run the filter.
		variable := "GIT_SETTING_" + strconv.Itoa(i)
		options, env = append(options, "--config-env="+setting[0]+"="+variable), append(env, variable+"="+setting[1])
	}
	cmd := exec.CommandContext(r.ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Root, env, time.Second
	return cmd
}

func output(cmd *exec.Cmd, name string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if line, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n"); line != "" {
			return "", fmt.Errorf("git %s: %s", name, line)
		}
		return "", fmt.Errorf("git %s: %w", name, err)
	}
	return stdout.String(), nil
}

// Config returns every value of a setting, in order.
func (r *Repo) Config(key string) (values []string) {
	for _, setting := range r.list() {
		if strings.EqualFold(setting[0], key) {
			values = append(values, setting[1])
		}
	}
	return values
}

func (r *Repo) list() [][2]string {
	if r.settings == nil {
		r.settings = [][2]string{}
		listed, err := output(r.command(nil, []string{"config", "--list", "-z"}), "config")
		r.unlisted = cmp.Or(r.unlisted, err)
		for item := range strings.SplitSeq(listed, "\x00") {
			key, value, _ := strings.Cut(item, "\n")
			r.settings = append(r.settings, [2]string{key, value})
		}
	}
	return r.settings
}

// Dirs returns the folder of this work tree's own state, and the one that all
// work trees of the repository share. It does not start git.
func (r *Repo) Dirs() (own, common string) {
	own = filepath.Join(r.Root, ".git")
	if target, ok := strings.CutPrefix(firstLine(own), "gitdir: "); ok {
		own = from(r.Root, target)
	}
	return own, from(own, firstLine(filepath.Join(own, "commondir")))
}

// Branch returns the branch that is checked out, or "". It does not start git.
func (r *Repo) Branch() string {
	own, _ := r.Dirs()
	branch, ok := strings.CutPrefix(firstLine(filepath.Join(own, "HEAD")), "ref: refs/heads/")
	if !ok {
		return ""
	}
	if branch == ".invalid" { // the refs are in a reftable
		name, _ := r.Output("symbolic-ref", "--short", "HEAD")
		return strings.TrimSpace(name)
	}
	return branch
}

func firstLine(path string) string {
	data, _ := state.ReadFile(path, 1<<12)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}

func from(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
