package gate

import (
	"cmp"
	"runtime"
	"strings"

	"agentgate/internal/catalog"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/read/shell/batch"
	"agentgate/internal/read/shell/posix"
	"agentgate/internal/read/shell/powershell"
	"agentgate/internal/run"
	"agentgate/internal/sys/pathname"
)

// describe adds the effects of one action. For a command it returns the folders where that may end.
func (j *judge) describe(action *Action) (ends []string) {
	known := len(j.analysis.Effects)
	defer func() { j.addOrNote(action, j.analysis.Effects[known:]) }() // also after a panic
	dir := j.call.Dir
	if action.Dir != "" {
		dir = pathname.Abs(dir, slashed(action.Dir))
	}
	switch tool, p := j.analysis.Tool(gap.Inert(dir)), gap.Inert(slashed(action.Path)); action.Kind {
	case RunCommand:
		return j.read(j.analysis, action, dir)
	case ReadFile:
		tool.Read(p)
	case ListFiles:
		tool.List(p)
	case SearchFiles:
		tool.Search(p, gap.Inert(action.Glob), gap.Inert(action.Query), action.NamesOnly)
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
	return nil
}

// addOrNote notes an action that has no effects, so that a mode or a rule has something to fit.
func (j *judge) addOrNote(action *Action, effects []effect.Effect) {
	if len(effects) == 0 {
		effects = []effect.Effect{{Kind: effect.Run, Target: cmp.Or(j.call.Tool, "the shell"), ReadOnly: true}}
	}
	j.add(action, effects)
}

// read has an analysis follow a command that starts in dir, and returns the folders where it may end.
func (j *judge) read(analysis *catalog.Analysis, action *Action, dir string) (ends []string) {
	for i, read := range j.readers(action.Shell, action.Command, dir) {
		if action.Terminal == OpenTerminal {
			read = typedText(read)
		}
		analysis.Command(func(script string, c shell.Command, sys shell.System) (shell.Result, error) {
			if dir == run.Unknown {
				c.Dir = gap.New(gap.Unknown, "$PWD")
			}
			result, err := read(script, c, sys)
			if i == 0 { // a second reader is only a precaution
				ends = result.Dirs
			}
			return result, err
		}, action.Command, dir)
	}
	if len(ends) == 0 {
		return []string{dir}
	}
	return ends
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
