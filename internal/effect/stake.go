package effect

// A Zone is the most specific part of the disk that holds a path.
type Zone string

// The zones.
const (
	Project   Zone = "project"
	Temp      Zone = "temp"      // temporary folders, caches, and devices such as /dev/null
	Home      Zone = "home"      // the rest of the user's home
	System    Zone = "system"    // the rest of this machine
	Disk      Zone = "disk"      // a raw storage device
	Elsewhere Zone = "elsewhere" // another machine or a container
	Unknown   Zone = "unknown"   // the path cannot be worked out
)

// A Guard is a reason why a path matters wherever it lies.
type Guard string

// The guarded kinds of path.
const (
	GateFiles    Guard = "Gate's own files"
	GateKeys     Guard = "Gate's keys"
	HookSettings Guard = "an agent host's hook settings"
	GitHooks     Guard = "git's hooks or settings"
	Startup      Guard = "a start-up file"
)

// A Stake is what an effect would cost in this workspace. An effect on a
// wildcard has one for each path that it matches.
type Stake struct {
	Path   string // after ".." and links; empty if the effect has no path
	Zone   Zone
	Exists bool
	IsDir  bool
	Vital  bool // Path is, or holds, all of home, a root or a system tree
	Shared bool // Path is all of a folder where every program keeps temporary files
	Guard  Guard
	// Precious marks a key, a credential file or a database, which nobody overwrites in passing.
	Precious bool

	Cost Measurement // the sum of what follows

	Lost        []Loss   // files whose content git does not have
	Unsure      []Loss   // files that git does not have either, but that are named like output
	Minor       []Loss   // what a git command takes besides: output, lock files, links, deletions
	Refs        []Ref    // commits that no other branch or tag keeps
	Branches    []string // Push: the remote branches and tags that it lands on
	Trunk       string   // Push: the one among them that others build on, if any
	PushRemote  string   // Push: where it goes, if that is known
	Pushed      []string // Push: the local revisions that it sends
	OwnBranches bool     // Push: it has a lease, on feature branches where nobody else has written
	Leaks       []string // Commit: where it would record a secret, as file:line
}

// A Loss is a file, or a whole untracked folder, that git could not give back.
type Loss struct {
	Path  string
	State State
	// LikeOutput marks what has a name such as build or tmp, though git has not been told to ignore it.
	LikeOutput bool
}

// A State says why git does not have a file.
type State string

// The states of unsaved work.
const (
	Modified  State = "modified"
	Untracked State = "untracked"
	Ignored   State = "ignored" // and not something that a build makes again
	History   State = "history" // a repository's own .git
)

// A Ref is a branch or stash that would go.
type Ref struct {
	Repo   string // the work tree
	Name   string // such as "refs/heads/spike" or "stash@{0}"
	Commit string
}
