package gate

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/host"
	"agentgate/internal/run"
	"agentgate/internal/sys/pathname"
)

// A terminal keeps its folder from one call to the next, and most hosts do not say where it is.
// So Gate remembers each folder where it may be, and judges a command in all of them.

// Ran tells Gate that the host has run a call, so that its cd is no longer in doubt.
func (g *Gate) Ran(call Call) error { return g.narrow(call, (*run.Terminals).Ran) }

// Skipped tells Gate that a call was turned down, so that the terminal is where it was before.
func (g *Gate) Skipped(call Call) error { return g.narrow(call, (*run.Terminals).Skipped) }

// LeftRunning tells Gate that a call goes on in the background, so that the next one may get a new terminal.
func (g *Gate) LeftRunning(call Call) error { return g.narrow(call, (*run.Terminals).LeftRunning) }

func (g *Gate) narrow(call Call, learn func(*run.Terminals, run.Command)) error {
	i := slices.IndexFunc(call.Actions, func(a Action) bool { return a.Kind == RunCommand && a.Terminal == MainTerminal })
	if i < 0 {
		return nil
	}
	before := g.recall(call)
	after := before
	learn(&after.Terminals, run.NewCommand(call.ID, call.Actions[i].Command))
	return g.remember(call, before, after)
}

func (g *Gate) recall(call Call) run.Memory {
	if g.Runs == "" || call.Session == "" {
		return run.Memory{}
	}
	return run.Load(g.Runs, call.Host+" "+call.Session)
}

func (g *Gate) remember(call Call, before, after run.Memory) error {
	if g.Runs == "" || call.Session == "" || after.Equal(before) {
		return nil
	}
	return run.Save(g.Runs, call.Host+" "+call.Session, before, after)
}

// unremembered asks about a cd that could not be stored, since later calls would be judged in the wrong folder.
func (j *judge) unremembered(before run.Memory, cause error) {
	if moves := !j.memory.Terminals.Equal(before.Terminals); moves && !j.host().ReportsFolder {
		j.fail("failure", "changes the terminal's folder, and Gate cannot remember that for the next call: "+cause.Error())
	}
}

// host returns what is known of the calling host, which may be nothing.
func (j *judge) host() *host.Descriptor { return cmp.Or(host.Named(j.call.Host), &host.Descriptor{}) }

// followTerminal judges a command in the other folders where its terminal may be, and notes
// where that may end up. It may end in ends if it starts where the host says.
func (j *judge) followTerminal(action *Action, ends []string) {
	terminals, command := &j.memory.Terminals, run.NewCommand(j.call.ID, action.Command)
	if action.Terminal == NewTerminal {
		terminals.Opened(j.folders(ends))
	}
	if action.Terminal == NewTerminal || action.Dir != "" {
		return
	}
	starts := slices.DeleteFunc(slices.Clone(terminals.Start(command, action.Terminal == OpenTerminal)), j.isNoFolder)
	if len(starts) == 0 {
		starts = []string{run.Reported}
	}
	var reached []string
	for _, start := range starts {
		if start == run.Reported {
			reached = append(reached, j.folders(ends)...)
		} else {
			reached = append(reached, j.folders(j.commandIn(action, start, len(starts) == 1))...)
		}
	}
	if action.Terminal == OpenTerminal {
		terminals.Typed(reached)
		return
	}
	terminals.Sent(command, reached)
	j.sent = &command
}

// expectOutcome settles what the verdict itself says about whether the call's cd will be made.
func (j *judge) expectOutcome(verdict Verdict) {
	switch {
	case j.sent == nil:
	case verdict == Deny:
		j.memory.Terminals.Skipped(*j.sent)
	case verdict != Ask && !j.host().ReportsSkips:
		j.memory.Terminals.Expect()
	}
}

// folders puts the folders where a command may end into the terms of package run.
func (j *judge) folders(ends []string) (folders []string) {
	for _, end := range ends {
		switch {
		case gap.In(end) || !pathname.IsAbs(end):
			folders = append(folders, run.Unknown)
		case pathname.Clean(end) == pathname.Clean(j.call.Dir):
			folders = append(folders, run.Reported)
		default:
			folders = append(folders, pathname.Clean(end))
		}
	}
	return folders
}

// isNoFolder spots where a cd failed to go, and a folder that has been removed since.
func (j *judge) isNoFolder(p string) bool {
	if p == run.Reported || p == run.Unknown || isOutOfSight(p) {
		return false
	}
	isDir, _ := j.space.Stat(p)
	return !isDir
}

// isOutOfSight spots a path on a share, or on a drive as seen from another system.
func isOutOfSight(p string) bool {
	volume := pathname.Volume(p)
	onOwnDrive := runtime.GOOS == "windows" && len(volume) == len("C:")
	return volume != "" && !onOwnDrive
}

// commandIn adds what else a command would do if it started in folder, and returns where it may end.
// With likely, no other folder is remembered for its terminal.
func (j *judge) commandIn(action *Action, folder string, likely bool) (ends []string) {
	there := j.analysis.Afresh()
	ends = j.read(there, action, folder)

	known := map[sameEffect]bool{}
	for i := range j.analysis.Effects {
		known[likeness(&j.analysis.Effects[i])] = true
	}
	first := len(j.facts)
	j.add(action, slices.DeleteFunc(there.Effects, func(e effect.Effect) bool { return known[likeness(&e)] || !j.countsElsewhere(&e, likely) }))
	for i := range j.facts[first:] {
		j.facts[first+i].terminal = folder
	}
	return ends
}

// sameEffect is what effects have in common if the folder that they start in makes no difference.
type sameEffect struct {
	kind                            effect.Kind
	target, remote, rule, does, dir string
	start                           int
}

func likeness(e *effect.Effect) sameEffect {
	same := sameEffect{e.Kind, e.Target, e.Remote, e.Rule, e.Does, "", e.Origin.Start}
	if e.Kind == effect.Run { // its arguments may name files there
		same.dir = e.Origin.Dir
	}
	return same
}

// countsElsewhere reports whether an effect matters in a folder where the terminal only may be.
// One that would find nothing there does not, since it was most likely meant for another.
func (j *judge) countsElsewhere(e *effect.Effect, likely bool) bool {
	destroys := e.Kind == effect.Delete || (&fact{Effect: e}).discardsInGit()
	if j.host().ReportsFolder && (!destroys || gap.In(e.Target)) {
		return false // its word is doubted only where a mistake is sure to cost something
	}
	creates := e.Kind == effect.Write || e.Kind == effect.Edit
	switch {
	case e.Remote != "", gap.In(e.Target), strings.Contains(e.Target, "**"), isOutOfSight(e.Target), creates && likely:
	case e.Kind == effect.Git:
		_, inRepository := j.space.GitRoot(e.Target)
		return inRepository
	case e.Kind.OnPath():
		_, exists := j.space.Stat(e.Target) // its name may look like a wildcard
		return exists || len(j.space.Glob(e.Target)) > 0
	}
	return true
}
