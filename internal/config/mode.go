package config

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentgate/gate"
	"agentgate/internal/sys/state"
)

// Strictness ranks the modes from 1, the loosest. It is 0 for a name that is no mode.
func Strictness(mode gate.Mode) int {
	return slices.Index([]gate.Mode{gate.Yolo, gate.Auto, gate.Confirm, gate.ReadOnly, gate.Plan}, cmp.Or(mode, gate.Auto)) + 1
}

// SetMode writes a mode into the user's config, for one project or with "" for
// all. It changes one line, and keeps comments.
func SetMode(project, mode string) error {
	path := Path()
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	data, err := read(path)
	if err != nil {
		return err
	}
	before, err := parse(data)
	if err != nil {
		return fmt.Errorf("%s: %w", Path(), err)
	}
	for key := range before.Projects {
		if project != "" && projectDir(key) == project {
			project = key
		}
	}
	text := withMode(cmp.Or(string(data), "version = 1\n"), project, "mode = "+strconv.Quote(mode))
	after, err := parse([]byte(text))
	if err != nil || project == "" && after.Mode != mode || project != "" && after.Projects[project].Mode != mode {
		return fmt.Errorf("%s is laid out in a way that gate mode cannot change; set mode there yourself", Path())
	}
	return state.WriteFile(path, []byte(text))
}

func withMode(text, project, setting string) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	isHeader := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "[") }
	start := 0
	if project != "" {
		start = 1 + slices.IndexFunc(lines, func(line string) bool {
			return isHeader(line) && (strings.Contains(line, strconv.Quote(project)+"]") || strings.Contains(line, "'"+project+"']"))
		})
		if start == 0 {
			lines = append(lines, "", "[projects."+strconv.Quote(project)+"]")
			start = len(lines)
		}
	}
	at := start
	for i := start; i < len(lines) && !isHeader(lines[i]); i++ {
		key, value, _ := strings.Cut(lines[i], "=")
		switch strings.ToLower(strings.TrimSpace(key)) {
		case "mode":
			if _, comment, ok := strings.Cut(value, "#"); ok {
				setting += " #" + comment
			}
			lines[i] = setting
			return strings.Join(lines, "\n") + "\n"
		case "# mode", "version":
			at = i + 1
		}
	}
	return strings.Join(slices.Insert(lines, at, setting), "\n") + "\n"
}
