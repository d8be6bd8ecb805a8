package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

// A console is the person, or the script, that runs a command.
type console struct {
	in       io.Reader
	out, err io.Writer
	lines    *bufio.Reader
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.out, format, args...) }

func (c *console) printJSON(value any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// A colour is an ANSI graphics code.
type colour string

const (
	bold   colour = "1"
	faint  colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// paint colours text, on a terminal only.
func (c *console) paint(with colour, text string) string {
	if !isTerminal(c.out) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}

// interactive reports whether a person can be asked.
func (c *console) interactive() bool { return isTerminal(c.in) }

// needPerson refuses to loosen anything for a script, which may be an agent's.
func (c *console) needPerson(what string) error {
	if c.interactive() {
		return nil
	}
	return fmt.Errorf("%s needs a terminal, so that an agent or a script cannot do it; run it yourself", what)
}

// prompt asks for one line. At the end of input it returns "".
func (c *console) prompt(question string) string {
	if c.lines == nil {
		c.lines = bufio.NewReader(c.in)
	}
	c.printf("%s ", question)
	line, _ := c.lines.ReadString('\n')
	return strings.TrimSpace(line)
}

// confirm asks a question whose default answer is no.
func (c *console) confirm(question string) bool {
	answer := strings.ToLower(c.prompt(question + " [y/N]"))
	return answer == "y" || answer == "yes"
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
