package wellknown

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// An Influence says how far a variable in a program's environment can change what the program does.
type Influence int

// The influences, from least to most.
const (
	Inert  Influence = iota // it changes only how output looks
	Steers                  // it may change what the program works on, as a cloud profile does
	Loads                   // it may change which code runs
)

// InfluenceOf classes a variable by its name and value. One that is not known
// steers, and may load code if its value could be a path or a command.
func InfluenceOf(name, value string) Influence {
	name = strings.ToUpper(name)
	switch {
	case onlyShapesOutput(name, value):
		return Inert
	case namesCode(name), gap.In(value), strings.ContainsAny(value, `/\ `):
		return Loads
	}
	return Steers
}

func onlyShapesOutput(name, value string) bool {
	switch name {
	case "CI", "TERM", "COLUMNS", "LINES", "TZ", "LANG", "LANGUAGE", "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "CLICOLOR_FORCE", "COLORTERM",
		"DEBUG", "VERBOSE", "LOG_LEVEL", "TF_LOG", "TF_IN_AUTOMATION", "TF_INPUT", "RUST_LOG", "RUST_BACKTRACE", "CARGO_TERM_COLOR", "NODE_NO_WARNINGS",
		"PYTHONUNBUFFERED", "PYTHONDONTWRITEBYTECODE", "PYTHONIOENCODING", "PYTHONUTF8", "GIT_TERMINAL_PROMPT", "GIT_OPTIONAL_LOCKS",
		"DEBIAN_FRONTEND", "DO_NOT_TRACK":
		return true
	}
	if strings.HasSuffix(name, "PAGER") || strings.HasSuffix(name, "EDITOR") {
		return slices.Contains([]string{"", "cat", "true", ":"}, value)
	}
	return strings.HasPrefix(name, "LC_")
}

// namesCode spots the variables by which loaders, shells and programs find code or settings.
func namesCode(name string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	ends := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	return slices.Contains([]string{"ENV", "VISUAL", "BROWSER", "PATHEXT", "COMSPEC", "ZDOTDIR"}, name) || strings.Contains(name, "CONFIG") ||
		slices.ContainsFunc([]string{"LD_", "DYLD_", "BASH", "GIT_", "LESS", "PERL5"}, starts) ||
		slices.ContainsFunc([]string{"PATH", "HOME", "LIB", "OPT", "OPTS", "OPTIONS", "FLAGS", "PAGER", "EDITOR", "SHELL", "COMMAND", "CMD", "ASKPASS", "STARTUP", "WRAPPER"}, ends)
}

// SetsVariables reports whether a program starts another with variables from a
// file or a vault. Gate cannot see those, and they often say what it works on.
func SetsVariables(program string) bool {
	return slices.Contains([]string{"dotenv", "dotenvx", "env-cmd", "envdir", "direnv", "op", "aws-vault", "doppler", "infisical", "chamber", "sops", "railway"}, program)
}

// ChangesUser reports whether a program starts another as somebody else, or under another root.
func ChangesUser(program string) bool {
	return slices.Contains([]string{"sudo", "sudo-rs", "doas", "pkexec", "run0", "gsudo", "su", "runuser", "runas", "gosu", "su-exec", "setpriv", "chroot", "nsenter"}, program)
}
