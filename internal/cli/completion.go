package cli

import (
	"flag"
	"fmt"
	"slices"
	"strings"
)

func completionCommand() command {
	return command{
		name:    "completion",
		args:    "bash|zsh|fish|powershell",
		summary: "Print a script that completes gate's commands in a shell",
		details: "Put the example for your shell in its profile. In zsh it goes after compinit.",
		examples: []string{
			`eval "$(gate completion bash)"`, `eval "$(gate completion zsh)"`, "gate completion fish | source",
			"gate completion powershell | Out-String | Invoke-Expression",
		},
		words: []string{"bash", "zsh", "fish", "powershell"},
		setup: func(*flag.FlagSet) action { return completion },
	}
}

// Each shell's script is a frame, which takes the commands' names and then the cases,
// and a case, which takes a command's name and the words that may follow it.
const (
	bashFrame = `_gate() {
  local words='%s'
  if [ "$COMP_CWORD" -gt 1 ]; then
    case ${COMP_WORDS[1]} in
%s      *) words= ;;
    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _gate gate
`
	bashCase = "      %s) words='%s' ;;\n"

	zshFrame = `_gate() {
  if (( CURRENT == 2 )); then
    compadd -- %s
    return
  fi
  case $words[2] in
%s    *) false ;;
  esac || _files
}
compdef _gate gate
`
	zshCase = "    %s) compadd -- %s ;;\n"

	fishFrame = "complete -c gate -n __fish_use_subcommand -f -a '%s'\n%s"
	fishCase  = "complete -c gate -n 'test (commandline -opc)[2] = %s 2>/dev/null' -a '%s'\n"

	powerShellFrame = `Register-ArgumentCompleter -Native -CommandName gate -ScriptBlock {
  param($word, $line, $cursor)
  $before = @($line.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor })
  $words = '%s'
  if ($before.Count -gt 1) {
    $words = switch ("$($before[1])") {
%s      default { '' }
    }
  }
  -split $words | Where-Object { $_ -and $_.StartsWith($word) }
}
`
	powerShellCase = "      '%s' { '%s' }\n"
)

func completion(c *console, args []string) error {
	script, ok := map[string][2]string{
		"bash": {bashFrame, bashCase}, "zsh": {zshFrame, zshCase}, "fish": {fishFrame, fishCase},
		"powershell": {powerShellFrame, powerShellCase},
	}[strings.Join(args, " ")]
	if !ok {
		return usageError("name one shell: bash, zsh, fish or powershell")
	}
	var names []string
	var cases strings.Builder
	listed := listedCommands()
	for _, cmd := range listed {
		names = append(names, cmd.name)
	}
	for _, cmd := range listed {
		words := slices.Clone(cmd.words)
		if cmd.name == "help" {
			words = slices.Clone(names)
		}
		flags, _ := cmd.flags()
		flags.VisitAll(func(f *flag.Flag) { words = append(words, spell(f)) })
		fmt.Fprintf(&cases, script[1], cmd.name, strings.Join(append(words, "--help"), " "))
	}
	c.printf(script[0], strings.Join(names, " "), cases.String())
	return nil
}
