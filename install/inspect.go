package install

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"agentgate/internal/jsonedit"
)

// A Status is what Inspect found in one host.
type Status struct {
	Files    []string      // the settings that register Gate
	Wait     time.Duration // the time that a person has to answer
	Problems []Problem
}

// A Problem is a reason why the host may not be guarded.
type Problem struct {
	Detail, Fix string
}

// Inspect reads the user's settings and those of Options.Project, and runs the lines that they
// register. A project may be a stranger's, so its line is run only if Install would write the same.
func (h Host) Inspect(ctx context.Context, o Options) (status Status) {
	var read []string
	for _, project := range []string{"", o.Project} {
		path, err := h.File(project)
		if slices.Contains(read, path) {
			continue
		}
		read = append(read, path)
		var doc *jsonedit.Document
		if err == nil {
			_, doc, err = load(path)
		}
		if err != nil {
			status.Problems = append(status.Problems, Problem{err.Error(), "Mend that, then run gate install " + h.Name + "."})
			continue
		}
		guards := find(doc, func(each hook) bool { return isGate(each) && slices.Contains(h.before, each.event) })
		if len(guards) == 0 {
			continue
		}
		line := h.lineOf(guards[0].handler, runtime.GOOS)
		status.Files, status.Wait = append(status.Files, path), deadlineOf(line)
		faults := h.faults(guards)
		if project != "" && !h.wouldWrite(line, o.Binary) {
			faults = append(faults, "its line is not one that this gate writes, so it was not tried")
		} else if err := h.try(ctx, line, h.wouldWrite(line, "gate")); err != nil {
			faults = append(faults, err.Error())
		}
		for _, fault := range faults {
			status.Problems = append(status.Problems, Problem{path + ": " + fault, "Run gate install " + when(project != "", "--project ") + h.Name + "."})
		}
	}
	status.Problems = append(status.Problems, h.Obstacles(o.Project)...)
	return status
}

// wouldWrite reports whether line is what Install writes for binary, or for gate on PATH.
func (h Host) wouldWrite(line, binary string) bool {
	return slices.ContainsFunc([]string{binary, "gate"}, func(binary string) bool {
		return line == h.lineOf(h.handler(launch{binary, deadlineOf(line), runtime.GOOS}, true), runtime.GOOS)
	})
}

// faults says how the registered hooks fall short of those that Install writes.
func (h Host) faults(guards []placed) (faults []string) {
	for _, event := range h.before {
		i := slices.IndexFunc(guards, func(each placed) bool { return each.event == event })
		if i < 0 {
			faults = append(faults, "Gate is not registered for "+event)
			continue
		}
		have := guards[i].handler
		deadline := deadlineOf(h.lineOf(have, runtime.GOOS))
		want := h.handler(launch{"gate", deadline, runtime.GOOS}, true)
		if cmp.Or(have.Timeout, have.TimeoutSec) < cmp.Or(want.Timeout, want.TimeoutSec) {
			faults = append(faults, fmt.Sprintf("the timeout of %s is not set %v above Gate's wait of %v, and a call that times out may run", event, headroom, deadline))
		}
		if have.FailClosed != want.FailClosed || have.OnFailure != want.OnFailure {
			faults = append(faults, event+" lets a call run when Gate cannot start")
		}
		if !slices.Contains([]string{"", "*", ".*"}, have.Matcher) {
			faults = append(faults, fmt.Sprintf("%s is limited to the tools %q", event, have.Matcher))
		}
	}
	return faults
}
