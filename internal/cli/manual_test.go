package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentgate/internal/sys/cmdline"
	"agentgate/internal/testkit/testhome"
)

var updateManual = flag.Bool("update", false, "write docs/commands.md from the table of commands")

func TestManualListsEveryCommand(t *testing.T) {
	const path = "../../docs/commands.md"
	testhome.Empty(t)
	want := manual()
	if *updateManual {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("%s is out of date (%v); run go test ./internal/cli -run Manual -update", path, err)
	}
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

func manual() string {
	var page strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&page, format, args...) }
	listed := slices.DeleteFunc(rootCommand(nil).Commands(), func(cmd *cobra.Command) bool { return cmd.Hidden })
	add("# Commands\n\n<!-- Generated: go test ./internal/cli -run Manual -update -->\n\n")
	add("`gate help COMMAND` prints the same text. Flags may follow arguments, up to a `--`, except where the arguments are a command line.\n")
	add("Colour is used only on a terminal, and not if `NO_COLOR` is set.\n\n| Command | Does |\n|---|---|\n")
	for _, cmd := range listed {
		add("| [`%[1]s`](#gate-%[1]s) | %s |\n", cmd.Name(), markdown(cmd.Short))
	}
	add("\n## Exit codes\n\nThese hold unless a command's section gives others.\n\n| Code | Meaning |\n|---|---|\n")
	for row := range strings.SplitSeq(exitCodes, "\n") {
		code, meaning, _ := strings.Cut(strings.TrimSpace(row), "  ")
		add("| %s | %s |\n", code, meaning)
	}
	for _, cmd := range listed {
		add("\n## gate %s\n\n`gate %s`\n", cmd.Name(), cmd.Use)
		for paragraph := range strings.SplitSeq(cmdline.Description(cmd), "\n\n") {
			if strings.Contains("\n"+paragraph, "\n ") {
				add("\n```text\n%s\n```\n", paragraph)
			} else {
				add("\n%s\n", markdown(paragraph))
			}
		}
		if cmd.HasAvailableFlags() {
			add("\n| Flag | Meaning |\n|---|---|\n")
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) { page.WriteString(flagRow(f)) })
		add("\n```sh%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n"))
	}
	return page.String()
}

func flagRow(f *pflag.Flag) string {
	value, meaning := pflag.UnquoteUsage(f)
	if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, f.DefValue) {
		meaning += " (default " + f.DefValue + ")"
	}
	return fmt.Sprintf("| `%s` | %s |\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), markdown(meaning))
}

func markdown(text string) string {
	return strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace(text)
}
