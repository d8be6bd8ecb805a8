// Package host holds what Gate knows about each agent host, as one Descriptor a host.
//
// To add a host, write its descriptor in a file of its own and list it in all. If its
// hooks speak like no other host's, it also needs a dialect in package hooks.
//
// Descriptors are literals that the linker lays out, so they cost the hook no start-up
// time. Keep calls and maps out of them, and treat them as read-only.
package host

import (
	"slices"
	"time"
)

var all = [...]*Descriptor{&vscode, &copilot, &cursor, &claude, &gemini, &codex, &windsurf, &opencode, &pi, &qwen, &kimi, &droid, &cline}

// All returns every host, in the order in which people see them.
func All() []*Descriptor { return all[:] }

// Callers returns All, and the callers that Gate installs nothing into.
func Callers() []*Descriptor { return slices.Concat(all[:], others[:]) }

// Named returns the host with a short name, or nil.
func Named(name string) *Descriptor {
	if i := slices.IndexFunc(others[:], func(d *Descriptor) bool { return d.Name == name }); i >= 0 {
		return others[i]
	}
	return first(func(d *Descriptor) bool { return d.Name == name })
}

// OfProgram returns the host that a command starts, or nil.
func OfProgram(program string) *Descriptor {
	return first(func(d *Descriptor) bool { return slices.Contains(d.Programs, program) })
}

func first(match func(*Descriptor) bool) *Descriptor {
	if i := slices.IndexFunc(all[:], match); i >= 0 {
		return all[i]
	}
	return nil
}

// A Descriptor is one host.
type Descriptor struct {
	Name    string // as gate install and gate hook --host spell it
	Title   string // the program, as its maker spells it
	Agent   string // who is calling, on a question's card
	Dialect string // the host whose payloads and answers it uses; usually itself
	Prompt  Prompt

	// ReportsFolder says that each command starts in the folder that its hook is told, whatever an earlier cd did.
	ReportsFolder bool
	// ReportsSkips says that the person may skip any command, and that the event after it tells whether it ran.
	ReportsSkips bool
	// ShellVariables name the shell that runs its commands; the first that is set counts. With none, it is bash.
	ShellVariables []string

	Programs []string // its commands; any on PATH shows that it is installed
	Folder   Path     // its own folder, which other paths call <own>
	Managed  BySystem // the folder of an administrator's settings, which other paths call <managed>
	Signs    []Path   // folders that show that it is installed

	Hooks        Hooks
	Switches     []Switch  // the settings that silence a hook
	Doubtful     []Setting // the lists of silenced hooks in which Gate cannot recognise its own
	OffFlags     []string  // the arguments that do, as patterns of the catalogue
	OffVariables string    // the variables that do, with stars, and | between them
	Plugins      Plugins

	// Guarded lists, in lower case, the files and folders that set its hooks, wherever they lie.
	Guarded []string
	// Mixed lists the files that agents edit for good reasons, but in which some keys give them a free hand.
	Mixed []MixedFile
	// Secrets and Scratch are below the home folder: its sign-in, and where it keeps plans and memories.
	Secrets, Scratch []string

	Sandbox Sandbox
}

// A Prompt says what a host does when a hook answers "ask".
type Prompt int

// The kinds of prompt.
const (
	NoPrompt         Prompt = iota // it has none that a hook can raise
	UnreliablePrompt               // its prompt may be skipped, or hang
	ReliablePrompt
)

// Holds reports whether Gate keeps an unanswered question for the person, rather than
// leave it to this prompt. choice is the person's, under [hosts]: "hold", "prompt" or "".
func (p Prompt) Holds(choice string) bool {
	switch p {
	case NoPrompt:
		return true
	case UnreliablePrompt:
		return choice != "prompt"
	}
	return choice == "hold"
}

