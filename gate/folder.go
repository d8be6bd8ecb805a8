package gate

import (
	"slices"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// folderOfRisk returns the folder of the worst among the facts that led to a verdict.
func (j *judge) folderOfRisk(verdict Verdict) string {
	var worst *fact
	for i := range j.facts {
		if f := &j.facts[i]; f.verdict == verdict && (worst == nil || f.weight() > worst.weight()) {
			worst = f
		}
	}
	if worst == nil || verdict == Pass {
		return j.call.Dir
	}
	return j.folderOf(worst)
}

// folderOf returns the folder on this machine where the command behind a fact runs. For a git command that is its repository's.
func (j *judge) folderOf(f *fact) string {
	if f.Origin.Remote != "" { // then the command that takes it elsewhere is the nearest one here
		i := slices.IndexFunc(j.facts, func(other fact) bool {
			return other.Origin.Remote == "" && other.Origin.Start == f.Origin.Start && other.terminal == f.terminal
		})
		if i < 0 {
			return j.call.Dir
		}
		f = &j.facts[i]
	}
	dir := f.Origin.Dir
	if f.Kind == effect.Git {
		dir = f.Target
	}
	switch {
	case gap.In(dir):
		return gap.Show(dir)
	case !pathname.IsAbs(dir):
		return j.call.Dir
	}
	return pathname.Clean(dir)
}
