package gate

// A Policy is what a person or a repository has set. The zero value is the default.
type Policy struct {
	Mode       Mode
	AskNotable bool // ask about the notable level too
	Rules      []Rule

	Ignore    []string // the text of each ignore file, whose paths start at the project
	Confine   bool     // deny all file access outside the project
	Protected []string // folders in which nothing may be changed

	// Allowlists name the hosts that may be contacted. A host must be on each of them.
	Allowlists [][]string
	Private    []string // the private addresses that fetch tools may reach
	NoLoopback bool     // this machine is like any private address

	// Production and Disposable name targets, such as "db.example.com", "localhost/shop" or "sandbox-*".
	Production, Disposable []string

	Floors []Floor // what others have set, which nothing above loosens

	Catalog string // a folder of the user's own catalogue entries
	Note    string // added to the reason for each question, such as why a setting does not apply
}

// A Mode says how much an agent may do without asking.
type Mode string

// The modes. The empty one is Auto.
const (
	Yolo     Mode = "yolo"     // stops only catastrophes and changes to Gate
	Auto     Mode = "auto"     // asks about what is risky
	Confirm  Mode = "confirm"  // asks about everything but reads
	ReadOnly Mode = "readonly" // denies everything with a side effect
	Plan     Mode = "plan"     // denies the shell too
)

// A Rule gives a verdict to the effects that fit all of its other fields.
// Among the rules that fit, the strictest wins. Each field may have
// alternatives (a|b) and stars.
type Rule struct {
	Verdict Verdict // Allow, Ask or Deny; or Pass, which lifts Gate's question and leaves the host's
	Reason  string
	// NeedsOther, with Ask, takes a yes only from someone other than the machine's owner.
	NeedsOther bool

	Tool    string // the host's name for it, or an ActionKind
	Command string // a program, and then a pattern as in the catalogue
	Name    string // one of Gate's own rules, as in Finding.Rule
	Effect  string // as in Finding.Effect
	Path    string // a file, a folder or a wildcard; from the project, unless it starts with / or ~
	Branch  string // where a push lands
	Target  string // a name of what a change lands on beyond this disk, or "production"
}
