package cli

import (
	"flag"
	"slices"
	"strings"

	"agentgate/internal/sys/version"
)

func helpCommands() []command {
	return []command{completionCommand(), {
		name:     "version",
		summary:  "Print Gate's version",
		examples: []string{"gate --version"},
		setup: func(*flag.FlagSet) action {
			return func(c *console, _ []string) error {
				c.printf("gate %s\n", version.String())
				return nil
			}
		},
	}, {
		name:     "help",
		args:     "[COMMAND]",
		summary:  "Explain a command",
		examples: []string{"gate help install", "gate install --help"},
		setup:    func(*flag.FlagSet) action { return help },
	}}
}

// exitCodes lists each code with its meaning.
func exitCodes() [][2]string {
	return [][2]string{
		{"0", "Done."},
		{"1", "The command failed, or found what it looks for: a fault, a secret, a broken record."},
		{"2", "The command line is wrong. From gate hook: a refusal, where the host reads no answer."},
	}
}

func listedCommands() []command {
	return slices.DeleteFunc(commands(), func(cmd command) bool { return cmd.summary == "" })
}

func help(c *console, args []string) error {
	if len(args) > 0 {
		cmd, err := lookUp(args[0])
		if err == nil {
			c.printHelp(cmd)
		}
		return err
	}
	c.printf("Gate judges a coding agent's tool calls before they run.\n\nUsage: gate COMMAND [FLAGS] [ARGUMENTS]\n")
	var rows [][2]string
	for _, cmd := range listedCommands() {
		rows = append(rows, [2]string{cmd.name, sentence(cmd.summary)})
	}
	c.printSection("Commands", rows)
	c.printSection("Examples", [][2]string{
		{"gate install", "Guard every agent on this machine"},
		{"gate check 'git push --force'", "See what Gate makes of a command"},
		{"gate help install", "Read about one command"},
	})
	c.printSection("Exit codes, unless a command's help gives others", exitCodes())
	return nil
}

func (c *console) printHelp(cmd command) {
	c.printf("Usage: %s\n\n%s\n", cmd.usage(), wrap(cmd.description(), 80))
	c.printSection("Flags", cmd.flagRows())
	if len(cmd.examples) > 0 {
		c.printf("\n%s\n  %s\n", c.paint(bold, "Examples:"), strings.Join(cmd.examples, "\n  "))
	}
}

func (c *console) printSection(title string, rows [][2]string) {
	if len(rows) == 0 {
		return
	}
	c.printf("\n%s\n", c.paint(bold, title+":"))
	width := 0
	for _, row := range rows {
		width = max(width, len(row[0]))
	}
	hanging := "\n" + strings.Repeat(" ", width+4)
	for _, row := range rows {
		c.printf("  %-*s  %s\n", width, row[0], strings.ReplaceAll(wrap(row[1], 96-width), "\n", hanging))
	}
}

func (cmd command) usage() string {
	line := "gate " + cmd.name
	if len(cmd.flagRows()) > 0 {
		line += " [FLAGS]"
	}
	return strings.TrimSpace(line + " " + cmd.args)
}

func (cmd command) description() string {
	if cmd.summary == "" {
		return cmd.details
	}
	return strings.TrimSpace(sentence(cmd.summary) + ".\n\n" + cmd.details)
}

// flagRows returns each flag as it is typed, with its meaning.
func (cmd command) flagRows() (rows [][2]string) {
	flags, _ := cmd.flags()
	flags.VisitAll(func(f *flag.Flag) {
		value, meaning := flag.UnquoteUsage(f)
		if !slices.Contains([]string{"", "false", "0", "0s"}, f.DefValue) {
			meaning += " (default " + f.DefValue + ")"
		}
		rows = append(rows, [2]string{strings.TrimSpace(spell(f) + " " + strings.ToUpper(value)), meaning})
	})
	return rows
}

func spell(f *flag.Flag) string {
	if len(f.Name) == 1 {
		return "-" + f.Name
	}
	return "--" + f.Name
}

// sentence starts a summary with a capital and ends it with no stop.
func sentence(summary string) string {
	return strings.ToUpper(summary[:1]) + strings.TrimSuffix(summary[1:], ".")
}

// isTable reports whether a paragraph has indented lines, which are laid out by hand.
func isTable(paragraph string) bool { return strings.Contains("\n"+paragraph, "\n ") }

// wrap fills each paragraph of prose to a width.
func wrap(text string, width int) string {
	paragraphs := strings.Split(text, "\n\n")
	for i, paragraph := range paragraphs {
		if isTable(paragraph) {
			continue
		}
		var lines []string
		for word := range strings.FieldsSeq(paragraph) {
			if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
		paragraphs[i] = strings.Join(lines, "\n")
	}
	return strings.Join(paragraphs, "\n\n")
}
