package cli

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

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
		if names[cmd.name] || cmd.summary != "" && len(cmd.examples) == 0 {
			t.Errorf("gate %s is declared twice, or has no example", cmd.name)
		}
		names[cmd.name] = true
	}
}

func manual() string {
	var page strings.Builder
	add := func(format string, args ...any) { fmt.Fprintf(&page, format, args...) }
	text := strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace
	add("# Commands\n\n<!-- Generated: go test ./internal/cli -run Manual -update -->\n\n")
	add("`gate help COMMAND` prints the same text. Flags may follow arguments, up to a `--`, except where the arguments are a command line.\n")
	add("Colour is used only on a terminal, and not if `NO_COLOR` is set.\n\n| Command | Does |\n|---|---|\n")
	for _, cmd := range listedCommands() {
		add("| [`%[1]s`](#gate-%[1]s) | %s |\n", cmd.name, text(sentence(cmd.summary)))
	}
	add("\n## Exit codes\n\nThese hold unless a command's section gives others.\n\n| Code | Meaning |\n|---|---|\n")
	for _, row := range exitCodes() {
		add("| %s | %s |\n", row[0], row[1])
	}
	for _, cmd := range listedCommands() {
		add("\n## gate %s\n\n`%s`\n", cmd.name, cmd.usage())
		for paragraph := range strings.SplitSeq(cmd.description(), "\n\n") {
			if isTable(paragraph) {
				add("\n```text\n%s\n```\n", paragraph)
			} else {
				add("\n%s\n", text(paragraph))
			}
		}
		for i, row := range cmd.flagRows() {
			if i == 0 {
				add("\n| Flag | Meaning |\n|---|---|\n")
			}
			add("| `%s` | %s |\n", strings.ReplaceAll(row[0], "|", `\|`), text(row[1]))
		}
		add("\n```sh\n%s\n```\n", strings.Join(cmd.examples, "\n"))
	}
	return page.String()
}
