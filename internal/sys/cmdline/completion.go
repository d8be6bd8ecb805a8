package cmdline

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// plainBash replaces the one function in cobra's script that needs the
// bash-completion package, which macOS and most containers lack.
const plainBash = `
__%s_init_completion() {
    COMPREPLY=() words=("${COMP_WORDS[@]}") cword=$COMP_CWORD
    cur=${words[cword]} prev=${words[cword-1]}
}
`

func completionCommand(program string) *cobra.Command {
	line := program + " completion "
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script that completes " + program + "'s commands in a shell",
		Long:  "Put the example for your shell in its profile. In zsh it goes after compinit.",
		Example: Examples(`eval "$(`+line+`bash)"`, `eval "$(`+line+`zsh)"`, line+"fish | source",
			line+"powershell | Out-String | Invoke-Expression"),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			root, out := cmd.Root(), cmd.OutOrStdout()
			switch strings.Join(args, " ") {
			case "bash":
				return writeBash(root, out)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return writeFish(root, out)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			}
			return UsageError("name one shell: bash, zsh, fish or powershell")
		},
	}
}

func writeBash(root *cobra.Command, out io.Writer) error {
	if err := root.GenBashCompletionV2(out, true); err != nil {
		return err
	}
	_, err := fmt.Fprintf(out, plainBash, root.Name())
	return err
}

// writeFish quotes the words typed so far. Cobra's script takes their quotes off
// and evaluates them, so Tab after gate check 'a; b' would run b.
func writeFish(root *cobra.Command, out io.Writer) error {
	var script strings.Builder
	if err := root.GenFishCompletion(&script, true); err != nil {
		return err
	}
	_, err := io.WriteString(out, strings.ReplaceAll(script.String(), "(commandline -opc)", "(commandline -opc | string escape)"))
	return err
}
