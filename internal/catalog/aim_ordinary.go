package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/target"
	"agentgate/internal/effect/gap"
)

// Builds, scripts and tests are most of what an agent runs, and parsing their
// targets would be a tenth of the hook's time. This file tells when that is not needed.

const (
	testRunners = "pytest|jest|vitest|mocha"
	runners     = testRunners + "|npm|pnpm|yarn|bun|deno|node|tsx|python|python3|go|cargo|make|sh|bash|npx|timeout|git|mkdir|rm|cp|mv|touch"
	// dataWords are all that targets/runners.toml looks for in the name of a script or a task.
	dataWords = "seed|migrat|fixture|db|backfill|populate|cleanup|purge|delete|import|fix|update|reset|wipe|truncate|anonymi"
	testWords = "test|e2e|nose2|behave|tox"
	// testSettings are the files of variables that it has for test runners.
	testSettings = ".env.test.local|.env.test|.env.testing|.env"
)

// isOrdinary reports whether the command is a common runner that plainly has no target that matters.
func (a *aim) isOrdinary() bool {
	cmd := &a.in.cmd
	if a.in.place.remote != "" || !entry.Like(runners, cmd.name) || len(a.in.call.library.user) > 0 || mentions(cmd.Args[1:], dataWords) {
		return false
	}
	runsTests := entry.Like(testRunners, cmd.name) || mentions(cmd.Args[1:], testWords) || slices.Contains(cmd.Args, "t")
	return !runsTests || !a.mayMeetProduction()
}

// mayMeetProduction reports whether anything that a test runner is given could be a production name.
func (a *aim) mayMeetProduction() bool {
	call := a.in.call
	if len(call.Targets.Production) > 0 || call.secrets.loaded != "" || len(call.secrets.printers) > 0 || slices.ContainsFunc(call.variables(), target.MayNameProduction) {
		return true
	}
	for by := a; by != nil; by = by.outer {
		cmd := &by.in.cmd
		if !entry.Like(runners, cmd.name) || len(cmd.Vars) > 0 || slices.ContainsFunc(cmd.Args, target.MayNameProduction) || mentions(cmd.Args, "--env-file") || slices.ContainsFunc(cmd.Args, gap.In) {
			return true
		}
	}
	for file := range strings.SplitSeq(testSettings, "|") {
		if text, _ := a.readSettings(file); target.MayNameProduction(text) {
			return true
		}
	}
	return false
}

// mentions reports whether one of the parts stands anywhere in the words.
func mentions(words []string, parts string) bool {
	for part := range strings.SplitSeq(parts, "|") {
		for _, word := range words {
			if strings.Contains(word, part) {
				return true
			}
		}
	}
	return false
}

// variables returns the hook's own environment.
func (a *Analysis) variables() []string {
	if a.environ == nil {
		a.environ = a.machine.Environ()
	}
	return a.environ
}
