package install

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"agentgate/internal/sys/state"
)

// headroom is how much longer the host waits than Gate does. A host that times out runs the call.
const headroom = 5 * time.Second

// A launch is how a host starts Gate.
type launch struct {
	binary   string
	deadline time.Duration
	goos     string
	homes    homes  // none on a line that other people share
	where    string // the settings that hold the line, for its message; it needs no quoting
}

// homes are the base folders of Gate's state and config. A line names them because a host's
// environment is not the terminal's, and a repository's settings can add to it.
type homes struct{ state, config string }

func currentHomes() (h homes) {
	h.config, h.state = state.Homes()
	return h
}

// An ending is what a line does when Gate is missing or dies, on a host with no switch for that.
type ending int

const (
	plain    ending = iota // nothing
	orExit                 // says why and exits with 2, the code with which Gate itself refuses
	orAnswer               // answers in Gate's place
	orCancel               // does so in Cline's words
)

// failed begins the reason that a line gives for Gate.
const failed = "Gate could not run."

// excuse is that whole reason. Its way out cannot begin with a gate command, since there may be no gate.
func (l launch) excuse() string {
	return failed + " Its program is missing or crashed. Install Gate again and run gate install, or take its hook out of " + cmp.Or(l.where, "the settings") + "."
}

// seconds returns the host's timeout.
func (l launch) seconds() int { return int((l.deadline + headroom).Seconds()) }

// portable reports whether the binary is a name on PATH, which can serve any system.
func (l launch) portable() bool { return !strings.ContainsAny(l.binary, `/\`) }

func (l launch) forOS(goos string) bool { return l.goos == goos || l.portable() }

// elsewhere returns the launch for a line that may be another system's, where this machine's folders mean nothing.
func (l launch) elsewhere(other bool) launch {
	if other {
		l.homes = homes{}
	}
	return l
}

// line returns the command for this system's shell.
func (l launch) line(host string, end ending) string {
	if l.goos == "windows" {
		return l.powerShell(host, end)
	}
	return l.sh(host, end)
}

func (l launch) sh(host string, end ending) string {
	program := l.slashed(l.binary)
	if !l.portable() || !bare(program) {
		program = shWord(program)
	}
	call := program + l.arguments(host, shWord)
	switch end {
	case orExit:
		return fmt.Sprintf(`%s || { [ $? = 2 ] || echo '%s' >&2; exit 2; }`, call, l.excuse())
	case orAnswer:
		// Copilot reads the top level, and may take ask for yes when unattended. VS Code reads the nested object.
		return fmt.Sprintf(`a=$(%s) || a='{"permissionDecision":"deny","permissionDecisionReason":"%[2]s","hookSpecificOutput":`+
			`{"hookEventName":"PreToolUse","permissionDecision":"ask","permissionDecisionReason":"%[2]s"}}'; printf %%s "$a"`, call, l.excuse())
	case orCancel:
		return fmt.Sprintf(`a=$(%s) || a='{"cancel":true,"errorMessage":"%s"}'; printf %%s "$a"`, call, l.excuse())
	}
	return call
}

// powerShell uses no double quote, which might not survive the way into powershell.exe.
func (l launch) powerShell(host string, end ending) string {
	program := l.slashed(l.binary)
	if !bare(program) {
		program = "& " + powerShellWord(program)
	}
	call := program + l.arguments(host, powerShellWord)
	switch end {
	case orExit:
		return fmt.Sprintf(`%s; if ($LASTEXITCODE -ne 0) { if ($LASTEXITCODE -ne 2) { [Console]::Error.WriteLine('%s') }; exit 2 }`, call, l.excuse())
	case orAnswer:
		return fmt.Sprintf(`$a = %s; if ($LASTEXITCODE -ne 0) { $a = ConvertTo-Json -Compress @{permissionDecision='deny';`+
			`permissionDecisionReason='%[2]s';hookSpecificOutput=@{hookEventName='PreToolUse';permissionDecision='ask';`+
			`permissionDecisionReason='%[2]s'}} }; $a; exit 0`, call, l.excuse())
	case orCancel:
		return fmt.Sprintf(`$a = %s; if ($LASTEXITCODE -ne 0) { $a = ConvertTo-Json -Compress @{cancel=$true;errorMessage='%s'} }; $a; exit 0`, call, l.excuse())
	}
	return call
}

// cmd returns the command for cmd.exe, where "if errorlevel 2" means 2 or more.
func (l launch) cmd(host string, end ending) string {
	word := func(text string) string {
		if bare(text) {
			return text
		}
		return `"` + text + `"`
	}
	call := word(strings.ReplaceAll(l.binary, "/", `\`)) + l.arguments(host, word)
	if end == plain {
		return call
	}
	return fmt.Sprintf(`%s || ((if errorlevel 3 (echo %[2]s 1>&2) else if not errorlevel 2 echo %[2]s 1>&2) & exit 2)`, call, l.excuse())
}

// shWord quotes text. Backslashes stand outside the quotes, where fish, which Codex may use, reads them as sh does.
func shWord(text string) string {
	return "'" + strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`).Replace(text) + "'"
}

// powerShellWord leaves a bare path as it is, so that Git Bash and cmd can run the line too.
func powerShellWord(text string) string {
	if bare(text) {
		return text
	}
	// PowerShell also ends a string at a typographic quote.
	return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
}

// slashed returns a path with the slashes that Git Bash does not eat.
func (l launch) slashed(path string) string {
	if l.goos == "windows" {
		return strings.ReplaceAll(path, `\`, "/")
	}
	return path
}

func (l launch) arguments(host string, word func(string) string) string {
	return " " + strings.Join(l.words(host, word), " ")
}

// words returns Gate's arguments, with each path spelt by word.
func (l launch) words(host string, word func(string) string) []string {
	words := []string{"hook", "--host", host, "--deadline", fmt.Sprintf("%ds", int(l.deadline.Seconds()))}
	if l.homes == (homes{}) {
		return words
	}
	return append(words, "--state-home", word(l.slashed(l.homes.state)), "--config-home", word(l.slashed(l.homes.config)))
}

// paths returns every path that the line names.
func (l launch) paths() []string {
	return slices.DeleteFunc([]string{l.binary, l.homes.state, l.homes.config}, func(path string) bool { return path == "" })
}

// needsQuotes reports whether the line suits only the shell that it was written for.
func (l launch) needsQuotes() bool {
	return slices.ContainsFunc(l.paths(), func(path string) bool { return !bare(path) })
}

// bare reports whether every shell takes a path as it stands.
func bare(path string) bool { return regexp.MustCompile(`^[\w./\\:-]+$`).MatchString(path) }

// callsGate recognises the lines written here, under any binary's name, and a plain "gate hook".
func callsGate(line string) bool {
	return regexp.MustCompile(` hook --host \w+ --deadline \d|(^|[/\\'"\s])gate(\.exe)?['"]? hook(\s|$)`).MatchString(line)
}

// usesPath reports whether a line leaves it to PATH to find Gate.
func usesPath(line string) bool {
	return regexp.MustCompile(`^(a=\$\(|\$a = )?[\w.-]+ hook`).MatchString(line)
}

// homeFlagsOf returns the part of a line that names Gate's folders, as it is spelt there.
func homeFlagsOf(line string) string {
	return strings.Join(regexp.MustCompile(` --(?:state|config)-home[ =](?:'[^']*'|"[^"]*"|\\.|[^\s';)])+`).FindAllString(line, -1), "")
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
