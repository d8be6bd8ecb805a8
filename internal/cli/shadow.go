package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/sys/git"
	"agentgate/internal/undo/shadow"
	"agentgate/redact"
)

func shadowCommand() command {
	return command{
		name: "shadow", args: "-- AGENT…", summary: "Run an agent in a throwaway git worktree", verbatim: true,
		details: "The agent starts from HEAD, and Gate's hook denies its writes to the main tree. At the end you accept its changes, " +
			"which stages them in the main tree, or reject them. A conflict or an interruption keeps the shadow for --resume.",
		examples: []string{"gate shadow -- claude", "gate shadow -- gate run -- gemini", "gate shadow --resume k3vq7m2a --accept"},
		setup: func(flags *pflag.FlagSet) action {
			list := flags.Bool("list", false, "list the shadows that wait for a decision")
			resume := flags.String("resume", "", "return to the shadow with this `ID`, to decide or to run an agent again")
			accept := flags.Bool("accept", false, "accept without asking, unless the agent fails")
			reject := flags.Bool("reject", false, "reject without asking")
			return func(c *console, args []string) error {
				switch {
				case *list:
					return listShadows(c)
				case *accept && *reject:
					return usageError("give --accept or --reject, not both")
				case len(args) == 0 && *resume == "":
					return usageError("name an agent, as in: gate shadow -- claude")
				}
				return runShadow(c, *resume, args, *accept, *reject)
			}
		},
	}
}

func listShadows(c *console) error {
	shadows, err := shadow.List()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tSTARTED\tMAIN TREE\tSHADOW")
	for _, s := range shadows {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", s.ID, s.Started.Local().Format(time.DateTime), visibleName(s.Main), visibleName(s.Dir()))
	}
	return table.Flush()
}

func runShadow(c *console, id string, args []string, accept, reject bool) error {
	agent, err := shadowAgent(c, args)
	if err != nil {
		return err
	}
	s, err := openShadow(c, id)
	if err != nil {
		return err
	}
	lock, err := s.Lock()
	if err != nil {
		return err
	}
	defer lock.Close()
	code := 0
	if agent != nil {
		fmt.Fprintf(c.err, "gate: shadow %s is in %s\n", s.ID, visibleName(s.Dir()))
		if code, err = runInShadow(s, agent); err != nil {
			return shadowKept(s, err)
		}
	}
	done, err := decideShadow(c, s, accept && code == 0, reject)
	if err != nil {
		return shadowKept(s, err)
	}
	if !done {
		c.printf("Kept. To decide later: gate shadow --resume %s\n", s.ID)
		return exitCode(code)
	}
	_ = lock.Close() // Windows deletes no open file
	if err := s.Remove(context.Background()); err != nil {
		return err
	}
	return exitCode(code)
}

func shadowKept(s shadow.Shadow, err error) error {
	return fmt.Errorf("%s\nThe shadow is kept; return to it with: gate shadow --resume %s", redact.Visible(err.Error()), s.ID)
}

// shadowAgent finds the program before a shadow is made for it.
func shadowAgent(c *console, args []string) (*exec.Cmd, error) {
	if len(args) == 0 {
		return nil, nil
	}
	program, err := exec.LookPath(args[0])
	if err != nil {
		return nil, err
	}
	if program, err = filepath.Abs(program); err != nil {
		return nil, err
	}
	return &exec.Cmd{Path: program, Args: args, Stdin: c.in, Stdout: c.out, Stderr: c.err}, nil
}

func openShadow(c *console, id string) (shadow.Shadow, error) {
	if id != "" {
		shadows, err := shadow.List()
		if i := slices.IndexFunc(shadows, func(s shadow.Shadow) bool { return s.ID == id }); i >= 0 {
			return shadows[i], nil
		}
		return shadow.Shadow{}, errors.Join(err, fmt.Errorf("no shadow has the id %q; see gate shadow --list", id))
	}
	dir, err := realWorkingDir()
	if err != nil {
		return shadow.Shadow{}, err
	}
	root, ok := git.Root(dir)
	if !ok {
		return shadow.Shadow{}, fmt.Errorf("%s is not in a git repository, which a shadow needs", dir)
	}
	if unsaved, _ := git.Open(context.Background(), root).Output("status", "--porcelain"); unsaved != "" {
		fmt.Fprintln(c.err, "gate: the shadow starts from HEAD, without your uncommitted changes")
	}
	return shadow.Start(context.Background(), filepath.Clean(root))
}

