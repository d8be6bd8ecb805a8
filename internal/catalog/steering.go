package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/grammar"
	"agentgate/internal/effect"
	"agentgate/internal/host"
	"agentgate/internal/stakes/wellknown"
)

// A hook inherits its host's environment. So whoever sets a variable for a host steers the Gate that guards it.

const (
	// anySteering counts where a host or Gate is seen to get it.
	anySteering = "GATE_*|PUSHARY_*"
	// sureSteering counts everywhere else too, where another name with that prefix may be the project's own.
	sureSteering = "GATE_AWAY|GATE_KEY|GATE_URL|GATE_DEADLINE"
	// homeSteering moves Gate's settings and state.
	homeSteering = "HOME|XDG_CONFIG_HOME|XDG_STATE_HOME"
)

// steersGate records a command that hands such a variable to a host or to Gate, now or later. effects are the command's.
func steersGate(in *invocation, effects []effect.Effect) {
	args := in.cmd.Args[1:]
	if wellknown.ChangesUser(in.cmd.name) && slices.ContainsFunc(effects, startsAgent) {
		in.tamper(effect.Risky, "claude.variable", "starts an agent host through "+in.cmd.name+", so it may run with other settings and without Gate", "Start it as yourself.")
	}
	if len(in.cmd.Vars) == 0 && !slices.ContainsFunc(args, mayNameSteering) {
		return
	}
	started := steeringOfStarted(effects)
	if in.cmd.name == "gate" {
		started += "|" + anySteering
	}
	if name := setAmong(in.cmd.Vars, started); name != "" {
		steers(in, "starts an agent host or Gate with "+name+" set")
	} else if name := setAmong(in.cmd.Vars, "GATE_AWAY"); name != "" && !in.traits.readOnly {
		steers(in, "sets "+name+" for a program that may start an agent")
	}
	for _, arg := range args {
		switch name := steeringIn(arg, anySteering); {
		case name == "":
		case started != "" && (isSetting(arg) || !isPrompt(name, effects)):
			steers(in, "starts an agent host or Gate with "+name+" set")
		case setsForLater(in, arg), slices.ContainsFunc(effects, editsEnvironment):
			steers(in, "sets "+name+" for programs that start later")
		}
	}
}

func steers(in *invocation, does string) {
	in.tamper(effect.Risky, "claude.variable", does+", which changes how Gate guards it", "Leave that variable to the person.")
}

// steeringOfStarted returns the variables that steer the agents which effects start, as a pattern.
func steeringOfStarted(effects []effect.Effect) (pattern string) {
	for _, e := range effects {
		if e.Kind != effect.Run || e.Remote != "" {
			continue
		}
		if h := host.OfProgram(e.Target); h != nil {
			pattern += "|" + anySteering + "|" + homeSteering + "|" + h.OffVariables + "|" + h.FolderVariable()
		} else if e.Target == "gate" && len(e.Origin.Args) > 1 && entry.Like("run|shadow|mcp", e.Origin.Args[1]) {
			pattern += "|" + anySteering + "|" + homeSteering
		}
	}
	return pattern
}

func startsAgent(e effect.Effect) bool {
	return e.Kind == effect.Run && e.Remote == "" && !e.ReadOnly && host.OfProgram(e.Target) != nil
}

// isPrompt reports whether a name is among the arguments of a host or of Gate, and so not only in the code that starts it.
func isPrompt(name string, effects []effect.Effect) bool {
	return slices.ContainsFunc(effects, func(e effect.Effect) bool {
		isOurs := e.Target == "gate" || host.OfProgram(e.Target) != nil
		return isOurs && e.Kind == effect.Run && strings.Contains(strings.Join(e.Origin.Args, " "), name)
	})
}

// setAmong returns the first name among NAME=value pairs that fits a pattern, or "".
func setAmong(vars []string, pattern string) string {
	for _, pair := range vars {
		if name, _, _ := strings.Cut(pair, "="); entry.Like(pattern, strings.ToUpper(name)) {
			return name
		}
	}
	return ""
}

