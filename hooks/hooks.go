// Package hooks speaks the hook dialects of coding agents: VS Code, GitHub
// Copilot, Cursor, Claude Code, Gemini CLI, Codex, Windsurf, OpenCode, Pi,
// Qwen Code, Kimi Code, Factory Droid and Cline.
//
// [Read] turns a host's stdin into a [Request], whose Call a gate.Gate can
// judge. [Request.Answer] turns the decision into the [Reply] that this host,
// and no other, understands. Reading is lenient about what hosts add, and
// strict about anything that could make Gate judge a different call than the
// one that runs.
package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/gate"
	"agentgate/internal/host"
)

// A dialect is the payloads and answers of one host, and of those that copy it.
// To add one, write its file and list it in dialects.
type dialect struct {
	name string
	// sent reports whether the payload is this host's, given that no earlier host claimed it.
	sent func(payload gjson.Result) bool
	// read fills in the request. It reports bad arguments through r.input.
	read func(r *Request, payload gjson.Result)
	// answer gives a verdict on a call.
	answer func(r *Request, a answer) Reply
	// report hands back a tool's screened output.
	report func(r *Request, s *screening) Reply
	// resume keeps an agent going that is about to finish. It is nil if the host cannot.
	resume func(reason string) Reply
	// tellsBefore and tellsAfter say that the host passes a hook's words on to the agent at that stage.
	tellsBefore, tellsAfter bool
	// promptsByEvent says that the host stops for "ask" at some events only, for which read sets CanAsk.
	promptsByEvent bool
	// vague says that the host is known partly by what it leaves out, which a fragment cannot show.
	vague bool
	// ownLine says that no other host loads this one's settings, so a line that names it can be believed.
	ownLine bool
}

// dialects lists them in the order in which they are tried.
func dialects() []dialect {
	return []dialect{
		opencode(), pi(), cline(), kimi(), windsurf(), cursor(), gemini(), codex(), qwen(), vscode(), copilot(), droid(), claude(),
		generic(), stranger(),
	}
}

// An answer is a decision, ready for a dialect to spell.
type answer struct {
	verdict gate.Verdict
	reason  string
	advice  string // for the agent, where a host can pass it on: news, and what Ask leaves out of the reason that the person reads
	input   string // if not empty, it replaces the call's arguments
}

// Names returns the hosts' short names, in alphabetical order.
func Names() []string {
	var names []string
	for _, h := range host.All() {
		names = append(names, h.Name)
	}
	slices.Sort(names)
	return names
}

// A Stage is the moment at which a host runs a hook.
type Stage int

// The stages. The zero value is Before, so that an unknown event is judged.
const (
	Before    Stage = iota // the call has not run, and can be stopped
	Prompting              // the host is about to ask about the call itself
	After                  // the call is over; Outcome says whether it ran
	Unrelated              // the event is not about a tool
)

// A Turn is an end of the stretch in which an agent works on one prompt.
type Turn int

// The ends of a turn. Their events have the stage Unrelated, and no answer to them stops anything.
const (
	MidTurn    Turn = iota // the event marks neither
	TurnBegins             // the person has sent a prompt
	TurnEnds               // the agent has finished
)

// turnOf says which end of a turn an event marks, by any host's name for it.
func turnOf(event string) Turn {
	switch event {
	case "UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt", "userPromptSubmitted", "pre_user_prompt", "agent_start", "TaskStart", "prompt":
		return TurnBegins
	case "Stop", "AfterAgent", "stop", "agentStop", "post_cascade_response", "agent_end", "TaskComplete", "finish":
		return TurnEnds
	}
	return MidTurn
}

// An Outcome is what became of a call.
type Outcome int

// The outcomes.
const (
	NotKnown Outcome = iota // the host does not say, or the person changed the call before it ran
	Ran                     // it ran, whether or not it succeeded
	Running                 // it has started, and the next command may get another terminal
	Skipped                 // the person or a hook turned it down, and nothing ran
)

// A Request is one run of a hook.
type Request struct {
	Call  gate.Call
	Stage Stage
	Turn  Turn
	Event string // the host's name for the event
	// Stamp is the host's timestamp, which hooks that fire for one call have in common.
	Stamp string
	// CanAsk says that the host has a prompt for this event. If not, Answer turns Ask into Deny.
	CanAsk bool
	// AtDesk says that the host stands at a prompt of its own, or is about to. The stage is Prompting or Unrelated.
	AtDesk bool
	// Outcome says, at the stage After, what became of the call.
	Outcome Outcome
	// SelfTest says that Gate is trying its own hook, and nothing will run. It is a field at the top of the
	// payload, where only the host writes: a repository can set a hook's variables, and an agent its arguments.
	SelfTest bool

	dialect     dialect
	input       arguments
	output      gjson.Result
	rewritable  bool // input has a "command" that the host lets a hook replace
	firstFinish bool // no hook has resumed the agent in this turn
	news        string
	guessed     bool // stdin was too broken to be sure of the host
}

// A Reply is what the hook's process prints, and its exit code.
type Reply struct {
	Stdout, Stderr string
	Code           int
}

