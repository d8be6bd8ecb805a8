package server

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"agentgate/internal/server/store"
	"agentgate/internal/sys/wire"
	"agentgate/redact"
)

// Text past a limit is refused and never cut, since a person would approve what they had not seen.
const (
	maxText   = 32_000
	maxLabel  = 500
	maxList   = 100
	maxFiles  = 1000
	maxReport = 8000
)

type origin struct {
	AgentName string `json:"agentName,omitempty" jsonschema:"who is asking, such as Codex - app"`
	SessionID string `json:"sessionId,omitempty" jsonschema:"the agent run, so that the person can stop it"`
	MachineID string `json:"machineId,omitempty" jsonschema:"ignored: a machine is known by its key"`
}

type prompt struct {
	Question string   `json:"question" jsonschema:"what to ask"`
	Type     string   `json:"type,omitempty" jsonschema:"confirm (the default), select or input"`
	Options  []string `json:"options,omitempty" jsonschema:"2 to 6 choices, for select"`
}

type askArgs struct {
	prompt
	origin
	Context     string   `json:"context,omitempty" jsonschema:"background to show with the question"`
	Placeholder string   `json:"placeholder,omitempty" jsonschema:"a hint in the text box, for input"`
	Wait        *bool    `json:"wait,omitempty" jsonschema:"false returns a correlationId at once"`
	TimeoutMs   *float64 `json:"timeoutMs,omitempty" jsonschema:"how long to wait: 30000 by default, at most 55000"`
	ToolName    string   `json:"toolName,omitempty"`
	ToolTarget  string   `json:"toolTarget,omitempty"`
	ActionBody  string   `json:"actionBody,omitempty" jsonschema:"the command to be approved"`
	RequestID   string   `json:"requestId,omitempty" jsonschema:"the same across retries of one question"`
	WaitEndsAt  string   `json:"waitEndsAt,omitempty" jsonschema:"when an answer stops being of use, in RFC 3339"`
	Gate        struct {
		Project string   `json:"project,omitempty"`
		Tool    string   `json:"tool,omitempty"`
		Marks   [][2]int `json:"marks,omitempty"`
		Stakes  []string `json:"stakes,omitempty"`
		Undo    string   `json:"undo,omitempty"`
		Cut     bool     `json:"cut,omitempty"`
		store.Place
		store.Judgement
		Files      []string      `json:"files,omitempty"`
		MoreFiles  int           `json:"moreFiles,omitempty"`
		Scopes     []store.Offer `json:"scopes,omitempty"`
		WaitMs     float64       `json:"waitMs,omitempty"`
		Ending     *wire.Ending  `json:"ending,omitempty"`
		NeedsOther bool          `json:"needsOther,omitempty"`
	} `json:"gate,omitzero" jsonschema:"set by Gate's hook"`
}

type questionArgs struct {
	CorrelationID string `json:"correlationId" jsonschema:"from ask_user"`
}

type cancelArgs struct {
	questionArgs
	Ending *wire.Ending `json:"ending,omitempty" jsonschema:"set by Gate's hook"`
	Used   bool         `json:"used,omitempty" jsonschema:"set by Gate's hook"`
}

type waitArgs struct {
	questionArgs
	TimeoutMs *float64 `json:"timeoutMs,omitempty" jsonschema:"how long to wait: 30000 by default, at most 55000"`
}

type noticeArgs struct {
	origin
	Title   string `json:"title"`
	Body    string `json:"body,omitempty"`
	URL     string `json:"url,omitempty" jsonschema:"shown as text, never as a link"`
	Context struct {
		Type         string   `json:"type,omitempty"`
		Summary      string   `json:"summary,omitempty"`
		Details      []string `json:"details,omitempty"`
		FilesChanged []string `json:"filesChanged,omitempty"`
		ErrorMessage string   `json:"errorMessage,omitempty"`
		ErrorFile    string   `json:"errorFile,omitempty"`
		NextSteps    string   `json:"nextSteps,omitempty"`
		AskQuestion  *prompt  `json:"askQuestion,omitempty" jsonschema:"a question to ask with the news"`
	} `json:"context,omitzero"`
	Gate struct {
		store.Place
		Report string `json:"report,omitempty"`
		Kind   string `json:"kind,omitempty"`
	} `json:"gate,omitzero" jsonschema:"set by Gate's hook"`
}