// runInShadow starts the agent in the shadow's counterpart of the current folder, and returns its exit code.
func runInShadow(s shadow.Shadow, agent *exec.Cmd) (int, error) {
	agent.Dir = s.Dir()
	dir, _ := realWorkingDir()
	if rel, err := filepath.Rel(s.Main, dir); err == nil && filepath.IsLocal(rel) && os.MkdirAll(filepath.Join(s.Dir(), rel), 0o777) == nil {
		agent.Dir = filepath.Join(s.Dir(), rel)
	}
	// Variables such as GIT_DIR would lead the agent's git back to the main tree.
	agent.Env = slices.DeleteFunc(agent.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := agent.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error, 1)
	go func() { ended <- agent.Wait() }()
	var stopped error
	for {
		select {
		case received := <-signals:
			if received == syscall.SIGTERM || received == syscall.SIGHUP { // the terminal sends the agent the others itself
				stopped = errors.New("interrupted")
				_ = agent.Process.Signal(received)
			}
		case <-ended:
			if status, ok := agent.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
				return 128 + int(status.Signal()), stopped
			}
			return agent.ProcessState.ExitCode(), stopped
		}
	}
}

// decideShadow sums up the changes and settles them. It reports whether the shadow can go.
func decideShadow(c *console, s shadow.Shadow, accept, reject bool) (done bool, err error) {
	ctx := context.Background()
	result, err := s.Result(ctx)
	switch {
	case err != nil && reject: // a broken shadow must still be removable
		return true, nil
	case err != nil:
		return false, err
	case result.Stat == "" && len(result.Ignored)+len(result.Output) == 0:
		c.printf("The agent changed nothing.\n")
		return true, nil
	}
	c.printf("Changes in shadow %s:\n%s", s.ID, redact.Visible(result.Stat))
	c.listNames("Ignored by git, and brought over unstaged", result.Ignored)
	c.listNames("Ignored by git as output, and not brought over", result.Output)
	for !accept && !reject {
		switch strings.ToLower(c.prompt("[a]ccept, [r]eject, see the [d]iff, or Enter to decide later:")) {
		case "a", "accept", "y", "yes":
			accept = true
		case "r", "reject":
			reject = true
		case "d", "diff":
			diff, err := s.Diff(ctx, result)
			if err != nil {
				return false, err
			}
			_ = c.page(func(out *pager) error { out.print(c.paintDiff(diff)); return nil })
		default:
			return false, nil
		}
	}
	if reject {
		c.printf("Rejected. Until git prunes it, the work is commit %.12s.\n", result.Commit)
		return true, nil
	}
	return acceptShadow(c, s, result)
}

func acceptShadow(c *console, s shadow.Shadow, result shadow.Result) (done bool, err error) {
	w, err := openSavedWork(c)
	if err != nil {
		return false, err
	}
	acceptance, err := s.Accept(context.Background(), w.store, result)
	if err != nil {
		return false, err
	}
	if err := w.restore(acceptance.Restoration, "Accepted: the changes are staged in "+visibleName(s.Main)+".", "accepted shadow "+s.ID); err != nil {
		return false, err
	}
	acceptance.Finish()
	c.listNames("Ignored by git, and not brought over since the main tree has its own", acceptance.Clashes)
	return len(acceptance.Clashes) == 0, nil
}

func (c *console) listNames(heading string, names []string) {
	if n := len(names); n > 0 {
		c.printf("%s (%d): %s\n", heading, n, visibleName(strings.Join(names[:min(n, 20)], ", ")))
	}
}
