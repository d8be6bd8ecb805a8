package install

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// headroom is how much longer the host waits than Gate does. A host that times out runs the call.
const headroom = 5 * time.Second

// A launch is how a host starts Gate.
type launch struct {
	binary   string
	deadline time.Duration
	goos     string
}

// An ending is what a line does when Gate is missing or dies, on a host with no switch for that.
type ending int

const (
	plain    ending = iota // nothing
	orExit                 // says why and exits with 2, the code with which Gate itself refuses
	orAnswer               // answers in Gate's place
)

// failed is the reason that a line gives for Gate. It must need no quoting in any shell.
const failed = "Gate could not run. Run gate doctor to see why."

// seconds returns the host's timeout.
func (l launch) seconds() int { return int((l.deadline + headroom).Seconds()) }

// portable reports whether the binary is a name on PATH, which can serve any system.
func (l launch) portable() bool { return !strings.ContainsAny(l.binary, `/\`) }

func (l launch) forOS(goos string) bool { return l.goos == goos || l.portable() }

// line returns the command for this system's shell.
func (l launch) line(host string, end ending) string {
	if l.goos == "windows" {
		return l.powerShell(host, end)
	}
	return l.sh(host, end)
}

func (l launch) sh(host string, end ending) string {
	program := l.program()
	if !l.portable() || !bare(program) {
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	call := program + l.arguments(host)
	switch end {
	case orExit:
		return fmt.Sprintf(`%s || { [ $? = 2 ] || echo '%s' >&2; exit 2; }`, call, failed)
	case orAnswer:
		// Copilot reads the top level, and may take ask for yes when unattended. VS Code reads the nested object.
		return fmt.Sprintf(`a=$(%s) || a='{"permissionDecision":"deny","permissionDecisionReason":"%[2]s","hookSpecificOutput":`+
			`{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"%[2]s"}}'; printf %%s "$a"`, call, failed)
	}
	return call
}

// powerShell uses no double quote, which might not survive the way into powershell.exe.
func (l launch) powerShell(host string, end ending) string {
	program := l.program()
	if !bare(program) {
		// PowerShell also ends a string at a typographic quote.
		program = "& '" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(program) + "'"
	}
	call := program + l.arguments(host)
	switch end {
	case orExit:
		return fmt.Sprintf(`%s; if ($LASTEXITCODE -ne 0) { if ($LASTEXITCODE -ne 2) { [Console]::Error.WriteLine('%s') }; exit 2 }`, call, failed)
	case orAnswer:
		return fmt.Sprintf(`$a = %s; if ($LASTEXITCODE -ne 0) { $a = ConvertTo-Json -Compress @{permissionDecision='deny';`+
			`permissionDecisionReason='%[2]s';hookSpecificOutput=@{hookEventName='PreToolUse';permissionDecision='ask';`+
			`permissionDecisionReason='%[2]s'}} }; $a; exit 0`, call, failed)
	}
	return call
}

// program returns the binary's path, with the slashes that Git Bash does not eat.
func (l launch) program() string {
	if l.goos == "windows" {
		return strings.ReplaceAll(l.binary, `\`, "/")
	}
	return l.binary
}

func (l launch) arguments(host string) string {
	return fmt.Sprintf(" hook --host %s --deadline %ds", host, int(l.deadline.Seconds()))
}

// bare reports whether every shell takes a path as it stands.
func bare(path string) bool { return regexp.MustCompile(`^[\w./\\:-]+$`).MatchString(path) }

// callsGate recognises the lines written here, under any binary's name, and a plain "gate hook".
func callsGate(line string) bool {
	return regexp.MustCompile(` hook --host \w+ --deadline \d|(^|[/\\'"\s])gate(\.exe)?['"]? hook(\s|$)`).MatchString(line)
}

func callsPushary(line string) bool { return strings.Contains(strings.ToLower(line), "pushary") }

// deadlineOf returns how long Gate waits when started by line.
func deadlineOf(line string) time.Duration {
	if match := regexp.MustCompile(`--deadline[ =]([\w.]+)`).FindStringSubmatch(line); match != nil {
		if deadline, err := time.ParseDuration(match[1]); err == nil {
			return deadline
		}
	}
	return defaultWait
}