func (a askArgs) content() (store.Content, error) {
	c := store.Content{
		Type: cmp.Or(a.Type, store.Confirm), Question: a.Question, Context: a.Context, Placeholder: a.Placeholder,
		Agent: a.AgentName, Project: a.Gate.Project, Tool: cmp.Or(a.Gate.Tool, a.ToolName), Command: a.ActionBody,
		Marks: a.Gate.Marks, Stakes: a.Gate.Stakes, Undo: a.Gate.Undo, Cut: a.Gate.Cut,
		Place: a.Gate.Place, Files: a.Gate.Files, MoreFiles: max(0, a.Gate.MoreFiles), Attended: a.Gate.WaitMs > 0, Offers: a.Gate.Scopes,
		Judgement: a.Gate.Judgement,
	}
	if c.NeedsOther = a.Gate.NeedsOther; c.NeedsOther {
		c.Offers = nil // the next call needs its own yes
	}
	enoughOptions := 2 <= len(a.Options) && len(a.Options) <= 6
	switch {
	case strings.TrimSpace(c.Question) == "":
		return c, badRequest("question is required")
	case c.NeedsOther && c.Type != store.Confirm:
		return c, badRequest("needsOther is for a confirm question")
	case !validOffers(c.Offers):
		return c, badRequest("scopes holds run and project at most once each, with words of at most %d characters", maxLabel)
	case c.Type == store.Select && !enoughOptions:
		return c, badRequest("a select question needs 2 to 6 options")
	case c.Type == store.Select:
		c.Options = a.Options
	case c.Type != store.Confirm && c.Type != store.Input:
		return c, badRequest("type must be confirm, select or input")
	}
	if c.Command != "" && len(c.Stakes) > 0 {
		// Gate's hook repeats its command and stakes in these, for servers that show nothing else.
		c.Question, _, _ = strings.Cut(c.Question, "\n\n")
		c.Context = ""
	}
	return admit(c)
}

func validOffers(offers []store.Offer) bool {
	unused := map[string]bool{"run": true, "project": true}
	for _, offer := range offers {
		if !unused[offer.Scope] || strings.TrimSpace(offer.Words) == "" || over(maxLabel, offer.Words) {
			return false
		}
		delete(unused, offer.Scope)
	}
	return true
}

// life ends with the hook's wait. Gate's hook gives its length, which needs no
// clock. From others, a time in the past means that the two clocks disagree.
func (a askArgs) life() time.Duration {
	if a.Gate.WaitMs > 0 {
		return time.Duration(min(a.Gate.WaitMs, float64(longestLife.Milliseconds()))) * time.Millisecond
	}
	end, err := time.Parse(time.RFC3339, a.WaitEndsAt)
	if left := time.Until(end); err == nil && left > 0 {
		return min(left, longestLife)
	}
	return questionLife
}

func (a noticeArgs) content() (store.Content, error) {
	if strings.TrimSpace(a.Title) == "" {
		return store.Content{}, badRequest("title is required")
	}
	more := a.Context
	lines := slices.Concat([]string{a.Body, more.Summary}, more.Details, more.FilesChanged, []string{more.ErrorMessage, more.ErrorFile, more.NextSteps, a.URL})
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	c := store.Content{
		Type: store.Notice, Question: a.Title, Context: strings.Join(lines, "\n"), Agent: a.AgentName,
		Place: a.Gate.Place, Report: a.Gate.Report, ReportKind: a.Gate.Kind,
	}
	if over(maxReport, c.Report) || !slices.Contains([]string{"", "finished", "waiting"}, c.ReportKind) {
		return c, badRequest("a report is at most %d characters, and its kind is finished or waiting", maxReport)
	}
	return admit(c)
}

// hookEnding checks what a hook says became of a call. It cannot speak for a person.
func hookEnding(e *wire.Ending) (*wire.Ending, error) {
	if e == nil {
		return nil, nil
	}
	allowed := map[wire.Cause][]wire.Status{
		wire.BySilence: {wire.Expired, wire.Approved, wire.Denied, wire.Deferred},
		wire.ByHook:    {wire.Withdrawn, wire.Deferred, wire.Denied},
		wire.ByRule:    {wire.ApprovedByRule},
		wire.ByKill:    {wire.Stopped},
	}
	if !slices.Contains(allowed[e.Cause], e.Status) {
		return nil, badRequest("a hook cannot end a question as %.30q by %.30q", e.Status, e.Cause)
	}
	ending := wire.Ending{Status: e.Status, Cause: e.Cause}
	if e.Cause != wire.ByKill { // there By names a device
		ending.By = shorten(redact.String(e.By), maxLabel)
	}
	return &ending, nil
}

func admit(c store.Content) (store.Content, error) {
	if err := checkSize(c); err != nil {
		return c, err
	}
	return redacted(c), nil
}

func over(limit int, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return utf8.RuneCountInString(text) > limit })
}

func checkSize(c store.Content) error {
	switch {
	case over(maxText, c.Question, c.Context, c.Command, c.Undo, c.Rule, c.Target, strings.Join(c.Stakes, "")):
		return badRequest("a question, its context and its command are each at most %d characters", maxText)
	case over(maxLabel, c.Agent, c.Project, c.Tool, c.Level, c.Placeholder, c.Repo, c.Branch, c.Folder) || over(maxLabel, c.Options...):
		return badRequest("a name, placeholder or option is at most %d characters", maxLabel)
	case len(c.Files) > maxFiles || over(2*maxText, strings.Join(c.Files, "")):
		return badRequest("a question lists at most %d files, in %d characters; count the rest in moreFiles", maxFiles, 2*maxText)
	case len(c.Marks) > maxList || len(c.Stakes) > maxList:
		return badRequest("a question has at most %d marks and %[1]d stakes", maxList)
	}
	return nil
}
