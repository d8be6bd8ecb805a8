package cli

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
)

// A pager is where long text goes.
type pager struct{ to io.Writer }

// print reports whether the reader still wants more.
func (p *pager) print(text string) bool {
	_, err := io.WriteString(p.to, text)
	return err == nil
}

// page shows what write prints: on a terminal through the person's pager, and otherwise as it is.
func (c *console) page(write func(*pager) error) error {
	cmd := pagerCommand()
	if cmd == nil || !isTerminal(c.out) {
		return write(&pager{c.out})
	}
	cmd.Stdout, cmd.Stderr = c.out, c.err
	text, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return write(&pager{c.out})
	}
	interrupts := make(chan os.Signal, 1) // Ctrl-C is the pager's while it has the terminal
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	err = write(&pager{text})
	_ = text.Close()
	const notFound = 127
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() == notFound {
		return write(&pager{c.out})
	}
	return err
}

// pagerCommand takes the pager from the environment alone, since an agent can write a repository's settings.
func pagerCommand() *exec.Cmd {
	line, set := os.LookupEnv("GIT_PAGER")
	if !set {
		line, set = os.LookupEnv("PAGER")
	}
	if _, err := exec.LookPath("less"); !set && err == nil {
		line = "less"
	}
	words := strings.Fields(line)
	if len(words) == 0 {
		return nil
	}
	cmd := exec.Command("/bin/sh", "-c", line)
	if runtime.GOOS == "windows" {
		cmd = exec.Command(words[0], words[1:]...)
	}
	if _, set := os.LookupEnv("LESS"); !set {
		cmd.Env = append(os.Environ(), "LESS=FRX") // show colours, and end at once if the text fits
	}
	return cmd
}
