package scan

import (
	"path"
	"slices"
	"strings"

	"agentgate/redact"
)

// Credentials returns the credentials in a file's text that must not be shown or sent.
// It leaves out those that are meant to be public, and those that stand in tests.
func Credentials(file, text string) []redact.Match {
	if strings.Contains(file, "/node_modules/") || strings.Contains(file, "/site-packages/") || isBinary(text) {
		return nil
	}
	return slices.DeleteFunc(redact.Credentials(text), func(m redact.Match) bool {
		before := text[max(0, m.Start-80):m.Start]
		before = strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:])
		after, _, _ := strings.Cut(text[m.End:min(len(text), m.End+200)], "\n")
		return strings.Contains(after, allowMark) || isPublished(m, file, before) || isForTests(file) && !hasVendor(m)
	})
}

// isPublished spots the keys that are built into web pages and apps.
func isPublished(m redact.Match, file, before string) bool {
	if m.Name == "google" {
		return slices.Contains([]string{".html", ".js", ".jsx", ".ts", ".tsx", ".plist", ".xml", ".dart"}, path.Ext(file)) || path.Base(file) == "google-services.json"
	}
	return !hasVendor(m) && slices.ContainsFunc([]string{"public", "publishable", "anon"}, func(word string) bool { return strings.Contains(before, word) })
}

func hasVendor(m redact.Match) bool {
	return !slices.Contains([]string{"password", "url-password", "authorization", "jwt", "private-key"}, m.Name)
}

func isForTests(file string) bool {
	name := path.Base(file)
	return slices.ContainsFunc([]string{"/testdata/", "/fixtures/", "/__tests__/", "/__fixtures__/", "/__mocks__/", "/test/", "/tests/", "/spec/"},
		func(folder string) bool { return strings.Contains(file, folder) }) ||
		strings.HasPrefix(name, "test_") || strings.Contains(name, "_test.") || strings.Contains(name, ".test.") || strings.Contains(name, ".spec.")
}

// ForeignToken returns the vendor of a token in text that is known by its format, unless host is that vendor's.
func ForeignToken(text, host string) (vendor string, ok bool) {
	for _, m := range redact.Credentials(text) {
		if (hasVendor(m) || m.Name == "private-key") && !strings.Contains(host, m.Name) {
			return m.Name, true
		}
	}
	return "", false
}
