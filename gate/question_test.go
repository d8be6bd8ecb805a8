package gate

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"agentgate/redact"
)

const forcePush = "git push --force origin main"

func questionAbout(t *testing.T, command string, risky ...string) Question {
	t.Helper()
	judged := Decision{Project: "/srv/work/app", Undo: "This cannot be undone."}
	for _, part := range risky {
		at := strings.Index(command, part)
		judged.Findings = append(judged.Findings, Finding{Summary: "changes /srv/work/app/src", Command: part, Start: at, End: at + len(part)})
	}
	q, err := NewQuestion(Call{Agent: "VS Code", Actions: []Action{{Kind: RunCommand, Command: command}}}, judged)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func markedParts(q Question) (parts []string) {
	for _, mark := range q.Marks {
		parts = append(parts, q.Text[mark[0]:mark[1]])
	}
	return parts
}

func fakeGitHubToken() string { return "ghp" + "_" + strings.Repeat("aB3dE6gH9", 4) }

func TestQuestionHidesSecretsAndKeepsMarks(t *testing.T) {
	q := questionAbout(t, "GH="+fakeGitHubToken()+" ./sync \u200b&& "+forcePush+" # \u202eefas", forcePush)
	if all := fmt.Sprint(q); strings.Contains(all, "aB3dE6") || strings.Contains(all, "/srv/work") || strings.ContainsAny(all, "\u200b\u202e") {
		t.Errorf("the question gives too much away: %s", all)
	}
	if !slices.Equal(markedParts(q), []string{forcePush}) || q.Cut || q.Label() != "VS Code - app" || q.Stakes[0] != "changes ./src" || q.Undo == "" {
		t.Errorf("got %+v", q)
	}
}

func TestMarkInsideASecret(t *testing.T) {
	if q := questionAbout(t, "./sync "+fakeGitHubToken()+" now", "./sync "+fakeGitHubToken()[:3]); strings.Contains(q.Text, "aB3dE6") || !strings.HasSuffix(q.Text, "] now") {
		t.Errorf("got %q", q.Text)
	}
}

func TestLongCommandIsCutAroundItsRisks(t *testing.T) {
	padding := strings.Repeat("echo é; ", 2000)
	whole := questionAbout(t, padding+forcePush+"; "+padding+"rm -r notes; "+padding, forcePush, "rm -r notes")
	for limit, q := range map[int]Question{maxText: whole, 300: whole.Shortened(300)} {
		if !q.Cut || len(q.Text) > limit || strings.Count(q.Text, elision) != 3 || !slices.Equal(markedParts(q), []string{forcePush, "rm -r notes"}) {
			t.Errorf("limit %d: got %q, marked %q", limit, q.Text, markedParts(q))
		}
	}
	padded := "rm -r" + strings.Repeat(" ", 9000) + "~/Documents"
	if q := questionAbout(t, padded, padded); !strings.HasPrefix(q.Text, "rm -r") || !strings.HasSuffix(q.Text, "~/Documents") || q.Waivable {
		t.Errorf("got %+v", q)
	}
}

func TestCallTooLongToShowIsNotSent(t *testing.T) {
	if _, err := NewQuestion(Call{Actions: []Action{{Kind: RunCommand, Command: strings.Repeat("x", maxSource+1)}}}, Decision{}); err == nil {
		t.Error("a person was asked about a call that they cannot see")
	}
}

func TestQuestionAboutFiles(t *testing.T) {
	call := Call{Actions: []Action{
		{Kind: WriteFile, Path: "/srv/work/app/.env", Content: "PIN=1234"},
		{Kind: EditFile, Path: "/etc/profile", Content: "umask 000"},
	}}
	q, err := NewQuestion(call, Decision{Project: "/srv/work/app", Findings: []Finding{{Target: "/etc/profile"}}})
	want := "write ./.env\nedit /etc/profile\n\nNew text in /etc/profile:\numask 000"
	if err != nil || q.Text != want || !q.Cut || !slices.Equal(markedParts(q), []string{"/etc/profile"}) {
		t.Errorf("got %+v, %v", q, err)
	}
}

func TestReplaceFolder(t *testing.T) {
	got := replaceFolder("/home/dev/a, /home/devon, /mnt/home/dev and /home/dev", "/home/dev", "~")
	if want := "~/a, /home/devon, /mnt/home/dev and ~"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzQuestionText(f *testing.F) {
	f.Add(strings.Repeat("é\xff; ", 200), 3, 500, -1, 9999, 200)
	f.Add(strings.Repeat("echo 世界; ", 200), 100, 120, 900, 1000, 0)
	f.Fuzz(func(t *testing.T, text string, a, b, c, d, limit int) {
		var q Question
		q.Text, q.Marks = hideAround(text, []Span{{a, b}, {c, d}}, redact.Find(text))
		if want := presentable(text, 1<<30); q.Text != want {
			t.Errorf("marks changed the text: got %q, want %q", q.Text, want)
		}
		q = q.Shortened(limit)
		if len(q.Text) > max(limit, 100) || !utf8.ValidString(q.Text) || !utf8.ValidString(strings.Join(markedParts(q), " ")) {
			t.Errorf("limit %d: got %q", limit, q.Text)
		}
	})
}

func TestOneCommandsRisksHideNoOthers(t *testing.T) {
	var risks []Finding
	for i := range maxFiles + 4 {
		name := fmt.Sprint("/srv/app/notes/", i)
		risks = append(risks, Finding{Command: "rm notes/*", Summary: "deletes " + name, Files: []string{name}})
	}
	q, _ := NewQuestion(Call{}, Decision{Project: "/srv/app", Findings: append(risks, Finding{Command: "dropdb app", Summary: "drops app"})})
	if len(q.Stakes) != maxStakes+1 || q.Stakes[1] != "drops app" || q.Stakes[maxStakes] != "and 185 more" {
		t.Errorf("shown as %q", q.Stakes)
	}
	if len(q.Files) != maxFiles || q.Files[0] != "notes/0" || q.MoreFiles != 4 {
		t.Errorf("%d files from %q, and %d more", len(q.Files), q.Files[0], q.MoreFiles)
	}
}
