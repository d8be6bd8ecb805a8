package catalog

import (
	"maps"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// Jujutsu records the working copy before each command, and its operation log
// can take any local change back. So what matters is what it pushes, and what
// cuts that log short. The rest is in programs/jj.toml.

// A bookmarkChange is what the call has done to a bookmark, which the next push publishes.
type bookmarkChange int

const (
	bookmarkAdvanced bookmarkChange = iota + 1
	bookmarkRewound
	bookmarkDeleted
)

// bookmarks are by name. The empty name stands for commits that were immutable, such as the trunk's.
type bookmarks map[string]bookmarkChange

func jujutsu(in *invocation) {
	args := in.cmd.parse("-R --repository --at-operation --at-op --color --config --config-file -m --message -r --revision --revisions " +
		"-b --bookmark --branch -c --change --named --remote -o --option -f --from -t --to")
	in = in.from(args.Value("-R --repository"))
	if in.call.bookmarks == nil {
		in.call.bookmarks = bookmarks{}
	}
	switch words := args.Words(); {
	case entry.Like("b|bookmark|branch", args.Word(0)) && len(words) > 1:
		in.call.bookmarks.note(words[1], words[2:], args)
	case args.Word(0) == "git" && args.Word(1) == "push":
		jujutsuPush(in, args)
	case args.Has("--ignore-immutable") && !entry.Like("new|edit", args.Word(0)):
		in.call.bookmarks[""] = bookmarkRewound
	}
}

func (b bookmarks) note(verb string, names []string, args argv.Args) {
	change := bookmarkAdvanced
	switch {
	case entry.Like("d|delete", verb):
		change = bookmarkDeleted
	case entry.Like("r|rename", verb):
		change, names = bookmarkDeleted, names[:min(1, len(names))]
	case !entry.Like("s|set|m|move|c|create|a|advance", verb):
		return
	case args.Has("-B --allow-backwards"):
		change = bookmarkRewound
	}
	for _, name := range append(names, namedBranches(args.Values("-f --from"))...) {
		b[bookmarkPattern(name)] = change
	}
}

// bookmarkPattern takes the kind off a pattern such as glob:fix-*.
func bookmarkPattern(pattern string) string {
	kind, rest, found := strings.Cut(pattern, ":")
	rest = strings.Trim(rest, `"'`)
	switch {
	case !found:
		return pattern
	case strings.HasPrefix(kind, "regex"):
		return "*"
	case strings.HasPrefix(kind, "substring"):
		return "*" + rest + "*"
	}
	return rest
}

// namedBranches returns the revision sets that are one name, as main and trunk() are.
func namedBranches(revisions []string) (names []string) {
	for _, revision := range revisions {
		if revision = strings.Replace(revision, "trunk()", "main", 1); !strings.ContainsAny(revision, "@():.|&~ ") {
			names = append(names, revision)
		}
	}
	return names
}

func jujutsuPush(in *invocation, args argv.Args) {
	changed, names := in.call.bookmarks, pushedBookmarks(in.call.bookmarks, args)
	deletes := slices.ContainsFunc(names, func(name string) bool { return changed[name] == bookmarkDeleted })
	// Moving one's own bookmark sideways is how changes are revised here, and the push checks its lease.
	rewinds := slices.ContainsFunc(names, func(name string) bool { return changed[name] == bookmarkRewound && isSharedBranch(name) })
	switch {
	case deletes || args.Has("--deleted"):
		in.change(effect.Risky, "git.push-delete", "deletes branches from the remote repository", "Leave remote branches and tags to the person.")
	case changed[""] == bookmarkRewound:
		in.change(effect.Risky, "git.push-force", "pushes after rewriting commits that others build on", "Push a new change on top.")
	case len(names) == 0:
		in.change(effect.Notable, "git.push", "pushes the bookmarks of the working copy", "")
	case !in.place.lenient || !gap.In(strings.Join(names, "")):
		op := &effect.GitOp{Action: effect.Push, Remote: args.Value("--remote"), Refs: names, Force: rewinds}
		in.emit(effect.Effect{Kind: effect.Git, Target: in.cmd.Dir, Op: op})
	}
}

// pushedBookmarks returns the bookmarks that a push is known to take in.
func pushedBookmarks(changed bookmarks, args argv.Args) (names []string) {
	for _, pattern := range args.Values("-b --bookmark --branch") {
		names = append(names, bookmarkPattern(pattern))
	}
	for _, named := range args.Values("--named") {
		name, _, _ := strings.Cut(named, "=")
		names = append(names, name)
	}
	if args.Has("--all --tracked") {
		names = append(names, "*")
	}
	if len(names) > 0 || args.Has("-c --change") {
		return names
	}
	names = slices.DeleteFunc(slices.Sorted(maps.Keys(changed)), func(name string) bool { return name == "" || changed[name] == bookmarkDeleted })
	return append(names, namedBranches(args.Values("-r --revision --revisions"))...)
}

func isSharedBranch(name string) bool {
	return entry.Like("main|master|trunk|dev|develop|development|staging|stable|next|release*|prod*", name)
}
