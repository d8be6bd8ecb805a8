package ignore

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"agentgate/internal/testkit/testhome"
)

func TestAgreesWithGit(t *testing.T) {
	home := testhome.Empty(t)
	testhome.Git(t, home, "init")
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	line := func() string {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = pick("*", "**", "***", "src", "docs", "d?cs", "s*", "*.txt", "key*", "key[[:digit:]].txt", "key[!0-4].txt", "key[^a].*", "[]x]", "[a-]",
				"[z-a]", "[[:alpha:][:punct:]]", `my\ notes`, "*e*e*", "[[:nope:]]", "[d-s]*s", "docs*", "???")
		}
		return pick("", "", "", "!") + pick("", "", "/") + strings.Join(parts, "/") + pick("", "", "/", "  ")
	}
	// Each folder has an ignore file of its own, so that one run of git answers for all.
	texts, files := map[string]string{}, map[string]string{}
	var paths []string
	for i := range 400 {
		folder := fmt.Sprint("case", i)
		for range 1 + random.IntN(5) {
			texts[folder] += line() + "\n"
		}
		files[folder+"/.gitignore"] = texts[folder]
		for range 30 {
			p := folder
			for range random.IntN(4) {
				p += "/" + pick("src", "docs", "my notes", "x")
			}
			paths = append(paths, p+"/"+pick("key1.txt", "key7.txt", "keya.md", "]", "-", "z", "docs", "secret", "src"))
		}
	}
	testhome.Write(t, home, files)
	git := exec.Command("git", "-C", home, "check-ignore", "--stdin", "-z")
	git.Stdin = strings.NewReader(strings.Join(paths, "\x00"))
	out, err := git.Output()
	ignored := strings.Split(string(out), "\x00")
	if err != nil || len(ignored) < len(paths)/10 {
		t.Fatalf("git ignores %d paths: %v", len(ignored), err)
	}
	slices.Sort(ignored)
	for _, p := range paths {
		folder, rel, _ := strings.Cut(p, "/")
		if _, want := slices.BinarySearch(ignored, p); Parse(texts[folder]).Covers(rel, false) != want {
			t.Fatalf("%q under %q: git says %t", rel, texts[folder], want)
		}
	}
}

func TestLinesAsPeopleWriteThem(t *testing.T) {
	for text, p := range map[string]string{
		"./notes/": "notes/d.md", `notes\d.md`: "notes/d.md", `.\notes\`: "notes/d.md", `notes\*.md`: "notes/d.md", `my\ `: "my ",
		"notes/ # private": "notes/d.md", "c #1": "c #1", "  notes/": "notes/d.md", `"my notes/"`: "my notes/d.md",
		"a\n\ufeffnotes/": "notes/d.md", "priv\u00e9/": "prive\u0301/d.md", "PRIVE\u0301/": "priv\u00e9/d.md",
		"*.{key,pem}": "a.pem", "{a,b}/{c,d}": "b/c", "app/[id]/": "app/[id]/page.tsx", "notes\n !notes": "notes",
	} {
		if list := Parse(text); !list.Covers(p, false) || list.Covers("src/other.md", false) || Check(text, "/home/dev/app") != nil {
			t.Errorf("%q must cover %q, and no more", text, p)
		}
	}
}

func TestLinesThatProtectNothingAreNamed(t *testing.T) {
	for _, line := range []string{"priv\xe9/", "~/notes", "../shared/", `C:\app\notes`, "/home/dev/app/notes"} {
		if err := Check("# caf\xe9\n"+line, "/home/dev/app"); err == nil || !strings.HasPrefix(err.Error(), "line 2") {
			t.Errorf("%q: %v", line, err)
		}
	}
}

func BenchmarkLinesAgainst5000Files(b *testing.B) {
	paths := make([]string, 5000)
	for i := range paths {
		paths[i] = fmt.Sprintf("src/part%d/file%d.js", i/100, i)
	}
	for _, count := range []int{30, 3000} {
		var text strings.Builder
		for i := range count / 3 {
			fmt.Fprintf(&text, "secret%d/\n*.ext%d\nsrc/**/draft%d-*.md\n", i, i, i)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				list := Parse(text.String())
				for _, p := range paths {
					list.Covers(p, false)
				}
			}
		})
	}
}
