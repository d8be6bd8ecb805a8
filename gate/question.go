package gate

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/pathname"
)

// Limits on what a Question or an Answer carries, in bytes but for maxStakes and maxFiles.
const (
	maxSource  = 1 << 20
	maxText    = 4000
	maxStakes  = 20
	maxFiles   = 200
	maxName    = 100
	maxNote    = 300
	maxMessage = 8000 // 2,000 characters of any script
)

// A Question is a call as a person is shown it. In every field secrets are
// hidden and invisible characters are spelled out.
type Question struct {
	Agent   string     // such as "Claude Code"
	Project string     // the project folder's name, never its path
	Session string     // the host's id for the agent run
	Tool    string     // the host's name for the tool
	Kind    ActionKind // of the call's first action

	Repository string // the name of the repository where the risky part runs, if it runs in one
	Branch     string // that is checked out there
	Folder     string // where it runs, with home as ~

	Text      string   // the command, or the call in words; at most 4000 bytes
	Marks     []Span   // the risky parts of Text, in order
	Cut       bool     // Text is not the whole call
	Stakes    []string // what the call would do, such as "discards changes in 3 files"
	Undo      string   // whether that can be taken back, if known
	Files     []string // what would be lost, up to 200 paths
	MoreFiles int      // how many that list leaves out

	// Commands holds each risky command of the line by itself, for matching rules.
	Commands []string
	// Waivable says that a rule may approve the call with no person looking:
	// Commands accounts for every risk, and the kill switch is known to be off.
	Waivable bool

	// NeedsOther says that only an Answer with ByOther can approve the call.
	NeedsOther bool
	// Rule, Level and Target are the Decision's.
	Rule, Level, Target string

	// Scopes are the yeses wider than once that the person may give.
	Scopes []Scope
	// Kept says that the call is kept for the person if nobody answers, so an approver that can should leave the question open.
	Kept bool
}

// A Scope is a yes that is remembered.
type Scope struct {
	Name  string `json:"scope"` // ForRun or ForProject
	Words string `json:"words"` // such as "plain pushes to origin/main, for this run"
}

// The names of the scopes.
const (
	ForRun     = "run"
	ForProject = "project"
)

// Label names the agent and its project, as in "VS Code - app".
func (q Question) Label() string {
	if q.Project == "" {
		return q.Agent
	}
	return q.Agent + " - " + q.Project
}

