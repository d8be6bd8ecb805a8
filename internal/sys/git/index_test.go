package git

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agentgate/internal/testkit/testhome"
)

func indexed(t testing.TB, init, format string) (*Index, string) {
	dir := filepath.Join(testhome.Empty(t), "app")
	long := strings.Repeat("long/", 40)
	testhome.Write(t, dir, map[string]string{"a": "1", "a.b": "2", "dir/a": "3", "dir/run.sh": "4", "dir0": "5", long + "x": "6", "z": "7"})
	testhome.Git(t, dir, "init "+init, "add .", "update-index --skip-worktree a.b", "commit -m start", "update-index "+format)
	index, err := Open(t.Context(), dir).Index()
	if err != nil {
		t.Fatal(err)
	}
	return index, dir
}

func TestIndexIsReadAsGitReadsIt(t *testing.T) {
	for _, c := range [][2]string{{"", "--index-version 3"}, {"", "--index-version 4"}, {"", "--split-index"}, {"--object-format=sha256", "--index-version 4"}} {
		index, dir := indexed(t, c[0], c[1])
		var lines []string
		for _, e := range index.Entries {
			lines = append(lines, fmt.Sprintf("%o %s %d\t%s", e.Mode(), e.ID(), e.Stage(), e.Path))
		}
		if got, want := strings.Join(lines, "\n"), testhome.Git(t, dir, "ls-files --stage"); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", c, got, want)
		}
		if len(index.At("a")) != 1 || len(Below(index.Entries, "dir")) != 2 || index.Tree != testhome.Git(t, dir, "rev-parse HEAD^{tree}") {
			t.Errorf("%s: %d at a, %d below dir, tree %q", c, len(index.At("a")), len(Below(index.Entries, "dir")), index.Tree)
		}
	}
}

func FuzzParseIndex(f *testing.F) {
	for _, format := range []string{"--index-version 3", "--index-version 4"} {
		index, _ := indexed(f, "", format)
		for cut := 0; cut <= len(index.Data); cut += 37 {
			f.Add(index.Data[:len(index.Data)-cut])
		}
	}
	f.Fuzz(func(t *testing.T, data string) {
		index, err := ParseIndex(data, time.Time{})
		if err != nil {
			return
		}
		end := 0
		for _, e := range index.Entries {
			if e.End <= end || e.End > len(data) || !e.Same(e) {
				t.Fatalf("%q ends at %d, after %d, of %d", e.Path, e.End, end, len(data))
			}
			end = e.End
		}
	})
}
