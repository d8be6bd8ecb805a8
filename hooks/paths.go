package hooks

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"agentgate/gate"
	"agentgate/internal/sys/pathname"
)

// Some hosts rework a path before they open it. Gate must judge the file that they open.

// asVSCodeReads turns the URIs among the actions' paths into the files that they name.
func asVSCodeReads(actions []gate.Action) []gate.Action {
	for i := range actions {
		actions[i].Path = fileOfURI(actions[i].Path)
	}
	return actions
}

// fileOfURI returns the file on this disk that a URI names. Any other text comes back as it is.
func fileOfURI(text string) string {
	scheme, rest, found := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	onDisk := []string{"file", "untitled", "git", "vscode-remote", "vscode-local", "vscode-userdata", "vscode-file", "vscode-notebook-cell"}
	if !found || !slices.Contains(onDisk, scheme) {
		return text
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	var server string
	if after, ok := strings.CutPrefix(rest, "//"); ok {
		server, rest, _ = strings.Cut(after, "/")
	}
	path := "/" + strings.TrimLeft(unescape(rest), "/")
	// In the other schemes the server is the machine that the hook runs on.
	if scheme == "file" && server != "" && !strings.EqualFold(server, "localhost") {
		path = "//" + unescape(server) + path
	}
	return hostPath(path)
}

// unescape decodes each valid %XX and leaves the rest, where url.PathUnescape would give up.
func unescape(text string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if code, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c, i = byte(code), i+2
			}
		}
		out.WriteByte(c)
	}
	return out.String()
}

// alsoAs adds an action for the file that a host makes of each path. The path as
// it was written is judged too, since only some of a host's tools rework it.
func alsoAs(actions []gate.Action, rework func(path string) string) []gate.Action {
	for _, action := range actions {
		if path := rework(action.Path); path != action.Path {
			action.Path = path
			actions = append(actions, action)
		}
	}
	return actions
}

func asGeminiReads(actions []gate.Action, dir string) []gate.Action {
	return alsoAs(actions, func(path string) string {
		path = fileOfURI(withoutMention(strings.ReplaceAll(path, "\x00", ""), dir))
		if decoded, err := url.PathUnescape(path); err == nil {
			return decoded
		}
		return path
	})
}

// withNamesakes adds an edit of each file nearby whose path ends like a relative one that is not
// there. Gemini's replace looks for such a file, so "settings.json" can mean .gemini/settings.json.
func withNamesakes(edits []gate.Action, dir string) []gate.Action {
	edit, project := edits[len(edits)-1], os.DirFS(dir)
	if _, err := fs.Stat(project, edit.Path); !errors.Is(err, fs.ErrNotExist) {
		return edits
	}
	for _, below := range []string{"*/", "*/*/"} {
		found, _ := fs.Glob(project, below+edit.Path) // a path that is no pattern has no namesakes
		for _, path := range found {
			edits = append(edits, gate.Action{Kind: edit.Kind, Path: path, Content: edit.Content})
		}
	}
	return edits
}

// withoutMention drops the @ with which a prompt mentions a file, unless a name such as @types really starts so.
func withoutMention(path, dir string) string {
	rest, mentioned := strings.CutPrefix(path, "@")
	if !mentioned {
		return path
	}
	first, _, _ := strings.Cut(strings.ReplaceAll(path, `\`, "/"), "/")
	if _, err := os.Stat(dir + "/" + first); err == nil && first != "@" {
		return path
	}
	return strings.TrimLeft(rest, `/\`)
}

// hostPath respells a Windows path, which editors give as /c:/Users.
func hostPath(path string) string {
	if pathname.IsWindows(path) {
		return pathname.FromWindows(path)
	}
	return path
}
