package hooks_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agentgate/internal/testkit/testhome"
)

func TestVSCodeURIs(t *testing.T) {
	for uri, want := range map[string]string{
		"file:///etc/hosts":                       "/etc/hosts",
		"FILE:/srv/%2Eenv?x=1#L2":                 "/srv/.env",
		"file://localhost/srv/100%/%2e%65nv":      "/srv/100%/.env",
		"file:///c%3A/Users/dev/.npmrc":           "c:/Users/dev/.npmrc",
		"file://server/share/a":                   "//server/share/a",
		"vscode-remote://ssh-remote+box/srv/.env": "/srv/.env",
		"vscode-userdata:/srv/settings.json":      "/srv/settings.json",
		"/srv/50%2Eoff#1":                         "/srv/50%2Eoff#1",
		"vscode-vfs://github/a/b":                 "vscode-vfs://github/a/b",
	} {
		for tool, input := range map[string]string{
			"read_file":                    `{"filePath":"%s"}`,
			"multi_replace_string_in_file": `{"replacements":[{"filePath":"%s"}]}`,
			"apply_patch":                  `{"input":"*** Begin Patch\n*** Delete File: %s\n*** End Patch"}`,
		} {
			if got := read(t, event("vscode", tool, fmt.Sprintf(input, uri))).Call.Actions[0].Path; got != want {
				t.Errorf("%s %s is read as %s, want %s", tool, uri, got, want)
			}
		}
	}
}

func TestGeminiPaths(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	testhome.Write(t, dir, map[string]string{"@types/a.ts": "", ".gemini/settings.json": "", "a.txt": "", "docs/a.txt": ""})
	for _, c := range []struct{ tool, path, want string }{
		{"read_file", "@.env", "read @.env; read .env"},
		{"read_file", "%2Eenv", "read %2Eenv; read .env"},
		{"write_file", "@/%2egate.toml", "write @/%2egate.toml; write .gate.toml"},
		{"read_file", "file:///srv/a", "read file:///srv/a; read /srv/a"},
		{"write_file", "@types/b.ts", "write @types/b.ts"},
		{"read_file", "100%.txt", "read 100%.txt"},
		{"replace", "settings.json", "edit settings.json; edit .gemini/settings.json"},
		{"replace", "a.txt", "edit a.txt"},
	} {
		payload := strings.Replace(event("gemini", c.tool, fmt.Sprintf(`{"file_path":%q}`, c.path)), "/home/dev/app", dir, 1)
		if got := describe(read(t, payload)); got != c.want {
			t.Errorf("%s %s: %s, want %s", c.tool, c.path, got, c.want)
		}
	}
}
