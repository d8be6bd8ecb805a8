package cli

import (
	"context"
	"os"
	"path/filepath"

	"agentgate/internal/catalog"
	"agentgate/internal/config"
	"agentgate/internal/sys/git"
)

// diagnosePolicy says what is in force in the current folder, and looks for what keeps the settings from protecting it.
func diagnosePolicy(ctx context.Context, cfg config.Config) (all []diagnosis) {
	project, _ := currentProject() // outside a project, the user's own settings are all there is
	policy, err := cfg.For(project)
	if err != nil {
		all = append(all, diagnosis{"project", "fail", err.Error(), "Mend it: until then Gate asks about every call in this project."})
	}
	if policy.Note != "" {
		all = append(all, diagnosis{"project", "warn", policy.Note, "Read it, and run gate trust."})
	}
	all = append(all, diagnoseInForce(cfg, policy)...)
	if err := catalog.CheckEntries(policy.Catalog); err != nil {
		all = append(all, diagnosis{"catalogue", "fail", err.Error(), "Mend it: until then Gate asks about every command."})
	}
	if root, ok := git.Root(project); ok && project != "" {
		if _, err := git.Open(ctx, root).Output("status", "--porcelain", "--untracked-files=no"); err != nil {
			all = append(all, diagnosis{"git", "fail", err.Error(), "Make git status work in " + root + ": until then Gate asks about every commit and deletion."})
		}
	}
	return append(all, diagnoseUnread(cfg, project)...)
}

// diagnoseUnread finds settings that are in a place where nothing reads them.
func diagnoseUnread(cfg config.Config, project string) (all []diagnosis) {
	for _, folder := range cfg.MissingProjects() {
		all = append(all, diagnosis{"config", "warn", config.Path() + " has settings for " + folder + ", which is not there", "Mend the path, or take them out."})
	}
	dir, _ := os.Getwd() // without it there is no project
	if project == "" || sameFile(dir, project) {
		return all
	}
	for _, name := range []string{".gate.toml", ".gateignore"} {
		if _, err := os.Lstat(name); err == nil {
			all = append(all, diagnosis{"project", "warn", filepath.Join(dir, name) + " is not at the top of the project", "Move it to " + project + "."})
		}
	}
	return all
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}