// Hooks says where and how a host's hooks are registered.
type Hooks struct {
	Form                  Form
	UserFile, ProjectFile Path     // the second is empty if a project can have no hooks
	Overriding            []string // the files beside those two in which an event, at the top, hides the same one there
	NewerProjectFile      Path     // takes ProjectFile's place if it has any hooks
	Shared                bool     // every JSON file beside that one holds hooks too
	Versioned             bool     // the file needs "version": 1
	Grouped               bool     // handlers sit in groups, which carry the matcher
	Syntax                Syntax
	Handler               Handler

	ManagedFile  Path     // where an administrator registers hooks for every user, if anywhere
	ManagedOn    Switch   // the setting there, and its value, that keeps users from switching hooks off
	Requirements Path     // the file that does that instead
	ManagedOff   []Switch // the settings that silence even a managed hook

	Before   []string // the events that can stop a call
	After    []string // the events that see how a call ended
	Reported string   // matches the tools that Gate wants After for: shells, for the outcome, and those with output from outside
	Turns    []string // the events of a prompt and of a finish, at which Gate takes checkpoints
	Desk     []string // the events that say that it stands at a prompt of its own

	Patience time.Duration // the longest that it waits for a hook, if no setting can raise that

	Probe   string // a call in the host's words, with %[1]s for the command and %[2]s for the folder
	Verdict string // where its answer holds the verdict; "" if the exit code does

	Approvals Path   // the file in which it notes the hooks that a person has approved, if it needs that
	Next      string // what a person must do before it calls a new hook
}

// A Form is the kind of file in which a host finds its hooks.
type Form int

// The forms.
const (
	Settings Form = iota // JSON, with a list for each event under "hooks"
	Tables               // TOML, with a [[hooks]] table for each hook
	Scripts              // a script for each event, named after it
	Module               // a plugin in JavaScript, whose text is in install/modules and names its own events
)

// A Syntax is what a host does not forgive in its file of hooks.
type Syntax struct {
	NoComments, NoTrailingComma bool
	OnlyKeys                    []string
	ExpandsDollar               bool
}

// A Handler says which keys one hook has in a host's settings.
type Handler struct {
	Named, Typed bool // it has "name" and "type"
	NamesShell   bool // on Windows, "shell" chooses between Git Bash and PowerShell
	UsesCmd      bool // on Windows, cmd runs the line
	ShowsOutput  bool // "show_output" lets the person see a refusal
	Lines        Lines
	Timeout      Timeout
	Failure      Failure
}

// Lines says which keys hold the command that starts Gate.
type Lines int

// The ways to give a command.
const (
	OneLine          Lines = iota // "command", for this system's shell
	LineForEachShell              // "command" and "powershell"
	LineForEachHost               // "bash" and "powershell" for Copilot, and a key for each system for VS Code
)

// A Timeout is the key and unit of a hook's time limit.
type Timeout int

// The ways to give a time limit.
const (
	Seconds      Timeout = iota // "timeout"
	Milliseconds                // "timeout"
	TimeoutSec                  // "timeoutSec"
	NoTimeout
)

// A Failure is how a call is stopped when Gate cannot start.
type Failure int

// The ways to fail closed.
const (
	LineExits     Failure = iota // the line exits with 2
	LineAnswers                  // the line answers in Gate's place
	FailClosed                   // the host has "failClosed"
	OnFailure                    // the host has "onFailure"
	LineCancels                  // the line answers "cancel"
	ModuleRefuses                // Gate's plugin does
)

// A Setting is a key that any of a host's files may hold.
type Setting struct {
	Files []Path
	Key   []string
}

// A Switch silences Gate when its setting has, or lists, a value.
type Switch struct {
	Setting
	Value any
}

// Plugins says how a host loads plugins.
type Plugins struct {
	Manifest string  // where a plugin has its manifest; "" if Gate writes none for this host
	Enabled  Setting // lists the plugins that are on
}

// A MixedFile is a file of settings of which only some matter to Gate.
type MixedFile struct {
	Like string   // its path in lower case, with stars, and | between alternatives
	Keys []string // the text that shows such a setting
	// FrontMatter says that it is Markdown, with the settings at its head.
	FrontMatter bool
}

// A Sandbox is what a host needs under gate run, beyond the project.
type Sandbox struct {
	Program     string   // the command that runs its agent in a terminal; "" if it has none
	Dirs, Files []Path   // its state
	SignIn      []string // the secrets below the home folder that it may read, besides its own
	Inner       Inner
}

// Inner is a sandbox that the host puts round each command unless told not to. One cannot start inside another.
type Inner struct {
	Helper  string   // the program that sets it up on Linux
	Unused  []string // the arguments, or values of options, with which it is not started
	Setting Switch   // so does this
	WayOut  string   // the arguments that switch it off
}

// keychain is where macOS keeps the sign-in of several hosts.
const keychain = "Library/Keychains"

// startsServer are the keys with which a list of MCP servers names a program to start.
var startsServer = []string{`"command"`, `"args"`}
