package pathname_test

import (
	"testing"

	"agentgate/internal/sys/pathname"
)

func TestAbsAndClean(t *testing.T) {
	for _, c := range [][4]string{ // folder, path, placed, cleaned
		{"/app", "a/../b/", "/app/a/../b/", "/app/b"},
		{"/", "../a", "/../a", "/a"},
		{"/app", `a\b`, `/app/a\b`, `/app/a\b`},
		{"/app", "/c/x", "/c/x", "/c/x"},
		{"C:/app", "/c/x", "C:/x", "C:/x"},
		{"C:/app", `..\..\x`, "C:/app/../../x", "C:/x"},
		{"C:/app", `\\?\d:\x`, "D:/x", "D:/x"},
		{"/app", "/c:/x", "C:/x", "C:/x"},
		{"C:/app", `\\?\UNC\host\share\..\x`, "//host/share/../x", "//host/share/x"},
	} {
		if got := pathname.Abs(c[0], c[1]); got != c[2] || pathname.Clean(got) != c[3] {
			t.Errorf("%s in %s: got %s, then %s", c[1], c[0], got, pathname.Clean(got))
		}
	}
}

func TestRel(t *testing.T) {
	for _, c := range [][3]string{
		{"/app", "/app", "."}, {"/app", "/app/a/b", "a/b"}, {"/", "/a", "a"}, {"C:/App", "c:/app/A", "A"},
		{"/app", "/apple", ""}, {"/app/a", "/app", ""}, {"", "/a", ""},
	} {
		if got, ok := pathname.Rel(c[0], c[1]); ok != (c[2] != "") || ok && got != c[2] {
			t.Errorf("%s from %s: got %q, %v", c[1], c[0], got, ok)
		}
	}
}

func TestARootHoldsItself(t *testing.T) {
	for _, root := range []string{"/", "C:/", "//host/share/"} {
		if !pathname.IsRoot(root) || pathname.IsRoot(root+"a") || pathname.Dir(root) != root || pathname.Dir(root+"a") != root {
			t.Errorf("%s is in %s", root, pathname.Dir(root))
		}
	}
}
