package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"agentgate/internal/testkit/manual"
)

func TestGeneratedReferenceOfCommands(t *testing.T) {
	root := rootCommand()
	root.PersistentFlags().Lookup("data").DefValue = "gate-server in the state folder" // the real one names this machine's home
	var page strings.Builder
	page.WriteString(manual.Flags(root) + "\nIts commands are:\n\n")
	var list func(*cobra.Command)
	list = func(parent *cobra.Command) {
		for _, cmd := range parent.Commands() {
			if cmd.HasSubCommands() {
				list(cmd)
				continue
			}
			flags := strings.ReplaceAll(strings.TrimSuffix(manual.Flags(cmd), "\n"), "\n", "\n  ")
			fmt.Fprintf(&page, "- `%s %s`: %s%s\n", parent.CommandPath(), cmd.Use, cmd.Short, flags)
		}
	}
	list(root)
	manual.Part(t, "../../docs/reference/commands.md", "gate-server", page.String())
}
