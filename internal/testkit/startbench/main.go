// Startbench times whole hook processes: an empty Go program, Gate and any rivals.
// They take turns within one run, so that the ratios hold on a busy machine.
//
//	go run ./internal/testkit/startbench [-runs N] [-gate PATH] [-rival 'NAME=COMMAND LINE']...
//
// Run it from the module's root. Each program gets a Claude Code call on stdin,
// in a scratch home with Gate's default settings, so the ledger is on.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"mvdan.cc/sh/v3/shell"
)

// A program is one of those that are timed.
type program struct {
	name string
	argv []string
}

func main() {
	var rivals []program
	runs := flag.Int("runs", 200, "how many times each program answers each call")
	gate := flag.String("gate", "", "the gate `binary` to time, in place of one built as for a release")
	flag.Func("rival", "a hook to compare, as `NAME=COMMAND LINE`, with absolute paths; may be repeated", func(text string) error {
		rival, err := parseRival(text)
		rivals = append(rivals, rival)
		return err
	})
	flag.Parse()
	if err := run(os.Stdout, *gate, rivals, *runs); err != nil {
		fmt.Fprintln(os.Stderr, "startbench:", err)
		os.Exit(1)
	}
}

func parseRival(text string) (program, error) {
	name, line, _ := strings.Cut(text, "=")
	argv, err := shell.Fields(line, nil)
	if err == nil && len(argv) == 0 {
		err = errors.New("write it as NAME=COMMAND LINE")
	}
	return program{name, argv}, err
}

func run(out io.Writer, gate string, rivals []program, runs int) error {
	if runs < 1 {
		return errors.New("-runs must be at least 1")
	}
	top, err := os.MkdirTemp("", "startbench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(top)
	b := bench{top}
	programs, err := b.prepare(gate)
	if err != nil {
		return err
	}
	programs = append(programs, rivals...)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "call\tprogram\tanswer\tmedian ms\tratio\t95th percentile ms\tpeak MB")
	for _, call := range b.calls() {
		results, err := b.race(programs, call, runs)
		if err != nil {
			return err
		}
		for i, r := range results {
			fmt.Fprintf(table, "%s\t%s\t%s\t%.2f\t%.2f\t%.2f\t%s\n",
				call.name, programs[i].name, r.answer, r.ms(50), r.ms(50)/results[0].ms(50), r.ms(95), r.megabytes())
		}
	}
	return table.Flush()
}
