package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/host"
)

// isDesk reports whether a process, named in lower case, is a shell, a terminal, an editor, a browser or an agent.
func isDesk(name string) bool {
	const desks = "sh|bash|zsh|fish|pwsh|powershell|cmd|tmux|tmux: server|screen|zellij|ssh|terminal|iterm|windowsterminal|conhost|gnome-terminal*|" +
		"konsole|alacritty|kitty|wezterm*|ghostty|warp|xterm|code|code helper|visual studio code|cursor|windsurf|zed|" +
		"chrome|google chrome|firefox|safari|msedge|slack"
	return entry.Like(desks, name) || host.OfProgram(name) != nil
}

// isSharedProcess reports whether a process name stands for much more than one job: a runtime that
// many programs run in, or what the person is working in.
func isSharedProcess(name string) bool {
	const runtimes = "node|nodejs|python|pythonw|java|javaw|ruby|php|perl|bun|deno|dotnet|electron|beam|beam.smp"
	for alternative := range strings.SplitSeq(strings.ToLower(name), "|") {
		alternative = strings.TrimSuffix(strings.Trim(alternative, "^$()*. "), ".exe")
		alternative = strings.NewReplacer("[", "", "]", "").Replace(alternative) // [n]ode keeps grep from finding itself
		if strings.Contains(alternative, "bin/") && !strings.Contains(alternative, "venv") {
			alternative = path.Base(alternative)
		}
		if alternative = strings.TrimRight(alternative, "0123456789."); entry.Like(runtimes, alternative) || isDesk(alternative) {
			return true
		}
	}
	return false
}

// withoutSignals leaves out -KILL and its like, which would be read as one option for each letter.
func withoutSignals(args []string) []string {
	return slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		return entry.Like("-SIG*|-KILL|-TERM|-HUP|-INT|-QUIT|-STOP|-ABRT|-USR1|-USR2", strings.ToUpper(arg))
	})
}

// pickedByName returns the shared name by which pkill, pgrep and their like pick processes, or "".
func pickedByName(c command) string {
	args := argv.Syntax{Values: "-s --signal -u --user -U -P --parent -g -G -t -F --pidfile -d"}.Parse(withoutSignals(c.Args[1:]))
	if narrowed := args.Has("-P --parent -g -F --pidfile --newest") || slices.Contains(c.Args, "-n"); narrowed {
		return ""
	}
	if args.Has("-t") && len(args.Operands) == 0 {
		return "everything on the terminal " + args.Value("-t")
	}
	if i := slices.IndexFunc(args.Words(), isSharedProcess); i >= 0 {
		return args.Word(i)
	}
	return ""
}

// sharedVictim returns the shared process that kill, pkill or killall would end, or "".
// In a container those are the project's own.
func sharedVictim(in *invocation) string {
	if in.place.remote != "" {
		return ""
	}
	if in.cmd.name != "kill" {
		return pickedByName(in.cmd)
	}
	for _, arg := range in.cmd.Args[1:] {
		switch source, _ := gap.Find(arg, gap.Unknown); {
		case source == "$PPID", source == "$$" && !in.place.lenient:
			return "the agent's own process"
		case strings.HasPrefix(source, "$("):
			return listedByName(in.call.Effects)
		}
	}
	return ""
}

// listedByName looks back for the pgrep, or the ps and grep, whose list is being killed.
func listedByName(effects []effect.Effect) string {
	const reach = 16
	name := ""
	for _, e := range slices.Backward(effects[max(0, len(effects)-reach):]) {
		if e.Kind != effect.Run || len(e.Origin.Args) == 0 {
			continue
		}
		var c command
		c.Args = e.Origin.Args
		switch e.Target {
		case "pgrep", "pidof":
			return pickedByName(c)
		case "awk":
			if _, rest, ok := strings.Cut(c.Args[len(c.Args)-1], "/"); ok {
				if name, _, _ = strings.Cut(rest, "/"); !isSharedProcess(name) {
					return ""
				}
			}
		case "ps":
			if line := strings.Join(c.Args, " "); strings.Contains(line, "ppid") && strings.Contains(gap.Show(line), "$$") {
				return "the agent's own process"
			}
			return name
		case "lsof", "cat", "jobs", "fuser":
			return ""
		case "grep", "egrep", "rg":
			if c.parse("").Has("-v") {
				continue
			}
			if name = pickedByName(c); name == "" {
				return "" // it narrows the list
			}
		}
	}
	return ""
}

func endsShared(in *invocation, name string) {
	in.change(effect.Risky, "kill.shared", "ends "+gap.Show(name)+" wherever it runs, which may take the person's other work and this agent with it",
		"End the one process by its id or its port.")
}

// endsTerminal asks about a command that closes the multiplexer's session in which the agent runs, or all sessions.
func endsTerminal(in *invocation) {
	if entry.Like("fkill*", in.cmd.name) && sharedVictim(in) != "" {
		endsShared(in, sharedVictim(in))
	}
	if in.place.remote != "" || !entry.Like("tmux|screen|zellij", in.cmd.name) {
		return
	}
	args := in.cmd.parse("-t -L -S -f")
	own := func(variable string) string {
		for _, pair := range in.call.machine.Environ() {
			if value, ok := strings.CutPrefix(pair, variable+"="); ok {
				return value
			}
		}
		return ""
	}
	ends := false
	switch target := args.Value("-t"); in.cmd.name {
	case "tmux":
		isOwn := target == "" || target == own("TMUX_PANE") || entry.Like("*$TMUX_PANE*|*$(tmux)*", gap.Show(target))
		all := entry.Any([]string{"kill-ser*", "kill-ses* -a"}, args)
		ends = !args.Has("-L -S") && (all || isOwn && own("TMUX") != "" && entry.Like("kill-*|killp|killw", args.Word(0)))
	case "screen":
		isOwn := !args.Has("-S") || args.Value("-S") == own("STY") || gap.Show(args.Value("-S")) == "$STY"
		ends = isOwn && own("STY") != "" && entry.Any([]string{"quit|kill -X"}, args)
	case "zellij":
		ends = entry.Like("kill-all-sessions|ka", args.Word(0))
	}
	if ends {
		in.change(effect.Risky, "kill.terminal", "closes the terminal that the person or this agent works in", "End only a session that you started, by its name.")
	}
}
