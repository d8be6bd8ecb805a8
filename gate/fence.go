package gate

import (
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/egress"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
)

// fence says why the policy puts an effect out of bounds, if it does.
func (j *judge) fence(f *fact, r rating) (rating, bool) {
	if f.Kind == effect.Contact {
		return j.fenceHost(f, r)
	}
	if len(j.ignored) > 0 {
		if p := j.reaches(f, j.isIgnored); p != "" {
			return r.because("ignored", "the project's ignore file keeps "+j.space.Short(p)+" from agents", "Leave it out, or search a narrower folder."), true
		}
	}
	if j.policy.Confine && j.leavesProject(f) {
		return r.because("confined", "agents are confined to the project", "Keep to the project."), true
	}
	for _, dir := range j.policy.Protected {
		inside := func(p string) bool { return pathname.Within(dir, p) && !pathname.Within(j.project, p) }
		if !f.onlyReads() && f.Remote == "" && (inside(f.stake.Path) || f.Kind == effect.Run && j.runsIn(f, inside)) {
			return r.because("protected", "nothing may change in "+j.space.Short(dir), "Work in "+j.project+"."), true
		}
	}
	return rating{}, false
}

func (j *judge) fenceHost(f *fact, r rating) (rating, bool) {
	if !f.Fetch && len(j.policy.Allowlists) == 0 {
		return rating{}, false
	}
	host := egress.HostOf(gap.Replace(f.Target, "*"))
	if !f.Fetch {
		var seen bool
		if host, seen = visibleHost(host); !seen {
			return rating{}, false
		}
	}
	listed := len(j.policy.Allowlists) > 0 && !slices.ContainsFunc(j.policy.Allowlists, func(list []string) bool { return !host.On(list) })
	switch {
	case listed, host.IsLoopback() && !j.policy.NoLoopback:
	case len(j.policy.Allowlists) > 0 && !host.On(j.policy.Private):
		return r.because("egress.allowlist", string(host)+" is not on the allowlist", "Ask the person to add it."), true
	case f.Fetch && (host.IsPrivate() || j.policy.NoLoopback && host.LeadsHere()) && !host.On(j.policy.Private):
		return r.because("egress.private", string(host)+" is a private address", "Ask the person to list it."), true
	}
	return rating{}, false
}

// visibleHost reads a host that has stars where a command has variables. The
// domain of $X.example.org and of example.org$PATH can be seen; that of api.$DOMAIN cannot.
func visibleHost(host egress.Host) (egress.Host, bool) {
	if !strings.Contains(string(host), "*") {
		return host, true
	}
	name := strings.TrimRight(string(host), "*")
	domain := name[strings.LastIndexByte(name, '*')+1:]
	return egress.Host(name), strings.Contains(strings.TrimPrefix(domain, "."), ".") && !strings.HasSuffix(domain, ".")
}

func (j *judge) isIgnored(p string, isDir bool) bool {
	for _, root := range slices.Concat(j.space.Roots, j.policy.Protected) { // a shadow's main tree has the ignored files
		rel, within := pathname.Rel(root, p)
		for _, list := range j.ignored {
			if within && list.Covers(rel, isDir) {
				return true
			}
		}
	}
	return false
}

func (j *judge) leavesProject(f *fact) bool {
	outside := func(s effect.Stake) bool { return s.Zone != effect.Project && !wellknown.IsSink(s.Path) }
	if f.Kind.OnPath() || f.Kind == effect.Git {
		return f.Remote == "" && outside(f.stake)
	}
	return slices.ContainsFunc(j.namedFiles(f), outside)
}

func (j *judge) runsIn(f *fact, inside func(string) bool) bool {
	return inside(j.space.Resolve(f.Origin.Dir)) || slices.ContainsFunc(j.namedFiles(f), func(s effect.Stake) bool { return s.IsDir && inside(s.Path) })
}

// reaches returns a path that covers accepts and that the effect would get at, or "".
func (j *judge) reaches(f *fact, covers func(p string, isDir bool) bool) string {
	if f.Remote != "" {
		return ""
	}
	stakes := j.namedFiles(f)
	if f.Kind.OnPath() {
		stakes = []effect.Stake{f.stake, {Path: pathname.Clean(f.Target)}} // a link counts by both its names
	}
	for _, s := range stakes {
		if covers(s.Path, s.IsDir) {
			return s.Path
		}
	}
	var files []string
	switch deep := strings.Contains(f.stake.Path, "**"); {
	case !f.Kind.OnPath() || f.Kind == effect.List:
	case deep || f.Tree && f.stake.IsDir:
		files = j.space.Files(f.stake.Path, f.Filter)
	}
	if i := slices.IndexFunc(files, func(p string) bool { return covers(p, false) }); i >= 0 {
		return files[i]
	}
	return ""
}

// namedFiles returns the files that a program's arguments name. What it does with them may not be known.
func (j *judge) namedFiles(f *fact) (named []effect.Stake) {
	if f.Kind != effect.Run || f.Remote != "" || len(f.Origin.Args) == 0 || slices.Contains([]string{"echo", "printf", "grep", "rg"}, f.Target) {
		return nil
	}
	for _, arg := range f.Origin.Args[1:] {
		if arg = arg[strings.LastIndexAny(arg, "=:@")+1:]; arg != "" && !strings.HasPrefix(arg, "//") && !gap.In(arg+f.Origin.Dir) {
			stakes := j.space.Place(effect.Effect{Kind: effect.Read, Target: pathname.Abs(f.Origin.Dir, arg)})
			named = append(named, slices.DeleteFunc(stakes, func(s effect.Stake) bool { return !s.Exists })...)
		}
	}
	return named
}
