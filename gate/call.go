package gate

import (
	"slices"
	"strings"
)

// A Call is one use of a tool by an agent, in terms that no host owns.
type Call struct {
	Host    string   // short name, such as "claude"
	Agent   string   // name for people, such as "Claude Code"
	Session string   // the host's id for this agent run
	ID      string   // the host's id for this call, if it has one
	Dir     string   // the folder that the host reports
	Roots   []string // the host's workspace folders, if it names any
	Tool    string   // the host's name for the tool
	Actions []Action // what the tool is asked to do; none if it only thinks or plans
}

// An Action is one request within a Call. Kind says which fields it uses.
type Action struct {
	Kind ActionKind

	Command string // RunCommand
	Shell   Shell  // RunCommand
	Dir     string // RunCommand: where it starts, if not in the call's Dir

	Terminal   Terminal // RunCommand: which of the agent's terminals gets it
	TerminalID string   // RunCommand: the host's id for an OpenTerminal

	Path      string // the file kinds: as the host gave it; it may be relative or a wildcard
	Content   string // WriteFile and EditFile: the new text
	Glob      string // SearchFiles: which files below Path, if not all
	NamesOnly bool   // SearchFiles: it shows which files match, and not the lines

	URL   string // FetchURL
	Query string // SearchFiles and SearchWeb

	Server string // UseTool: the MCP server, if the host tells it apart
	Name   string // UseTool: the tool, without the host's prefix
	Input  string // UseTool: the arguments, as JSON
}

// Subject returns what the action is about: its command, or its tool, path, address and the like. It is not redacted.
func (a Action) Subject() string {
	words := []string{a.Command, a.Server, a.Name, a.Input, a.URL, a.Query, a.Path, a.Glob}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// String gives the action on a line, as people are shown it, without any new text for a file. It is not redacted.
func (a Action) String() string {
	if a.Kind == RunCommand {
		return a.Command
	}
	return strings.TrimSpace(string(a.Kind) + " " + a.Subject())
}

// An ActionKind is a kind of tool.
type ActionKind string

// The kinds of tool.
const (
	RunCommand  ActionKind = "shell"
	ReadFile    ActionKind = "read"
	ListFiles   ActionKind = "list"   // shows names alone
	SearchFiles ActionKind = "search" // shows matching lines
	WriteFile   ActionKind = "write"  // creates a file, or replaces all of it
	EditFile    ActionKind = "edit"   // changes part of a file, or makes a folder
	DeleteFile  ActionKind = "delete"
	FetchURL    ActionKind = "fetch"
	SearchWeb   ActionKind = "web-search"
	UseTool     ActionKind = "tool" // an MCP tool, or one that Gate does not know
)

// A Shell is the language of a command.
type Shell string

// The shells. With AnyShell, Gate goes by the system and the text.
const (
	AnyShell   Shell = ""
	POSIX      Shell = "sh" // bash and its kin; zsh, if the call's host runs the person's shell and that is zsh
	Zsh        Shell = "zsh"
	PowerShell Shell = "powershell"
	Cmd        Shell = "cmd"
)

// A Terminal says which shell gets a command. Hosts keep several alive, each in a folder of its own.
type Terminal string

// The terminals.
const (
	MainTerminal Terminal = ""     // the one that the host reuses, where a cd lasts until the next command
	NewTerminal  Terminal = "new"  // one opened for this command, whose cd leaves the main one where it is
	OpenTerminal Terminal = "open" // one that an earlier command left open; the text is typed into whatever runs there
)
