package install

import (
	"time"

	"agentgate/internal/host"
)

// A Host is an agent's program that can run Gate before each tool call.
type Host struct {
	Name  string // as gate install and gate hook --host spell it
	Title string // as its maker does
	Next  string // what a person must do before the host calls a new hook

	facts   *host.Descriptor
	hooks   *host.Hooks
	managed bool // its user's file is the administrator's
}

// Hosts returns every host that Gate can be installed in.
func Hosts() (hosts []Host) {
	for _, d := range host.All() {
		hosts = append(hosts, newHost(d))
	}
	return hosts
}

func newHost(d *host.Descriptor) Host {
	return Host{Name: d.Name, Title: d.Title, Next: d.Hooks.Next, facts: d, hooks: &d.Hooks}
}

// HasProjectFile reports whether Gate can be registered in the host for one project alone.
func (h Host) HasProjectFile() bool { return h.hooks.ProjectFile != "" }

// LongestWait returns the wait to which Install cuts a longer one, since the host would give up and run the call.
func (h Host) LongestWait() time.Duration {
	if h.hooks.Patience == 0 {
		return maxWait
	}
	return h.hooks.Patience - headroom
}

func (h Host) userFile() string { return h.facts.Locate(h.hooks.UserFile) }

// handler returns the hook that starts Gate. A guard is one that can stop a call, and must do so if Gate cannot start.
func (h Host) handler(l launch, guard bool) handler {
	style := h.hooks.Handler
	one := handler{Name: when(style.Named, "gate"), Type: when(style.Typed, "command"), ShowOutput: style.ShowsOutput && guard}
	end := plain
	if guard {
		switch style.Failure {
		case host.LineExits:
			end = orExit
		case host.LineAnswers:
			end = orAnswer
		case host.LineCancels:
			end = orCancel
		case host.ModuleRefuses:
		case host.FailClosed:
			one.FailClosed = true
		case host.OnFailure:
			one.OnFailure = "block"
		}
	}
	switch style.Timeout {
	case host.Seconds:
		one.Timeout = l.seconds()
	case host.Milliseconds:
		one.Timeout = l.seconds() * 1000
	case host.TimeoutSec:
		one.TimeoutSec = l.seconds()
	case host.NoTimeout:
	}
	h.setLines(&one, l, end)
	return one
}

func (h Host) setLines(one *handler, l launch, end ending) {
	unix, windows := l.elsewhere(l.goos == "windows"), l.elsewhere(l.goos != "windows")
	switch style := h.hooks.Handler; style.Lines {
	case host.OneLine:
		suitsOneShell := l.needsQuotes() || end != plain
		one.Command = l.line(h.Name, end)
		one.Shell = when(style.NamesShell && l.goos == "windows" && suitsOneShell, "powershell")
		if style.UsesCmd && l.goos == "windows" {
			one.Command = l.cmd(h.Name, end)
		}
	case host.LineForEachShell:
		one.Command, one.PowerShell = unix.sh(h.Name, end), when(l.forOS("windows"), windows.powerShell(h.Name, end))
	case host.LineForEachHost:
		// Copilot runs "bash" or "powershell", and VS Code prefers the key that names the system.
		one.Bash = when(l.goos != "windows" || l.portable(), unix.sh("copilot", end))
		one.PowerShell = when(l.forOS("windows"), windows.powerShell("copilot", end))
		one.Linux = when(l.forOS("linux"), l.elsewhere(l.goos != "linux").sh("vscode", end))
		one.OSX = when(l.forOS("darwin"), l.elsewhere(l.goos != "darwin").sh("vscode", end))
		one.Windows = when(l.forOS("windows"), windows.powerShell("vscode", end))
	}
}

// when returns value, or its type's zero if the condition fails.
func when[T any](condition bool, value T) (zero T) {
	if condition {
		return value
	}
	return zero
}
