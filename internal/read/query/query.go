// Package query tells what SQL statements, Redis commands and MongoDB calls
// would do to a database. Strings and comments in them are data.
package query

import (
	"slices"

	"agentgate/internal/effect"
	"agentgate/internal/sys/plaintext"
)

// A Finding is one change to a database.
type Finding struct {
	Level effect.Level
	Rule  string // such as "sql.drop"
	Does  string // such as "drops the table users"
}

// A Report is what a script asks of a database and of its client.
type Report struct {
	Findings []Finding
	Shell    []string // commands that the client runs
	Remote   []string // commands that the server runs
	Includes []string // files of more statements
	Reads    []string // files that are loaded or shown
	Writes   []string // files that the client replaces
	Prints   []string // statements that it builds as its results, which may be piped to a client
	Hidden   string   // a gap that stands where a statement would
	Unsure   bool     // something in it is not known to only read
}

// ReadOnly reports whether the script is known to change nothing.
func (r *Report) ReadOnly() bool {
	return !r.Unsure && r.Hidden == "" && len(r.Findings)+len(r.Shell)+len(r.Remote)+len(r.Includes)+len(r.Writes) == 0
}

// Level returns the level of the worst finding.
func (r *Report) Level() effect.Level {
	level := effect.Routine
	for _, f := range r.Findings {
		level = max(level, f.Level)
	}
	return level
}

// maxFindings is how many findings of one level are kept. A dump has thousands.
const maxFindings = 8

func (r *Report) add(f Finding) {
	same := 0
	for _, old := range r.Findings {
		if old.Level == f.Level {
			same++
		}
	}
	if f.Level > effect.Routine && same < maxFindings && !slices.Contains(r.Findings, f) {
		r.Findings = append(r.Findings, f)
	}
}

func risky(rule, does string) Finding   { return Finding{effect.Risky, rule, does} }
func notable(rule, does string) Finding { return Finding{effect.Notable, rule, does} }

func among(word, list string) bool { return plaintext.Among(word, list) }
