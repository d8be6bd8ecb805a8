package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Status is what Inspect found in one host.
type Status struct {
	Files    []string      // the settings that register Gate
	Wait     time.Duration // the time that a person has to answer
	Changed  time.Time     // when the newest of Files was last edited
	Problems []Problem
	Warnings []Problem // as Host.Warnings returns them
}

// A Problem is a reason why the host may not be guarded.
type Problem struct {
	Detail, Fix string
}

// Inspect reads the user's settings and those of Options.Project, and runs the lines that they
// register. A project may be a stranger's, so its line is run only if Install would write the same.
func (h Host) Inspect(ctx context.Context, o Options) (status Status) {
	if managed, has := h.Managed(); has && managed.registers("") { // which holds whatever the other settings say
		h, o.Project = managed, ""
	}
	var read []string
	for _, project := range []string{"", o.Project} {
		path, _ := h.File(project) // guards reports that
		if noFile := project != "" && !h.HasProjectFile(); noFile || slices.Contains(read, path) {
			continue
		}
		read = append(read, path)
		guards, err := h.guards(project)
		if err != nil {
			status.Problems = append(status.Problems, Problem{err.Error(), "Mend that, then run gate install " + h.Name + "."})
			continue
		}
		if len(guards) == 0 {
			continue
		}
		line := h.lineOf(guards[0].handler, runtime.GOOS)
		status.Files, status.Wait = append(status.Files, path), deadlineOf(line)
		if info, err := os.Stat(path); err == nil && info.ModTime().After(status.Changed) {
			status.Changed = info.ModTime()
		}
		status.Problems = append(status.Problems, slices.Concat(h.unapproved(path, guards[0]), h.hidden(project))...)
		if project == "" && !h.managed {
			status.Problems = append(status.Problems, h.astray(path, guards)...)
		}
		faults := h.faults(guards)
		if h.hooks.Versioned && lookUp(path, []string{"version"}) == nil {
			faults = append(faults, `it lacks "version": 1`)
		}
		if project != "" && !h.wouldWrite(line, o) {
			faults = append(faults, "its line is not one that this gate writes, so it was not tried")
		} else if err := h.try(ctx, line, usesPath(line)); err != nil {
			faults = append(faults, err.Error())
		}
		for _, fault := range faults {
			status.Problems = append(status.Problems, Problem{path + ": " + fault, "Run gate install " + when(project != "", "--project ") + when(h.managed, "--managed ") + h.Name + "."})
		}
	}
	status.Problems = append(status.Problems, h.Obstacles(o.Project)...)
	status.Warnings = h.Warnings(ctx, o.Project)
	return status
}

// guards returns those of Gate's hooks that can stop a call, in the project's settings or the user's for "".
func (h Host) guards(project string) ([]placed, error) {
	files, err := h.files(project)
	if err != nil {
		return nil, err
	}
	return files[0].hooks(func(each hook) bool { return isGate(each) && slices.Contains(h.hooks.Before, each.event) })
}

// unapproved reports a guard that Codex skips. Codex files each approval under the hook's
// place, with a hash of its own making, so one that is out of date cannot be told from here.
func (h Host) unapproved(path string, guard placed) []Problem {
	approvals := h.facts.Locate(h.hooks.Approvals)
	if approvals == "" || !guard.grouped() {
		return nil
	}
	place := fmt.Sprintf(":pre_tool_use:%s:%s", guard.path[2], guard.path[4])
	states, _ := lookUp(approvals, []string{"hooks", "state"}).(map[string]any)
	for key, value := range states {
		state, _ := value.(map[string]any)
		if file, ok := strings.CutSuffix(key, place); ok && sameFile(file, path) && state["trusted_hash"] != nil && state["enabled"] != false {
			return nil
		}
	}
	return []Problem{{fmt.Sprintf("%s: Gate's hook is not approved, or is switched off, in %s", path, approvals), h.Next}}
}

// wouldWrite reports whether line is what Install writes in the project, for this gate or for the one on PATH.
func (h Host) wouldWrite(line string, o Options) bool {
	return slices.ContainsFunc([]string{o.Binary, "gate"}, func(binary string) bool {
		l, _ := h.launch(Options{Binary: binary, Project: o.Project, Wait: deadlineOf(line)}) // one that Install would refuse can be compared too
		return line == h.lineOf(h.handler(l, true), runtime.GOOS)
	})
}

// astray reports a user's hook that may not use the folders that this terminal does, and so would miss a kill.
func (h Host) astray(path string, guards []placed) []Problem {
	want := homeFlagsOf(h.lineOf(h.handler(launch{binary: "gate", homes: currentHomes(), goos: runtime.GOOS}, true), runtime.GOOS))
	for _, guard := range guards {
		switch have := homeFlagsOf(h.lineOf(guard.handler, runtime.GOOS)); have {
		case want:
		case "":
			return []Problem{{
				path + ": its line does not name Gate's folders, so a repository's settings or the host's environment can move them",
				"Run gate install " + h.Name + ".",
			}}
		default:
			return []Problem{{
				fmt.Sprintf("%s: its line has%s, but this terminal uses%s", path, have, want),
				"Set XDG_STATE_HOME and XDG_CONFIG_HOME to the line's folders, or run gate install " + h.Name + " to use this terminal's.",
			}}
		}
	}
	return nil
}

// faults says how the registered hooks fall short of those that Install writes.
func (h Host) faults(guards []placed) (faults []string) {
	for _, event := range h.hooks.Before {
		i := slices.IndexFunc(guards, func(each placed) bool { return each.event == event })
		if i < 0 {
			faults = append(faults, "Gate is not registered for "+event)
			continue
		}
		have := guards[i].handler
		deadline := deadlineOf(h.lineOf(have, runtime.GOOS))
		want := h.handler(launch{binary: "gate", deadline: deadline, goos: runtime.GOOS}, true)
		if cmp.Or(have.Timeout, have.TimeoutSec) < cmp.Or(want.Timeout, want.TimeoutSec) {
			faults = append(faults, fmt.Sprintf("the timeout of %s is not set %v above Gate's wait of %v, and a call that times out may run", event, headroom, deadline))
		}
		if have.FailClosed != want.FailClosed || have.OnFailure != want.OnFailure {
			faults = append(faults, event+" lets a call run when Gate cannot start")
		}
		if deadline > h.LongestWait() {
			faults = append(faults, fmt.Sprintf("Gate's wait is over %v, and a call that times out may run", h.LongestWait()))
		}
		if have.altered {
			faults = append(faults, "it has been edited, or another version of Gate wrote it")
		}
		if have.Async {
			faults = append(faults, event+" is async, so the call does not wait for Gate's answer")
		}
		if limit := cmp.Or(have.If, have.Matcher); !slices.Contains([]string{"", "*", ".*"}, limit) {
			faults = append(faults, fmt.Sprintf("%s is limited to the tools %q", event, limit))
		}
	}
	return faults
}
