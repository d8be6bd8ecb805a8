// Package effect is the vocabulary that every tool and every shell is reduced
// to. An Effect is what a call would do; a Stake is what that would cost here.
package effect

// A Kind is one of the few things that a call can do.
type Kind string

// The kinds of effect. Target means what each comment names.
const (
	Run     Kind = "run"     // starts the program or tool Target
	List    Kind = "list"    // learns the names under a path, or that it exists
	Read    Kind = "read"    // reads the content of a path
	Write   Kind = "write"   // creates a path, or replaces all of its content
	Edit    Kind = "edit"    // changes or adds to a path, keeping the rest
	Move    Kind = "move"    // takes a path away from its place, losing nothing
	Delete  Kind = "delete"  // removes a path
	Permit  Kind = "permit"  // changes a path's mode or owner
	Git     Kind = "git"     // discards, records or publishes git state in the folder Target
	Change  Kind = "change"  // changes the remote system or local service Target
	Contact Kind = "contact" // sends a request to the URL or host Target
	Reveal  Kind = "reveal"  // shows, sends or copies the secret Target
	Unseen  Kind = "unseen"  // runs code that cannot be read beforehand
)

// OnPath reports whether the Target of this kind is a file or folder.
func (k Kind) OnPath() bool {
	return k == List || k == Read || k.Alters()
}

// Alters reports whether this kind changes the file or folder in Target.
func (k Kind) Alters() bool {
	return k == Write || k == Edit || k == Move || k == Delete || k == Permit
}

// A Level says how bad an effect is if it was a mistake.
type Level int

// The levels, from harmless to worst.
const (
	Routine      Level = iota // nothing is lost
	Notable                   // reaches outside, but can be taken back
	Risky                     // cannot be taken back, or cannot be seen
	Catastrophic              // no agent has a reason
)

func (l Level) String() string {
	return [...]string{"routine", "notable", "risky", "catastrophic"}[l]
}

// ParseLevel is the inverse of String.
func ParseLevel(name string) (Level, bool) {
	for level := Routine; level <= Catastrophic; level++ {
		if level.String() == name {
			return level, true
		}
	}
	return Routine, false
}

// An Effect is one thing that a call would do.
type Effect struct {
	Kind Kind
	// Target may hold gaps. A path is absolute unless it starts with a gap, and
	// may hold wildcards, where ** crosses folders.
	Target string
	Tree   bool    // the effect reaches everything below the path
	Remote string  // the other machine or container that it happens on, if any
	Lands  *Target // what it changes beyond this disk, if anything is known of that

	ReadOnly bool     // Run: the program is known to change nothing
	Bare     bool     // Edit, Permit: nothing can be lost, as when a folder is made
	Wipes    bool     // Write: the content is destroyed on purpose, as by shred or mkfs
	Erases   bool     // Write, Edit: the program is there to take things away, as rmdir, truncate and dd are
	Unmeant  bool     // Delete: the command does not set out to, as when two renames collide
	Fetch    bool     // Contact: made by a fetch tool, not by a program
	Op       *GitOp   // Git: what exactly. Edit: the AddWorktree that makes the folder
	Unpacks  *Archive // Edit: what is unpacked into the folder
	Filter   *Filter  // Read of a tree: the files that it goes into, if not all

	// What the catalogue knows without looking at the disk. Stakes only raise Level.
	Level   Level
	Concern Concern
	Rule    string // such as "kubectl.delete"
	Does    string // such as "deletes Kubernetes resources"
	Instead string // what the agent could do instead

	Origin Origin
}

// A Concern marks an effect that bears on Gate's own working. If such an
// effect is risky, no mode and no rule silences the question.
type Concern int

// The concerns.
const (
	Ordinary Concern = iota
	Tampers          // it changes or stops Gate, reads its keys, or changes the hook that runs it
	Unjudged         // Gate failed to judge the call: bad syntax, a bound, a broken setting or a fault
	Slip             // the same, but the agent can mend the call by itself, so it is refused and nobody is asked
)

