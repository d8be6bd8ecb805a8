package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"agentgate/internal/ledger"
	"agentgate/internal/sys/plaintext"
	"agentgate/redact"
)

func auditCommands() []command {
	return []command{{
		name:    "audit",
		args:    "[summary | verify | SEQ]",
		summary: "Show what agents did, and check that the record is intact",
		details: "Lists the newest events in the ledger, or shows the one numbered SEQ in full.\n" +
			"summary counts what interrupts most and what left the machine. verify names each altered, missing or reordered record, and exits with 1 if there is one.",
		examples: []string{"gate audit --verdict ask,deny --since 2h", "gate audit --follow", "gate audit --after 1200", "gate audit summary --since 7d", "gate audit verify"},
		words:    []string{"summary", "verify"},
		setup: func(flags *pflag.FlagSet) action {
			a := &auditor{}
			flags.BoolVar(&a.json, "json", false, "print JSON; a list has one event a line")
			flags.BoolVar(&a.follow, "follow", false, "keep printing events as they are recorded")
			flags.IntVar(&a.last, "last", 50, "list only the newest `N` events; 0 lists all")
			flags.Func("after", "print every event after the one numbered `N` as JSON Lines, oldest first; 0 prints all", a.setAfter)
			flags.StringVar(&a.anchor, "anchor", "", "for verify: the `HASH` that an earlier verify printed, which must still be in the chain")
			flags.Func("since", "only events since `WHEN`: 90m, 7d or 2026-01-31", a.filter.SetSince)
			flags.Func("verdict", "only these `VERDICTS`: pass, allow, ask, deny", a.filter.SetVerdicts)
			flags.StringVar(&a.filter.Kind, "kind", "", "only this `KIND` of event, such as call, outcome or kill")
			flags.StringVar(&a.filter.Host, "host", "", "only calls from this `HOST`")
			flags.StringVar(&a.filter.Session, "session", "", "only calls of the agent run with this `ID`")
			flags.StringVar(&a.filter.Rule, "rule", "", "only calls that met this `RULE`, or one below it, such as git")
			flags.StringVar(&a.filter.Project, "project", "", "only calls in the project with this `FOLDER` or name")
			flags.StringVar(&a.filter.Text, "grep", "", "only events that mention this `TEXT`")
			return a.run
		},
	}}
}

// An auditor is one run of gate audit.
type auditor struct {
	*console
	reader *ledger.Reader

	filter       ledger.Filter
	json, follow bool
	last         int
	anchor       string
	after        *uint64
}

func (a *auditor) setAfter(text string) error {
	seq, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return errors.New("use the seq of the last event that you have, or 0")
	}
	a.after = &seq
	return nil
}

func (a *auditor) run(c *console, args []string) (err error) {
	word := strings.Join(args, " ")
	seq, _ := strconv.ParseUint(word, 10, 63)
	switch {
	case word != "" && word != "summary" && word != "verify" && seq == 0:
		return usageError(fmt.Sprintf("audit takes summary, verify or a record's number, not %q; see gate help audit", word))
	case a.last < 0:
		return usageError("--last takes a count, or 0 for all")
	case a.anchor != "" && word != "verify", a.follow && word != "", a.after != nil && word != "":
		return usageError("--anchor is for gate audit verify, and --follow and --after for the list; see gate help audit")
	}
	a.console = c
	if a.reader, err = ledger.Open(); err != nil {
		return err
	}
	if word == "" || word == "summary" {
		if err := a.reader.SkipTo(a.filter); err != nil {
			return err
		}
	}
	switch word {
	case "":
		err = a.list()
	case "summary":
		err = a.summary()
	case "verify":
		return a.verify()
	default:
		err = a.show(seq)
	}
	if a.reader.Skipped > 0 && err == nil {
		return fmt.Errorf("%s could not be read; run gate audit verify", plaintext.Count(a.reader.Skipped, "record"))
	}
	return err
}

func (a *auditor) list() error {
	listed := 0
	visit := func(e ledger.Event) error {
		if !a.filter.Match(e) {
			return nil
		}
		listed++
		return a.printEvent(e)
	}
	if a.after != nil {
		if err := a.reader.SkipPast(*a.after); err != nil {
			return err
		}
		if a.json = true; !a.follow {
			return a.reader.Next(visit) // an event in the queue has no number yet, and comes with a later run
		}
	} else if a.last > 0 {
		events, err := a.reader.Last(a.last, a.filter.Match)
		if err = cmp.Or(err, auditEach(events, visit)); err != nil {
			return err
		}
	}
	for ; a.follow; time.Sleep(200 * time.Millisecond) {
		if err := a.reader.Next(visit); err != nil {
			return err
		}
	}
	err := a.reader.Rest(visit)
	if listed == 0 && err == nil {
		fmt.Fprintln(a.err, "No events.")
	}
	return err
}

func auditEach(events []ledger.Event, visit func(ledger.Event) error) error {
	for _, e := range events {
		if err := visit(e); err != nil {
			return err
		}
	}
	return nil
}