// Read reads one JSON object, without waiting for the end of the stream. The
// host is recognised from it; named, which may be empty, is for when it cannot be.
// An object from an agent that is none of the hosts is an error.
//
// The Request is never nil. With an error its Call must not be judged, but it
// can still be answered in a shape that stops the call.
func Read(stdin io.Reader, named string) (*Request, error) {
	text, err := readObject(stdin)
	whole := err == nil
	if whole {
		err = checkObject(text)
	}
	payload := gjson.Parse(text)
	r := recognise(payload, named, whole)
	r.Stamp = payload.Get("timestamp").String()
	r.SelfTest = err == nil && payload.Get("gate_self_test").Type == gjson.True
	r.dialect.read(r, payload)
	r.AtDesk, r.firstFinish = r.Stage == Prompting || standsAtPrompt(payload), isFirstFinish(payload)
	if r.Call.Dir == "" {
		r.Call.Dir, _ = os.Getwd() // without a folder, relative paths are judged as unknown
	}
	if r.Turn = turnOf(r.Event); r.Turn != MidTurn {
		// Even with a broken payload: to refuse a finish would keep the agent running for ever.
		r.Stage, r.Call.Tool, r.Call.Actions, r.Outcome, r.output, r.rewritable = Unrelated, "", nil, NotKnown, gjson.Result{}, false
		return r, err
	}
	if err == nil && (r.Stage == Before || r.Stage == Prompting) {
		err = r.problem()
	}
	if err != nil && r.Stage == Unrelated {
		r.Stage = Before // the tool's name may be in the part that is missing
	}
	if err != nil {
		r.Call.Actions, r.Outcome, r.output, r.rewritable = nil, NotKnown, gjson.Result{}, false
	}
	return r, err
}

// Unread returns a Request for answering the named host when stdin never
// arrived. An unknown name gives Claude Code's shape, which most hosts accept.
func Unread(named string) *Request {
	r := newRequest(cmp.Or(host.Named(named), host.Named("claude")))
	r.guessed = true
	return r
}

// recognise returns a Request for the host that sent a payload, which is not whole if stdin broke off.
func recognise(payload gjson.Result, named string, whole bool) *Request {
	r, all := Unread(named), dialects()
	i := slices.IndexFunc(all, func(d dialect) bool { return d.sent(payload) })
	if r.dialect.name == host.Generic.Dialect { // only the line can say so
		r.guessed = !whole
		return r
	}
	if i < 0 && whole && isStrange(payload, host.Named(named) != nil) {
		return newRequest(&host.Unknown)
	}
	if i < 0 {
		return r
	}
	// Without a tool, the events of VS Code and Gemini look like Copilot's, and only the hook's line tells them apart.
	likeCopilots := all[i].name == "copilot" && payload.Get("hook_event_name").Exists() && !payload.Get("tool_name").Exists()
	namesAnother := r.dialect.name == "vscode" || r.dialect.name == "gemini"
	switch {
	case r.dialect.ownLine, likeCopilots && namesAnother:
	case whole || !all[i].vague || r.dialect.name == "claude":
		r = newRequest(speaker(all[i], named))
	}
	r.guessed = !whole
	return r
}

// speaker returns the named host if it speaks the dialect, and otherwise the dialect's own:
// hosts load each other's settings, so the name on the hook's line may be another's.
func speaker(d dialect, named string) *host.Descriptor {
	if h := host.Named(named); h != nil && h.Dialect == d.name {
		return h
	}
	return host.Named(d.name)
}

func newRequest(h *host.Descriptor) *Request {
	all := dialects()
	d := all[slices.IndexFunc(all, func(d dialect) bool { return d.name == h.Dialect })]
	return &Request{dialect: d, CanAsk: h.Prompt != host.NoPrompt && !d.promptsByEvent, Call: gate.Call{Host: h.Name, Agent: h.Agent}}
}

func (r *Request) problem() error {
	switch {
	case errors.Is(r.input.err, errStranger):
		return errStranger
	case r.Call.Tool == "":
		return errors.New("stdin names no tool")
	case r.input.err != nil:
		return fmt.Errorf("in the call's arguments, %w", r.input.err)
	}
	return nil
}

// Answer gives the decision in the host's shape. Pass is never sent as
// "allow" to a host where that would skip the user's own prompts.
func (r *Request) Answer(d gate.Decision) Reply { return r.answer(d, "") }

// Rewrite is like Answer, and has the host run wrap's version of a shell
// command instead. Where the host cannot rewrite a call without approving it,
// or wrap declines, it is the same as Answer.
func (r *Request) Rewrite(d gate.Decision, wrap func(command string) (string, bool)) Reply {
	if !r.rewritable || r.Stage != Before || r.Call.Actions[0].Shell == gate.PowerShell {
		return r.Answer(d)
	}
	wrapped, ok := wrap(r.Call.Actions[0].Command)
	if !ok {
		return r.Answer(d)
	}
	return r.answer(d, withField(r.input.Result, "command", quote(wrapped)))
}

func (r *Request) answer(d gate.Decision, input string) Reply {
	verdict, reason := d.Verdict, shorten(d.Reason)
	switch {
	case r.Event == "beforeSubmitPrompt": // Cursor takes silence for a failure
		return printed(object("continue", "true"))
	case r.Stage == After || r.Stage == Unrelated:
		return r.report(&screening{})
	case r.Stage == Prompting:
		return permissionReply(verdict, reason)
	case verdict == gate.Pass:
		return r.spell(answer{verdict: verdict, input: input})
	case verdict == gate.Allow:
		return r.spell(answer{verdict: verdict, reason: cmp.Or(reason, "Gate: approved."), input: input})
	case verdict == gate.Deny || !r.CanAsk:
		// Several hosts discard a deny that has no reason.
		return r.spell(answer{verdict: gate.Deny, reason: cmp.Or(reason, "Gate stopped this call.")})
	}
	question := answer{verdict: gate.Ask, reason: cmp.Or(reason, "Gate: a person must decide."), input: input}
	if before, after, found := strings.Cut(d.Reason, " "+d.Advice); found && d.Advice != "" {
		question.reason, question.advice = shorten(before+after), shorten("If this call does not run: "+d.Advice)
	}
	return r.spell(question)
}

func (r *Request) spell(a answer) Reply {
	a.advice = shorten(r.news + "\n" + a.advice)
	return r.dialect.answer(r, a)
}
