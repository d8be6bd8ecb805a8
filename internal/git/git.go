// Package git runs git so that no setting of a repository can make it execute anything.
package git

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"agentgate/internal/state"
)

// A Repo is a work tree.
type Repo struct {
	Root string

	ctx      context.Context
	settings [][2]string // as git config lists them, once read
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
		{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}, {"protocol.allow", "never"}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
		{"log.showSignature", "false"}, {"commit.gpgSign", "false"}, {"submodule.recurse", "false"}, {"diff.ignoreSubmodules", "dirty"},
		{"status.submoduleSummary", "false"}, {"core.alternateRefsCommand", ""},
	}
	if !slices.Contains([]string{"for-each-ref", "rev-list", "rev-parse", "ls-tree"}, args[0]) { // these never open a work file
		off = append(off, r.filtersOff()...)
	}
	return r.command(off, args)
}

// filtersOff blanks each filter, whose programs git starts whenever it reads a work file.
func (r *Repo) filtersOff() (off [][2]string) {
	for _, setting := range r.list() {
		if key := setting[0]; strings.HasPrefix(key, "filter.") {
			driver := key[:strings.LastIndexByte(key, '.')]
			off = append(off, [2]string{driver + ".clean", ""}, [2]string{driver + ".smudge", ""}, [2]string{driver + ".process", ""}, [2]string{driver + ".required", "false"})
		}
	}
	return off
}

func (r *Repo) command(settings [][2]string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, "git", append([]string{"--no-optional-locks", "--no-pager", "--literal-pathspecs"}, args...)...)
	cmd.Dir, cmd.WaitDelay = r.Root, time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "GIT_") })
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_WORK_TREE="+r.Root,
		"GIT_CONFIG_COUNT="+strconv.Itoa(len(settings)))
	for i, setting := range settings { // unlike -c, these can name a filter that has "=" in its name
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, setting[1]))
	}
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
		// Settings that git cannot list stop every other git command too.
		listed, _ := output(r.command(nil, []string{"config", "--list", "-z"}), "config")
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