func (a *auditor) printEvent(e ledger.Event) error {
	if a.json {
		encoder := json.NewEncoder(a.out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(e)
	}
	what := []rune(auditCell(e.Subject()))
	if len(what) > 100 {
		what = append(what[:99], '…')
	}
	status, note := fmt.Sprintf("%-7s", auditCell(cmp.Or(e.Verdict, string(e.Kind)))), e.Rule
	switch e.Verdict {
	case "deny":
		status = a.paint(red, status)
	case "ask":
		status = a.paint(yellow, status)
	case "allow":
		status = a.paint(green, status)
	}
	switch {
	case e.By != "":
		note = strings.TrimSpace(note + " by " + e.By)
	case e.Kind == ledger.Ran:
		note = strings.TrimSpace(string(e.Result) + " " + e.Text)
	case e.Kind == ledger.Sent:
		note = "to " + e.SentTo
	}
	if note != "" {
		note = a.paint(faint, "  ("+auditCell(note)+")")
	}
	project := ""
	if folder := cmp.Or(e.Project, e.Dir); folder != "" {
		project = filepath.Base(folder)
	}
	_, err := fmt.Fprintf(a.out, "%6d  %s  %s  %-8s  %-10s  %-6s  %s%s\n",
		e.Seq, e.Time.Local().Format(time.DateTime), status, auditCell(e.Host), auditCell(project), auditCell(e.RunTag()), string(what), note)
	return err
}

func (a *auditor) show(seq uint64) error {
	e, err := a.reader.Get(seq)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(e)
	}
	rows := [][2]string{
		{"time", e.Time.Local().Format(time.RFC3339)}, {"kind", string(e.Kind)}, {"host", e.Host}, {"session", e.Session},
		{"project", e.Project}, {"folder", e.Dir}, {"tool", e.Tool},
	}
	for _, action := range e.Actions {
		rows = append(rows, [2]string{action.Kind, action.Text})
	}
	for _, f := range e.Findings {
		rows = append(rows, [2]string{f.Level, f.Summary})
	}
	rows = append(rows, [][2]string{
		{"contacts", strings.Join(e.Contacts, ", ")}, {"verdict", e.Verdict}, {"rule", e.Rule}, {"by", e.By},
		{"sent to", e.SentTo}, {"ending", e.Ending}, {"result", string(e.Result)}, {"undo", e.Undo}, {"note", e.Text},
	}...)
	for _, row := range rows {
		if row[1] != "" {
			a.printf("%-13s%s\n", auditCell(row[0]), strings.ReplaceAll(redact.Visible(row[1]), "\n", "\n"+strings.Repeat(" ", 13)))
		}
	}
	return nil
}

func (a *auditor) summary() error {
	s, err := a.reader.Summarize(a.filter)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(s)
	}
	a.printf("%s", plaintext.Count(s.Calls, "call"))
	if s.Calls > 0 {
		a.printf(" from %s to %s", s.From.Local().Format(time.DateTime), s.To.Local().Format(time.DateTime))
	}
	a.printf("\n")
	a.printCounts("Verdicts", s.Verdicts)
	a.printCounts("Hosts", s.Hosts)
	a.printCounts("Rules that interrupt most", s.Interruptions)
	a.printCounts("Settled by", s.Approvers)
	a.printCounts("Calls that Gate sent for approval, to", s.SentTo)
	a.printCounts("Hosts named by calls that were not denied", s.Contacts)
	return nil
}

func (a *auditor) printCounts(title string, counts map[string]int) {
	const shown = 10
	names := slices.SortedFunc(maps.Keys(counts), func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) })
	if len(names) > 0 {
		a.printf("\n%s\n", a.paint(bold, title))
	}
	for _, name := range names[:min(len(names), shown)] {
		a.printf("%7d  %s\n", counts[name], auditCell(name))
	}
	if len(names) > shown {
		a.printf("%7s  and %d more, which --json lists\n", "", len(names)-shown)
	}
}

func (a *auditor) verify() error {
	report, err := a.reader.Verify(a.anchor)
	switch {
	case err != nil:
		return err
	case a.json:
		err = a.printJSON(report)
	case len(report.Faults) > 0:
		for _, f := range report.Faults {
			if f.File != "" {
				a.printf("%s:%d: ", f.File, f.Line)
			}
			a.printf("record %d %s\n", f.Seq, f.Detail)
		}
	case report.Records == 0:
		a.printf("The ledger is empty.\n")
	default:
		a.printf("The ledger is intact: %s, %d to %d.\nAnchor: %s\n", plaintext.Count(report.Records, "record"), report.First, report.Last, report.Hash)
	}
	if report.Queued > 0 && !a.json {
		a.printf("Waiting to join the chain: %s.\n", plaintext.Count(report.Queued, "event"))
	}
	if len(report.Faults) > 0 {
		return exitCode(1)
	}
	return err
}

// auditCell makes an agent's text safe for one line of a terminal.
func auditCell(text string) string {
	return strings.NewReplacer("\n", " ⏎ ", "\t", " ").Replace(redact.Visible(text))
}
