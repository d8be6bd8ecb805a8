package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"agentgate/gate"
	"agentgate/internal/config"
	"agentgate/internal/ledger"
	"agentgate/internal/stakes/workspace"
	"agentgate/internal/sys/state"
	"agentgate/redact"
)

func policyCommands() []command {
	return []command{{
		name: "mode", args: "[MODE]", words: []string{"auto", "confirm", "readonly", "plan", "yolo"},
		summary: "Show or set how much agents may do without asking",
		details: "auto asks about what is risky. confirm asks about everything but reads. readonly denies everything with a side effect. " +
			"plan denies the shell too. yolo stops only catastrophes, a kill, changes to Gate and what your own rules stop.\n\n" +
			"A looser mode needs a terminal.",
		examples: []string{"gate mode", "gate mode readonly", "gate mode --project confirm"},
		setup: func(flags *pflag.FlagSet) action {
			project := flags.Bool("project", false, "set it for this project alone")
			return func(c *console, args []string) error { return mode(c, args, *project) }
		},
	}, {
		name:    "trust",
		summary: "Let this repository's .gate.toml loosen the policy",
		details: "Shows the file and asks. The trust is bound to its content: after any change, only what it tightens applies until you trust it again. " +
			"It needs a terminal.",
		examples: []string{"gate trust", "gate trust --revoke"},
		setup: func(flags *pflag.FlagSet) action {
			revoke := flags.Bool("revoke", false, "take the trust back")
			return func(c *console, _ []string) error { return trust(c, *revoke) }
		},
	}, {
		name:     "init",
		summary:  "Write a commented config",
		details:  "Writes config.toml with every setting in a comment, and beside it a JSON Schema for editors. It keeps a file that is already there.",
		examples: []string{"gate init", "gate init --project"},
		setup: func(flags *pflag.FlagSet) action {
			project := flags.Bool("project", false, "write this repository's .gate.toml instead")
			return func(c *console, _ []string) error { return initConfig(c, *project) }
		},
	}}
}

// currentProject returns the project as a call made in this folder would have it.
func currentProject() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	space := workspace.New(context.Background())
	if space.SetProject(space.ProjectAt(filepath.ToSlash(dir))); len(space.Roots) == 0 {
		return "", fmt.Errorf("%s is not a project; go to a project's folder", dir)
	}
	return space.Roots[0], nil
}

func mode(c *console, args []string, forProject bool) error {
	cfg, err := config.Load()
	if err != nil {
		return err
	}
	project, err := currentProject()
	if err != nil && forProject {
		return err
	}
	here, err := cfg.For(project)
	if len(args) == 0 {
		c.printf("%s\n", cmp.Or(here.Mode, gate.Auto))
		return err
	}
	wanted, now, scope := gate.Mode(strings.ToLower(args[0])), gate.Mode(cfg.Mode), ""
	if forProject {
		now, scope = here.Mode, project
	}
	if len(args) > 1 || wanted == "" || config.Strictness(wanted) == 0 {
		return usageError("the modes are auto, confirm, readonly, plan and yolo")
	}
	if config.Strictness(wanted) < config.Strictness(now) {
		if err := c.needPerson("A looser mode"); err != nil {
			return err
		}
	}
	if err := config.SetMode(scope, string(wanted)); err != nil {
		return err
	}
	done := fmt.Sprintf("Mode %s, for %s.", wanted, cmp.Or(redact.Visible(scope), "every project"))
	c.printf("%s\n", done)
	if cfg, err = config.Load(); err == nil {
		if here, _ = cfg.For(project); cmp.Or(here.Mode, gate.Auto) != wanted {
			c.printf("This project stays in %s, by its own setting, its .gate.toml, or what a team or an administrator has set.\n", here.Mode)
		}
	}
	return ledger.Note(cfg.Ledger, "mode", done)
}

func trust(c *console, revoke bool) error {
	cfg, _ := config.Load() // only the ledger's settings are wanted
	project, err := currentProject()
	if err != nil {
		return err
	}
	path := redact.Visible(config.RepositoryPath(project))
	if revoke {
		for _, tree := range config.Trees(project) {
			if err := os.RemoveAll(config.TrustPath(tree)); err != nil {
				return err
			}
		}
		c.printf("%s can now only tighten.\n", path)
		return ledger.Note(cfg.Ledger, "trust", "revoked for "+project)
	}
	if err := c.needPerson("gate trust"); err != nil {
		return err
	}
	repository, err := config.LoadRepository(project)
	switch {
	case err != nil:
		return err
	case repository.Text() == "":
		return fmt.Errorf("there is no %s; gate init --project writes one", path)
	}
	c.printf("%s\n\n", c.paint(bold, path))
	for line := range strings.Lines(repository.Text()) {
		c.printf("  %s\n", redact.Visible(strings.TrimSuffix(line, "\n")))
	}
	if !c.confirm("\nLet this loosen Gate's policy in this project?") {
		return errors.New("not trusted; only what it tightens applies")
	}
	if err := repository.Trust(); err != nil {
		return err
	}
	c.printf("Trusted, until the file changes.\n")
	return ledger.Note(cfg.Ledger, "trust", "given for "+project)
}

func initConfig(c *console, forProject bool) error {
	path, text := config.Path(), config.Template
	if forProject {
		project, err := currentProject()
		if err != nil {
			return err
		}
		path, text = config.RepositoryPath(project), config.RepositoryTemplate
	} else if err := writeSchema(); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		c.printf("Kept %s, which is already there.\n", path)
		return nil
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err == nil {
		c.printf("Wrote %s.\n", path)
	}
	return err
}

// writeSchema follows a link in place of the config folder, which is how dotfile managers keep it.
func writeSchema() error {
	path := state.ConfigPath("config.schema.json")
	if dir, err := filepath.EvalSymlinks(state.ConfigPath()); err == nil {
		path = filepath.Join(dir, filepath.Base(path))
	}
	return state.WriteFile(path, config.Schema())
}
