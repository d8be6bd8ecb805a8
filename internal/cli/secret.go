package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"agentgate/internal/stakes/scan"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/plaintext"
	"agentgate/redact"
)

func secretCommands() []command {
	return []command{{
		name:    "scan",
		args:    "[PATH...]",
		summary: "Look for credentials in staged changes, or in files",
		details: "With no PATH, scans the lines that are staged for the next commit. A PATH is a file, a folder, or - for standard input.\n" +
			"A line that holds gate:allow is passed over. Exits with 1 if there is a finding, and 2 if the scan could not be completed.",
		examples: []string{"gate scan", "gate scan --json src deploy"},
		setup: func(flags *pflag.FlagSet) action {
			asJSON := flags.Bool("json", false, "print the result as JSON")
			guesses := flags.Bool("guesses", false, "also report values that only might be secrets")
			return func(c *console, paths []string) error { return runScan(c, paths, *asJSON, *guesses) }
		},
	}, {
		name:     "redact",
		summary:  "Copy standard input with its secrets hidden",
		details:  "Replaces each secret with [REDACTED:name], as Gate does before it sends or records a call. Reads all of the input first, up to 64 MiB.",
		examples: []string{"gate redact < build.log"},
		setup:    func(*pflag.FlagSet) action { return runRedact },
	}}
}

func runRedact(c *console, args []string) error {
	if len(args) > 0 {
		return usageError("redact reads standard input; use gate redact < FILE")
	}
	const limit = 64 << 20
	data, err := io.ReadAll(io.LimitReader(c.in, limit+1))
	if err != nil {
		return err
	}
	if len(data) > limit {
		return errors.New("the input is over 64 MiB; split it")
	}
	_, err = io.WriteString(c.out, redact.String(plaintext.Decode(data)))
	return err
}

func runScan(c *console, paths []string, asJSON, guesses bool) error {
	result, err := scanTargets(c.in, paths)
	if err != nil {
		fmt.Fprintln(c.err, "gate:", redact.Visible(err.Error()))
		return exitCode(2)
	}
	if !guesses {
		result.Findings = result.Certain()
	}
	if asJSON {
		if err := c.printJSON(result); err != nil {
			return err
		}
	} else {
		printScan(c, result)
	}
	switch {
	case len(result.Findings) > 0:
		return exitCode(1)
	case len(result.TooLarge) > 0:
		return exitCode(2)
	}
	return nil
}

func scanTargets(stdin io.Reader, paths []string) (*scan.Result, error) {
	result := &scan.Result{Findings: []scan.Finding{}}
	if len(paths) == 0 {
		return result, scanStaged(result)
	}
	for _, path := range paths {
		var err error
		if path == "-" {
			err = result.Reader(path, stdin)
		} else {
			err = result.Path(path)
		}
		if err != nil {
			return nil, err
		}
	}
	return result, nil
}

// scanStaged names each file as seen from the current folder, so that editors can link it.
func scanStaged(result *scan.Result) error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	root, ok := git.Root(filepath.ToSlash(dir))
	if !ok {
		return errors.New("this folder is not in a git repository; name what to scan, as in gate scan PATH")
	}
	// Git gives a pre-commit hook a separate index for commit -a and commit PATH.
	err = result.Staged(git.Open(context.Background(), root), os.Getenv("GIT_INDEX_FILE"))
	for i, f := range result.Findings {
		if rel, err := filepath.Rel(dir, filepath.Join(root, f.File)); err == nil {
			result.Findings[i].File = rel
		}
	}
	return err
}

func printScan(c *console, result *scan.Result) {
	for _, f := range result.Findings {
		what := "secret"
		if !f.Certain {
			what = "possible secret"
		}
		c.printf("%s:%d:%d: %s (%s)\n", auditCell(f.File), f.Line, f.Column, what, f.Name)
	}
	for _, name := range result.TooLarge {
		fmt.Fprintf(c.err, "%s: not scanned: over %d MiB\n", auditCell(name), scan.MaxFile>>20)
	}
	fmt.Fprintf(c.err, "%s in %s\n", plaintext.Count(len(result.Findings), "finding"), plaintext.Count(result.Files, "file"))
}
