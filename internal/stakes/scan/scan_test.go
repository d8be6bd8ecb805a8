package scan

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/internal/effect"
	"agentgate/internal/sys/git"
	"agentgate/internal/testkit/testhome"
)

// leak returns a line with a token that differs by its seed.
func leak(seed string) string {
	return "token = \"ghp" + "_" + seed + strings.Repeat("k7Qz", 9) + "\"\n"
}

func commit(t *testing.T, root string, op effect.GitOp) string {
	t.Helper()
	places, err := Commit(git.Open(t.Context(), root), op)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(places, " ")
}

func TestCommit(t *testing.T) {
	root := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, root, map[string]string{
		".gitignore": "*.local\n", ".gitattributes": "* -diff\n", "old.py": leak("A"), "moved.py": leak("B"), "edited.py": "", "gone.py": "x\n",
	})
	testhome.Git(t, root, "init")
	if got := commit(t, root, effect.GitOp{Paths: []string{root}, Untracked: true}); got != "moved.py:1 old.py:1" {
		t.Errorf("before the first commit: %q", got)
	}
	testhome.Git(t, root, "add -A", "commit -m start", "mv moved.py renamed.py", "rm gone.py")
	testhome.Write(t, root, map[string]string{"old.py": "# a comment\n" + leak("A"), "staged.py": "\n" + leak("C")})
	testhome.Git(t, root, "add -A")
	testhome.Write(t, root, map[string]string{
		"staged.py": "cleaned, but not staged again\n", "edited.py": leak("D"), "src/new é.py": leak("E"), "keys.local": leak("F"),
		"guess.py": "password = 'hunter2'\n", "meant.py": "# gate:allow " + leak("G"), "image.png": "\x00" + leak("H"),
	})
	if err := os.Symlink("keys.local", filepath.Join(root, "link")); err != nil {
		t.Fatal(err)
	}
	in := func(name string) []string { return []string{root + "/" + name} }
	for _, c := range []struct {
		line, want string
		op         effect.GitOp
	}{
		{"commit", "staged.py:2", effect.GitOp{}},
		{"commit -a", "edited.py:1", effect.GitOp{Tracked: true}},
		{"add -u", "edited.py:1", effect.GitOp{Paths: in("")}},
		{"add .", "edited.py:1 src/new é.py:1", effect.GitOp{Paths: in("."), Untracked: true}},
		{"add src/", "src/new é.py:1 staged.py:2", effect.GitOp{Paths: in("src/"), Untracked: true}},
		{"add 's*.py'", "src/new é.py:1", effect.GitOp{Paths: in("s*.py"), Untracked: true}},
		{"add $FILES", "edited.py:1 src/new é.py:1", effect.GitOp{Untracked: true}},
		{"add ../other", "staged.py:2", effect.GitOp{Paths: in("../other"), Untracked: true}},
		{"add -f keys.local", "keys.local:1 staged.py:2", effect.GitOp{Paths: in("keys.local"), Untracked: true, Ignored: true}},
	} {
		if got := commit(t, root, c.op); got != c.want {
			t.Errorf("git %s: got %q, want %q", c.line, got, c.want)
		}
	}
}

func TestBrokenRepositoryIsAnError(t *testing.T) {
	root := testhome.Empty(t)
	testhome.Git(t, root, "init")
	testhome.Write(t, root, map[string]string{".git/index": "damaged"})
	if _, err := Commit(git.Open(t.Context(), root), effect.GitOp{}); err == nil || !strings.Contains(err.Error(), "index") {
		t.Error(err)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	text := "first\n\n" + leak("A")
	wide := strings.Join(strings.Split(text, ""), "\x00")
	for _, saved := range []string{text, "\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.TrimSpace(text), "\xe9" + text, "\xff\xfe" + wide + "\x00", "\xfe\xff\x00" + wide} {
		var result Result
		if err := result.Reader("f", strings.NewReader(saved)); err != nil || len(result.Findings) != 1 || result.Findings[0] != (Finding{"f", 3, 10, "github", true}) {
			t.Errorf("%q: %+v, %v", saved, result, err)
		}
	}
}

func TestLargeFileIsNamed(t *testing.T) {
	var result Result
	if err := result.Reader("dump.sql", strings.NewReader(strings.Repeat("x", MaxFile+1))); err != nil || len(result.TooLarge) != 1 {
		t.Errorf("%+v, %v", result, err)
	}
}

func FuzzPlaces(f *testing.F) {
	f.Add("a\r\n" + leak("A") + leak("B"))
	f.Fuzz(func(t *testing.T, data string) {
		found, text := new(Result).examine("f", []byte(data))
		lines := strings.Split(text, "\n")
		for _, f := range found {
			if f.Column < 1 || f.Column > len(lines[f.Line-1]) {
				t.Errorf("%+v is outside the text", f)
			}
		}
		if added := onlyAdded(found, text, text); len(added) > 0 {
			t.Errorf("an unchanged file adds %+v", added)
		}
	})
}