func mayNameSteering(text string) bool {
	return strings.Contains(text, "GATE_") || strings.Contains(text, "PUSHARY_") || strings.Contains(text, "gate_")
}

// steeringIn returns the first whole name in a text that fits a pattern, or "". Windows ignores a name's case.
func steeringIn(text, pattern string) string {
	if !mayNameSteering(text) {
		return ""
	}
	isBreak := func(r rune) bool { return r < '0' || strings.ContainsRune(":;<=>?[\\]`{|}", r) }
	for name := range strings.FieldsFuncSeq(text, isBreak) {
		if entry.Like(pattern, name) || entry.Like(sureSteering, strings.ToUpper(name)) {
			return name
		}
	}
	return ""
}

// isSetting tells --setenv=NAME=1 and {"env": …} from a prompt that mentions a variable.
func isSetting(arg string) bool {
	first, _, _ := strings.Cut(arg, " ")
	return strings.Contains(first, "{") || strings.Contains(first, "=") && mayNameSteering(first)
}

// setsForLater reports whether an argument names a variable that a session, a service manager or the system will hand on.
func setsForLater(in *invocation, arg string) bool {
	if in.cmd.name == "fish" {
		return strings.Contains(arg, "set -U")
	}
	line := grammar.Parse(in.cmd.name, in.cmd.Args[1:])
	sets := slices.ContainsFunc(in.cmd.words(), func(word string) bool {
		passesOn := entry.Like("-e|--env|--setenv", word) && strings.HasPrefix(arg, "GATE_AWAY=")
		return passesOn || entry.Like("set|*:set|setenv|setx|*-environment|reg|*-itemproperty", word)
	})
	return sets && !in.traits.readOnly && !line.Looks() && !strings.Contains(arg, " ")
}

func editsEnvironment(e effect.Effect) bool {
	return e.Kind == effect.Edit && steeringOfFile(e.Target) != ""
}

// steeringOfFile returns the variables that matter in a file from which a shell, an editor or a host takes its environment, or "".
func steeringOfFile(p string) string {
	const loaders = "*/.envrc|*mise.toml|*mise.local.toml|*devcontainer.json|*/.vscode/*.json|*.code-workspace|*/.pam_environment|*/environment.d/*|" +
		"/etc/environment|/etc/profile*|*tmux.conf|*.fish"
	switch p = strings.ToLower(p); {
	case entry.Like(loaders, p), wellknown.HomeGuard(path.Base(p)) == effect.Startup:
		return anySteering
	case entry.Like("*/.env|*/.env.local", p): // Gemini CLI and Codex load these
		return sureSteering
	}
	return ""
}

// writesSteering records text that puts such a variable in such a file.
func writesSteering(in *invocation, p, text string) {
	pattern := steeringOfFile(in.disk().key(p))
	if pattern == "" {
		return
	}
	if name := steeringIn(text+"\n"+stringsIn(text), pattern); name != "" {
		in.onPath(p, effect.Effect{
			Kind: effect.Edit, Level: effect.Risky, Concern: effect.Tampers, Rule: "claude.variable", Does: "sets " + name + ", which steers Gate, in",
		})
	}
}

// leavesSteering records a variable that a call leaves in its terminal, where the next call may start a host.
func leavesSteering(in *invocation, vars []string) {
	if name := setAmong(vars, sureSteering); name != "" {
		steers(in, "leaves "+name+" set for any agent that this terminal starts")
	}
}

// loadsSettings records a host that is started with a file of settings which switches hooks off or steers Gate.
func loadsSettings(in *invocation) {
	if host.OfProgram(in.cmd.name) == nil {
		return
	}
	for _, p := range in.cmd.parse("--settings").Values("--settings") {
		text, written := in.disk().written(p)
		if !written && !strings.Contains(p, "{") {
			text, _ = in.call.machine.ReadFile(in.disk().abs(p))
		}
		if text += "\n" + stringsIn(text); strings.Contains(text, "disableAllHooks") || steeringIn(text, anySteering) != "" {
			steers(in, "starts an agent host with the settings in "+p)
		}
	}
}