// NewQuestion puts a judged call into words for a person. It fails if the call is too long to show.
func NewQuestion(call Call, judged Decision) (Question, error) {
	risks := slices.DeleteFunc(slices.Clone(judged.Findings), func(f Finding) bool { return f.Verdict != Ask })
	w := presenter{judged.Redactor(call), pathShortener(judged.Project)}
	text, marks, whole := callText(call, risks, w.shorten)
	if len(text) > maxSource {
		return Question{}, fmt.Errorf("the call is over %d MiB, too long to show", maxSource>>20)
	}
	q := Question{
		Agent:   w.show(cmp.Or(call.Agent, call.Host, "Agent"), maxName),
		Session: sessionID(call.Session),
		Tool:    w.show(call.Tool, maxName),
		Cut:     !whole,
		Stakes:  questionStakes(call, judged, risks, w),
		Undo:    w.note(judged.Undo),
	}
	if dir := cmp.Or(judged.Project, call.Dir); dir != "" {
		q.Project = w.show(dir[strings.LastIndexAny(strings.TrimRight(dir, `/\`), `/\`)+1:], maxName)
	}
	if len(call.Actions) > 0 {
		q.Kind = call.Actions[0].Kind
	}
	q.NeedsOther, q.Rule, q.Level, q.Target = judged.NeedsOther, w.show(judged.Rule, maxName), judged.Level, w.show(judged.Target, maxName)
	q.locate(call, judged, w)
	q.listFiles(risks, w)
	q.Text, q.Marks = hideAround(text, marks, w.secrets.Find(text))
	q.Commands, q.Waivable = riskyCommands(risks, w)
	return q.Shortened(maxText), nil
}

func (q *Question) locate(call Call, judged Decision, w presenter) {
	dir := slashed(cmp.Or(judged.Dir, call.Dir))
	if !pathname.IsAbs(dir) {
		return
	}
	repository, branch := git.Where(dir)
	q.Repository, q.Branch = w.show(repository, maxName), w.show(branch, maxName)
	q.Folder = w.show(shortFolder(dir, judged.Project), maxNote)
}

// shortFolder gives a folder from home or, failing that, from the project's own name.
func shortFolder(dir, project string) string {
	home, _ := os.UserHomeDir()
	return replaceFolder(replaceFolder(dir, slashed(home), "~"), project, path.Base(project))
}

func (q *Question) listFiles(risks []Finding, w presenter) {
	listed := map[string]bool{}
	for _, risk := range risks {
		for _, file := range risk.Files {
			if !listed[file] && len(q.Files) < maxFiles {
				q.Files = append(q.Files, w.show(strings.TrimPrefix(w.shorten(file), "./"), maxNote))
			}
			listed[file] = true
		}
	}
	q.MoreFiles = len(listed) - len(q.Files)
}

// sessionID leaves the host's id as it is: a server stops a run by it, and
// redaction could take a random id for a secret.
func sessionID(id string) string {
	if len(id) > 200 || strings.ContainsFunc(id, func(r rune) bool { return r < ' ' || r > '~' }) {
		return ""
	}
	return id
}

func riskyCommands(risks []Finding, w presenter) (commands []string, waivable bool) {
	waivable = len(risks) > 0
	for _, risk := range risks {
		named := risk.Command != "" && len(risk.Command) <= maxText
		if named {
			commands = append(commands, w.show(risk.Command, maxSource))
		}
		waivable = waivable && named && !risk.alwaysAsked && !risk.disguised
	}
	return slices.Compact(commands), waivable
}

func questionStakes(call Call, judged Decision, risks []Finding, w presenter) []string {
	var stakes []string
	seen := map[string]bool{}
	for _, risk := range commandsFirst(risks) {
		if !seen[risk.Summary] && len(stakes) < maxStakes {
			stakes = append(stakes, w.note(risk.Summary))
		}
		seen[risk.Summary] = true
	}
	if more := len(seen) - len(stakes); more > 0 {
		stakes = append(stakes, fmt.Sprintf("and %d more", more))
	}
	if len(stakes) == 0 && judged.Reason != "" {
		stakes = append(stakes, w.note(judged.Reason))
	}
	if len(call.Actions) > 0 && call.Actions[0].Dir != "" && call.Actions[0].Dir != judged.Project {
		stakes = append(stakes, w.show("runs in "+w.shorten(call.Actions[0].Dir), maxNote))
	}
	return stakes
}

// commandsFirst puts each command's first risk before any command's second, so
// that one with many targets cannot push another out of sight.
func commandsFirst(risks []Finding) []Finding {
	var first, further []Finding
	named := map[string]bool{}
	for _, risk := range risks {
		if named[risk.Command] {
			further = append(further, risk)
		} else {
			first, named[risk.Command] = append(first, risk), true
		}
	}
	return slices.Concat(first, further)
}

// callText puts a call into words, one action a line, and marks its risky parts.
func callText(call Call, risks []Finding, shorten func(string) string) (text string, marks []Span, whole bool) {
	if len(call.Actions) == 1 && call.Actions[0].Kind == RunCommand {
		for _, risk := range risks {
			marks = append(marks, Span{risk.Start, risk.End})
		}
		return call.Actions[0].Command, marks, true
	}
	lines, whole := []string{}, true
	for _, action := range call.Actions {
		action.Path = shorten(action.Path)
		lines = append(lines, action.String())
	}
	// New content comes last, so that it cannot push a path out of sight.
	room := maxSource / 2
	for _, action := range call.Actions {
		switch {
		case action.Content == "":
		case len(action.Content) > room || wellknown.Secrecy(filepath.ToSlash(action.Path)) != wellknown.Plain:
			whole = false
		default:
			lines = append(lines, "\nNew text in "+shorten(action.Path)+":", action.Content)
			room -= len(action.Content)
		}
	}
	text = cmp.Or(strings.Join(lines, "\n"), call.Tool)
	for _, risk := range risks[:min(len(risks), maxStakes)] {
		part := cmp.Or(risk.Command, shorten(risk.Target))
		if i := strings.Index(text, part); i >= 0 {
			marks = append(marks, Span{i, i + len(part)})
		}
	}
	return text, marks, whole
}

// pathShortener keeps the place of the project and of home on this machine out
// of Gate's own words. A command is never shortened: it is shown as it will run.
func pathShortener(project string) func(string) string {
	home, _ := os.UserHomeDir()
	return func(text string) string {
		return replaceFolder(replaceFolder(text, project, "."), home, "~")
	}
}

// replaceFolder replaces folder where it starts a path and is whole.
func replaceFolder(text, folder, with string) string {
	if len(folder) <= len(`C:\`) {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, folder)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		starts := before == "" || strings.ContainsAny(before[len(before)-1:], " \"'`(")
		if starts && (after == "" || strings.ContainsAny(after[:1], "/\\ \"'`),;:")) {
			out.WriteString(with)
		} else {
			out.WriteString(folder)
		}
		text = after
	}
}
