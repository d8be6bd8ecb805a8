package catalog

import (
	"regexp"
	"runtime"
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell/posix"
	"agentgate/internal/read/shell/powershell"
	"agentgate/internal/read/taskfile"
	"agentgate/internal/sys/pathname"
)

// runEditorTask follows a task of the VS Code workspace that in starts in.
func runEditorTask(in *invocation, id string) {
	system, read := "linux", posix.Read
	if pathname.IsWindows(in.cmd.Dir) {
		system, read = "windows", powershell.Read
	} else if runtime.GOOS == "darwin" {
		system = "osx"
	}
	text, _, _ := in.code(".vscode/tasks.json")
	tasks, err := taskfile.EditorTasks(text, id, system)
	if err != nil {
		in.unknown("runs the task " + id + ", whose commands cannot be read from .vscode/tasks.json")
	}
	for _, task := range tasks {
		at, command := in.from(editorVariables(in, task.Dir)), editorVariables(in, task.Command)
		words := []string{command}
		for _, arg := range task.Args {
			words = append(words, editorVariables(in, arg))
		}
		switch task.Type {
		case "shell":
			for i, arg := range words[1:] {
				if strings.Contains(arg, " ") && !strings.ContainsAny(arg, `'"`) { // VS Code quotes only these
					words[1+i] = "'" + arg + "'"
				}
			}
			at.script(read, strings.Join(words, " "))
		case "process":
			at.exec(words)
		case "npm":
			packageScripts(at, command, nil)
		default: // an extension runs the program that it is named after, such as cargo or gulp
			at.exec(append([]string{task.Type}, words...))
		}
	}
}

// editorVariables fills in the ${variables} that Gate can know. The rest, such as the open file, become gaps.
func editorVariables(in *invocation, text string) string {
	return regexp.MustCompile(`\$\{[a-z][^}]*\}`).ReplaceAllStringFunc(gap.Inert(text), func(variable string) string {
		switch variable {
		case "${workspaceFolder}", "${workspaceRoot}", "${cwd}":
			return in.cmd.Dir
		case "${userHome}", "${env:HOME}", "${env:USERPROFILE}":
			return in.call.machine.Home()
		case "${pathSeparator}":
			return "/"
		}
		return gap.New(gap.Unknown, variable)
	})
}
