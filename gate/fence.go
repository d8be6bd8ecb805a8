package gate

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/egress"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/stakes/workspace"
	"agentgate/internal/sys/pathname"
)

// A fence is a bound of the policy that an effect crosses.
type fence struct {
	kind    fenceKind
	subject string // the path or host that is out of bounds
}

type fenceKind int

const (
	unfenced fenceKind = iota
	ignoredPath
	confined
	protectedFolder
	unlistedHost
	privateHost
)

// fence returns the bound that an effect crosses, if any.
func (j *judge) fence(f *fact) fence {
	if f.Kind == effect.Contact {
		return j.fenceHost(f)
	}
	if len(j.ignored) > 0 {
		roots := slices.Concat(j.space.Roots, j.space.OtherTrees(), j.policy.Protected) // a shadow's main tree has the ignored files
		if p := j.reaches(f, roots, func(p string, isDir bool) bool { return j.isIgnored(roots, p, isDir) }); p != "" {
			return fence{ignoredPath, p}
		}
	}
	if j.policy.Confine && j.leavesProject(f) {
		return fence{kind: confined}
	}
	for _, dir := range j.policy.Protected {
		if j.changesIn(dir, f) {
			return fence{protectedFolder, dir}
		}
	}
	return fence{}
}

// changesIn reports whether the effect may change something in dir that is not the project's.
func (j *judge) changesIn(dir string, f *fact) bool {
	if f.onlyReads() || f.Remote != "" {
		return false
	}
	inside := func(p string) bool { return pathname.Within(dir, p) && !pathname.Within(j.project, p) }
	if f.Kind == effect.Run {
		return j.runsIn(f, inside)
	}
	return inside(f.stake.Path)
}

func (j *judge) fenceHost(f *fact) fence {
	hasAllowlist := len(j.policy.Allowlists) > 0
	if !f.Fetch && !hasAllowlist {
		return fence{}
	}
	host := egress.HostOf(gap.Replace(f.Target, "*"))
	if !f.Fetch {
		var seen bool
		if host, seen = visibleHost(host); !seen {
			return fence{}
		}
	}
	listed := hasAllowlist && !slices.ContainsFunc(j.policy.Allowlists, func(list []string) bool { return !host.On(list) })
	closedLoopback := j.policy.NoLoopback && host.LeadsHere()
	switch {
	case listed, host.IsLoopback() && !j.policy.NoLoopback, host.On(j.policy.Private):
	case hasAllowlist:
		return fence{unlistedHost, string(host)}
	case host.IsPrivate(), closedLoopback:
		return fence{privateHost, string(host)}
	}
	return fence{}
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

func (j *judge) isIgnored(roots []string, p string, isDir bool) bool {
	for _, root := range roots {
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
// All such paths lie within the given folders. If some could not be looked at, the fact is told why.
func (j *judge) reaches(f *fact, within []string, covers func(p string, isDir bool) bool) string {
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
	if !f.Kind.OnPath() {
		return ""
	}
	f.unchecked = cmp.Or(f.unchecked, f.unlisted)
	goesInside := strings.Contains(f.stake.Path, "**") || f.Tree && f.stake.IsDir
	if f.Kind == effect.List || !goesInside {
		return ""
	}
	found, err := j.space.Find(workspace.Search{Below: f.stake.Path, Filter: f.Filter, Within: within, Wanted: func(p string) bool { return covers(p, false) }})
	f.unchecked = cmp.Or(f.unchecked, err)
	return found
}

// namedFiles returns the files that a program's arguments name. What it does with them may not be known.
func (j *judge) namedFiles(f *fact) []effect.Stake {
	if f.named != nil || f.Kind != effect.Run || f.Remote != "" || len(f.Origin.Args) == 0 || slices.Contains([]string{"echo", "printf", "grep", "rg"}, f.Target) {
		return f.named
	}
	f.named = []effect.Stake{}
	for _, arg := range f.Origin.Args[1:] {
		// A path may follow an option or a sigil, and may have such characters in its own name.
		for _, p := range slices.Compact([]string{arg, arg[strings.IndexAny(arg, "=:@")+1:], arg[strings.LastIndexAny(arg, "=:@")+1:]}) {
			if p != "" && !strings.HasPrefix(p, "//") && !gap.In(p+f.Origin.Dir) {
				stakes := j.space.Place(effect.Effect{Kind: effect.Read, Target: pathname.Abs(f.Origin.Dir, p)})
				f.named = append(f.named, slices.DeleteFunc(stakes, func(s effect.Stake) bool { return !s.Exists })...)
			}
		}
	}
	return f.named
}
