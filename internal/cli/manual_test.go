package cli

import (
	"fmt"
	"strings"
	"testing"

	"agentgate/internal/testkit/manual"
	"agentgate/internal/testkit/testhome"
)

func TestGeneratedReferenceOfCommands(t *testing.T) {
	testhome.Empty(t)
	var page strings.Builder
	page.WriteString("| Code | Meaning |\n|---|---|\n")
	for row := range strings.SplitSeq(exitCodes, "\n") {
		code, meaning, _ := strings.Cut(strings.TrimSpace(row), "  ")
		fmt.Fprintf(&page, "| %s | %s |\n", code, meaning)
	}
	for _, cmd := range rootCommand(nil).Commands() {
		if !cmd.Hidden {
			fmt.Fprintf(&page, "\n## gate %s\n%s", manual.Escape(strings.Replace(cmd.Use, " [FLAGS]", "", 1)), manual.Command(cmd))
		}
	}
	manual.Part(t, "../../docs/reference/commands.md", "gate", page.String())
}

func TestEveryCommandHasAnExampleAndItsOwnName(t *testing.T) {
	names := map[string]bool{}
	for _, cmd := range commands() {
		if names[cmd.name] || !cmd.hidden && len(cmd.examples) == 0 {
			t.Errorf("gate %s is declared twice, or has no example", cmd.name)
		}
		names[cmd.name] = true
	}
}
