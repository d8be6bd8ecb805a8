package gate

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/batch"
	"agentgate/internal/read/shell/posix"
	"agentgate/internal/read/shell/powershell"
	"agentgate/internal/run"
	"agentgate/internal/sys/pathname"
)

// describe adds the effects of one action.
func (j *judge) describe(action *Action, memory *run.Memory) {
	known := len(j.analysis.Effects)
	defer func() { j.addOrNote(action, j.analysis.Effects[known:]) }() // also after a panic
	dir := j.call.Dir
	if action.Dir != "" {
		dir = pathname.Abs(dir, slashed(action.Dir))
	}
	switch tool, p := j.analysis.Tool(gap.Inert(dir)), gap.Inert(slashed(action.Path)); action.Kind {
	case RunCommand:
		j.command(action, dir, memory)
	case ReadFile:
		tool.Read(p)
	case ListFiles:
		tool.List(p)
	case SearchFiles:
		tool.Search(p, gap.Inert(action.Glob))
	case WriteFile:
		tool.Write(p, action.Content)
	case EditFile:
		tool.Edit(p, action.Content)
	case DeleteFile:
		tool.Delete(p)
	case FetchURL:
		tool.Fetch(gap.Inert(action.URL))
	case SearchWeb:
		tool.SearchWeb(action.Query)
	default:
		if action.Server != "" || !tool.UseEditor(action.Name, action.Input) {
			tool.Use(action.Server, action.Name, action.Input)
		}
	}
}

// addOrNote notes an action that has no effects, so that a mode or a rule has something to fit.
func (j *judge) addOrNote(action *Action, effects []effect.Effect) {
	if len(effects) == 0 {
		effects = []effect.Effect{{Kind: effect.Run, Target: cmp.Or(j.call.Tool, "the shell"), ReadOnly: true}}
	}
	j.add(action, effects)
}

func (j *judge) command(action *Action, dir string, memory *run.Memory) {
	text := action.Command
	for _, read := range j.readers(action.Shell, text, dir) {
		if action.Terminal == OpenTerminal {
			read = typedText(read)
		}
		j.analysis.Command(read, text, dir)
	}
	if action.Dir != "" {
		return
	}
	end, start := j.analysis.LastDir, memory.Terminal
	if isDir, _ := j.space.Stat(start); start != "" && !isDir && !pathname.IsWindows(start) {
		start = memory.Previous
	}
	if start != "" {
		end = j.commandInTerminal(action, text, start)
	}
	if memory.Terminal, memory.Previous = "", start; !gap.In(end) && pathname.IsAbs(end) && pathname.Clean(end) != pathname.Clean(dir) {
		memory.Terminal = pathname.Clean(end)
	}
}

// commandInTerminal adds what the command would delete if the terminal is
// still where an earlier cd left it, and returns where it would end up.
func (j *judge) commandInTerminal(action *Action, text, dir string) string {
	there := j.analysis.Afresh()
	there.Command(j.readers(action.Shell, text, dir)[0], text, dir)
	j.add(action, slices.DeleteFunc(there.Effects, func(e effect.Effect) bool {
		same := func(other effect.Effect) bool { return other.Kind == e.Kind && other.Target == e.Target }
		discards := e.Kind == effect.Git && e.Op.Action != effect.Commit && e.Op.Action != effect.Push
		return e.Kind != effect.Delete && !discards || len(j.space.Glob(e.Target)) == 0 && !strings.Contains(e.Target, "**") ||
			len(j.analysis.Effects) < 1000 && slices.ContainsFunc(j.analysis.Effects, same)
	}))
	return there.LastDir
}

// readers returns the languages that a command is to be read in.
func (j *judge) readers(named Shell, text, dir string) []shell.Reader {
	onWindows := runtime.GOOS == "windows" || pathname.IsWindows(dir)
	switch {
	case named == Cmd:
		return []shell.Reader{batch.Read}
	case named == PowerShell, named == AnyShell && powershell.Resembles(text):
		return []shell.Reader{powershell.Read}
	case named == AnyShell && onWindows:
		return []shell.Reader{powershell.Read, ifItParses(posix.Read)} // the terminal may be Git Bash
	}
	return []shell.Reader{posixReader(j.call.Host, named)}
}

func ifItParses(read shell.Reader) shell.Reader {
	return func(script string, c shell.Command, sys shell.System) (shell.Result, error) {
		if strings.ContainsAny(script, "\\`$") { // these mean other things there
			return shell.Result{Dir: c.Dir}, nil
		}
		result, _ := read(script, c, sys)
		return result, nil
	}
}

// slashed returns a path that a host gave in the spelling of package pathname.
func slashed(p string) string {
	if runtime.GOOS == "windows" || pathname.IsWindows(p) {
		return pathname.FromWindows(p)
	}
	return p
}
