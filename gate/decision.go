package gate

import "agentgate/redact"

// A Verdict is Gate's answer to a call. The zero value is Ask, so that
// forgetting to decide never lets a call through.
type Verdict int

// The verdicts.
const (
	Ask   Verdict = iota // a person must decide
	Pass                 // no opinion: the host's own rules apply
	Allow                // a person, or their own rule, said yes
	Deny
)

func (v Verdict) String() string {
	switch v {
	case Pass:
		return "pass"
	case Allow:
		return "allow"
	case Deny:
		return "deny"
	default:
		return "ask"
	}
}

// MarshalText spells the verdict as String does.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// A Decision is a verdict and its grounds.
type Decision struct {
	Verdict  Verdict   `json:"verdict"`
	Level    string    `json:"level,omitempty"`   // the worst among the findings
	Rule     string    `json:"rule,omitempty"`    // the rule that decided
	Reason   string    `json:"reason,omitempty"`  // for the agent and the person
	Advice   string    `json:"-"`                 // the sentences of Reason that tell the agent what to do instead
	By       string    `json:"by,omitempty"`      // who settled it, if not Gate's own policy
	SentTo   string    `json:"sent_to,omitempty"` // the approver's host, if the call was sent there
	Ending   string    `json:"ending,omitempty"`  // how the question ended there: approved, approved_by_rule, denied, deferred, expired, stopped, withdrawn, parked or told
	Undo     string    `json:"undo,omitempty"`    // whether the call can be taken back, in words
	Project  string    `json:"project,omitempty"` // the project's folder
	Dir      string    `json:"dir,omitempty"`     // the folder where the riskiest part runs
	Scripts  []string  `json:"scripts,omitempty"` // the files that were read to judge the call
	Findings []Finding `json:"findings"`
	// Target is what the call's weightiest change lands on beyond this disk, such as "db.example.com/shop".
	Target      string `json:"target,omitempty"`
	TargetClass string `json:"target_class,omitempty"` // production, unnamed, other or disposable
	// NeedsOther says that the question takes a yes only from someone other than the machine's owner, so it must not go to a prompt there.
	NeedsOther bool `json:"needs_other,omitempty"`
	// Grants, for a question, are what a remembered yes would cover. There are none for what is always asked.
	Grants []Grant `json:"grants,omitempty"`
	Pushes []Push  `json:"-"` // for a question, what the call would publish

	secrets *redact.Redactor // what judging has learned of the call's secrets
}

// A Finding is one effect of a call, with what is at stake.
type Finding struct {
	Verdict Verdict `json:"verdict"`
	Level   string  `json:"level"`  // routine, notable, risky or catastrophic
	Effect  string  `json:"effect"` // such as "delete"
	Target  string  `json:"target,omitempty"`
	LandsOn string  `json:"lands_on,omitempty"` // its target beyond this disk, as in Decision.Target
	Zone    string  `json:"zone,omitempty"`     // for a path: project, temp, home, system, disk, elsewhere or unknown
	Rule    string  `json:"rule,omitempty"`
	Summary string  `json:"summary"`           // such as "discards changes in 3 files"
	Instead string  `json:"instead,omitempty"` // what the agent could do instead
	// Exception is the narrowest rule that would silence the question, as the config spells it.
	Exception string `json:"exception,omitempty"`

	Command string `json:"command,omitempty"` // the one command behind it, expanded
	Start   int    `json:"start"`             // the part of the call's command that leads to it, in bytes
	End     int    `json:"end"`

	Files []string `json:"files,omitempty"` // files and folders that would go and that git does not have
	Refs  []Ref    `json:"refs,omitempty"`  // branches and stashes that would go

	// What a git command takes besides Files. None of it is worth a question, but an undo wants it too.
	Reverted []string `json:"-"` // tracked: lock files, output, deletions
	Cleaned  []string `json:"-"` // untracked: logs, links, empty files, output
	Removed  []string `json:"-"` // the paths that it deletes outright, tracked or not

	OnlyReads  bool `json:"-"` // the effect leaves everything as it was
	Unmeasured bool `json:"-"` // it may destroy files or refs on this machine besides those listed

	alwaysAsked bool // no mode and no rule silences the question
	disguised   bool // a variable or a wrapper changes what Command runs or where, so a rule for the bare command does not cover it
	harmless    bool // it needs no rule of its own for the call to be allowed
}

// A Ref is a branch or stash, and the commit that only it keeps.
type Ref struct {
	Repo   string `json:"repo"`
	Name   string `json:"name"`
	Commit string `json:"commit"`
}
