package workspace

import (
	"os"
	"testing"

	"agentgate/internal/testkit/testhome"
)

// No file system of Linux's usual builds takes both Unicode forms of a name, so the answer of one that does is put in the cache.
func TestANameIsSpelledAsItsFolderListsIt(t *testing.T) {
	dir := testhome.Empty(t)
	for given, listed := range map[string]string{"priv\u00e9": "prive\u0301", "E\u0301TE\u0301": "\u00e9t\u00e9", "PROGRA~1": "Program Files"} {
		testhome.Write(t, dir, map[string]string{listed: ""})
		info, err := os.Lstat(dir + "/" + listed)
		if err != nil {
			t.Fatal(err)
		}
		w := New(t.Context())
		w.entries[dir+"/"+given] = info
		if got := w.Resolve(dir + "/" + given); got != dir+"/"+listed {
			t.Errorf("%+q: got %+q", given, got)
		}
	}
}

func TestNamesThatADiskKeepsApartStayApart(t *testing.T) {
	dir := testhome.Empty(t)
	testhome.Write(t, dir, map[string]string{"notes": "a", "NOTES": "b"})
	if text, _ := os.ReadFile(dir + "/notes"); string(text) != "a" {
		t.Skip("this disk ignores case")
	}
	for _, name := range []string{"notes", "NOTES", "Notes"} {
		if got := New(t.Context()).Resolve(dir + "/" + name); got != dir+"/"+name {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
