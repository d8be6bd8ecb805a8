package report

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"agentgate/internal/sys/plaintext"
	"agentgate/redact"
)

// A style is how a report is written out. Text from a run reaches it only through code and prose, as one visible line.
type style struct {
	title, heading, bullet string // formats
	code, prose            func(string) string
	most                   int // lines under one heading
}

// Text returns the report for a terminal or a phone, with at most so many lines under each heading.
func (r *Report) Text(most int) string {
	asIs := func(text string) string { return text }
	return r.write(style{"%s\n", "\n%s\n", "  %s\n", asIs, asIs, most})
}

// Markdown returns the report for a job's summary or a pull request.
func (r *Report) Markdown() string {
	return r.write(style{"## %s\n\n", "\n### %s\n\n", "- %s\n", inlineCode, escapeMarkdown, 100})
}

func inlineCode(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return fence + text + fence
}

// escapeMarkdown also keeps a mention, an address or an issue's number from becoming a link.
func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, char := range text {
		if strings.ContainsRune("\\`*_[]<>|~&!$", char) {
			escaped.WriteByte('\\')
		}
		if escaped.WriteRune(char); char == '@' || char == '#' {
			escaped.WriteString("<!-- -->")
		}
	}
	return strings.NewReplacer("://", ":<!-- -->//", "www.", "www<!-- -->.").Replace(escaped.String())
}

// oneLine keeps text that an agent chose to one short line with nothing hidden in it.
func oneLine(text string) string {
	const limit = 160
	text = strings.NewReplacer("\n", `\n`, "\t", `\t`).Replace(redact.Visible(text))
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}

// Summary says in one line how the run went.
func (r *Report) Summary() string {
	files := 0
	for _, folder := range r.Changed {
		files += len(folder.Files)
	}
	parts := []string{plaintext.Count(r.Calls, "call"), plaintext.Count(files, "file") + " changed"}
	for _, part := range []struct {
		items []Item
		words string
	}{{r.Waiting, "waiting for you"}, {r.Refused, "refused"}, {r.Approved, "approved"}, {r.Saved, "saved and run"}} {
		count := 0
		for _, item := range part.items {
			count += item.Times
		}
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", part.words))
		}
	}
	return strings.Join(parts, ", ")
}

type writer struct {
	strings.Builder
	style
}

func (r *Report) write(s style) string {
	w := &writer{style: s}
	fmt.Fprintf(w, s.title, s.prose(oneLine(fmt.Sprintf("%s in %s, run %s", r.Agent, filepath.Base(r.Project), r.Run))))
	if !r.From.IsZero() {
		fmt.Fprintf(w, "%s to %s: ", r.From.Local().Format("2006-01-02 15:04"), until(r.From, r.To))
	}
	fmt.Fprintf(w, "%s.\n", r.Summary())
	w.items("Waiting for you", r.Waiting)
	w.items("Refused", r.Refused)
	w.items("Asked at the desk, with an outcome that the host did not report", r.Asked)
	w.items("Approved", r.Approved)
	w.items("Went ahead because its work was saved", r.Saved)
	outside := w.lines(r.Outside)
	if len(r.Contacts) > 0 {
		outside = append([]string{"contacted " + s.code(oneLine(strings.Join(r.Contacts, ", ")))}, outside...)
	}
	w.section("Left the machine", outside)
	for _, folder := range r.Changed {
		var lines []string
		for _, file := range folder.Files {
			lines = append(lines, fmt.Sprintf("%-7s %s", file.Status, s.code(oneLine(file.Name))))
		}
		w.section(fmt.Sprintf("Changed in %s (%s, or %s)", s.prose(oneLine(filepath.Base(folder.Root))), s.code(folder.Review), s.code(folder.Rewind)), lines)
	}
	var notes []string
	for _, note := range r.Notes {
		notes = append(notes, s.prose(oneLine(note)))
	}
	w.section("Notes", notes)
	return w.String()
}

func until(from, to time.Time) string {
	if from, to = from.Local(), to.Local(); from.Format(time.DateOnly) == to.Format(time.DateOnly) {
		return to.Format("15:04")
	}
	return to.Format("2006-01-02 15:04")
}

func (w *writer) items(heading string, items []Item) { w.section(heading, w.lines(items)) }

func (w *writer) lines(items []Item) (lines []string) {
	for _, item := range items {
		var about []string
		for _, part := range []string{item.Why, item.By} {
			if part != "" {
				about = append(about, w.prose(oneLine(part)))
			}
		}
		if item.Times > 1 {
			about = append(about, fmt.Sprint(item.Times, " times"))
		}
		line := w.code(oneLine(item.Call))
		if len(about) > 0 {
			line += " (" + strings.Join(about, "; ") + ")"
		}
		if item.Next != "" {
			line += " → " + w.code(item.Next)
		}
		lines = append(lines, line)
	}
	return lines
}

func (w *writer) section(heading string, lines []string) {
	if len(lines) == 0 {
		return
	}
	fmt.Fprintf(w, w.heading, heading)
	for _, line := range lines[:min(len(lines), w.most)] {
		fmt.Fprintf(w, w.bullet, line)
	}
	if len(lines) > w.most {
		fmt.Fprintf(w, w.bullet, fmt.Sprintf("and %d more, which %s lists", len(lines)-w.most, w.code("gate report --json")))
	}
}