// A Filter narrows a search by the names of files and folders.
type Filter struct {
	Only, Except []string // wildcards
	Unignored    bool     // it skips what git ignores
	Git          []string // if set, it shows only the files that this git diff, log or show has changes in, or that this ls-files lists
}

// An Archive is a file of files.
type Archive struct {
	Path  string // absolute; empty if its content is not on the disk yet
	Strip int    // how many leading folders are taken off each name
}

// An Origin is the command that causes an effect.
type Origin struct {
	Args       []string // after expansion, with the program's base name first; empty for a file tool
	Local      bool     // the program is a file of the project's, whatever its name
	Dir        string   // where it runs
	Remote     string   // the other machine or container that it runs on or, as a Via, starts its commands on
	Vars       []string // NAME=value for each variable that its script puts in its environment; Via has the outer ones
	Via        *Origin  // the wrapper, script or task that starts it, if any
	Start, End int      // the part of the call's text that leads to it, in bytes
}

// A GitOp is a git operation whose cost depends on the repository.
type GitOp struct {
	Action  GitAction
	Paths   []string // absolute; empty means the whole work tree
	Refs    []string // branches, stashes or refspecs; for Overwrite, the source commit if any
	Secrets []string // Commit: the files that the same line writes a credential to
	Remote  string   // Push: the remote, if named

	Staged    bool // Overwrite: staged changes go too, not only unstaged ones
	PicksSide bool // Overwrite: for a file in conflict that is a resolution, and no loss
	Loose     bool // Overwrite: Paths may take in more than git will
	Removes   bool // Overwrite: Paths are deleted, as by git rm
	Tracked   bool // Commit: changes to tracked files are staged first
	Untracked bool // Clean: untracked files go. Commit: they are staged first
	Ignored   bool // Clean: ignored files go. Commit: they are staged first
	Dirs      bool // Clean: untracked folders go too
	Force     bool // Push: history may be replaced. DropWorktree, InSubmodules: not only ignored files go
	Lease     bool // Push: only what was last fetched may be replaced

	InSubmodules bool // Overwrite: it acts on the submodules in Paths, and on nothing else
	Unforced     bool // Overwrite: git stops short of losing work, unless that is an ignored file
	TrackedKept  bool // Overwrite: the call has stashed or committed the changes to tracked files
	Fetched      bool // Overwrite: the call has fetched, so the source commit may be another by then
	Expected     bool // Overwrite: the loss is the point of an everyday command, so a copy will do
	AfterRevert  bool // Clean: the call has taken back changes to tracked files, .gitignore among them

	Changes string   // Unforced: if set, only the files that this range of commits adds come in
	Replays bool     // Changes: its commits are applied one by one
	Reverts bool     // Replays: they are taken back, so what they deleted comes in
	Kept    []string // Overwrite: what the call has moved aside or copied
}

// RemovesPaths reports whether the operation deletes its Paths.
func (op *GitOp) RemovesPaths() bool {
	switch {
	case op.Action == DropWorktree:
		return op.Force
	case op.InSubmodules:
		return op.Force && op.Removes
	}
	return op.Removes
}

// A GitAction names a GitOp.
type GitAction string

// The git operations that have stakes.
const (
	Overwrite    GitAction = "overwrite"     // reset --hard, restore, checkout of paths
	Clean        GitAction = "clean"         // clean
	DropBranch   GitAction = "drop-branch"   // branch -D, or moving a branch by force
	DropStash    GitAction = "drop-stash"    // stash drop; with no Refs, stash clear
	DropWorktree GitAction = "drop-worktree" // worktree remove, of Paths
	AddWorktree  GitAction = "add-worktree"
	Push         GitAction = "push"
	Commit       GitAction = "commit" // Paths are those that the same line stages
)
