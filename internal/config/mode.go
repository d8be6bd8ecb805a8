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
	return setLine(project, "mode", strconv.Quote(mode), func(after Config, project string) bool {
		if project != "" {
			return after.Projects[project].Mode == mode
		}
		return after.Mode == mode
	})
}

// SetAway writes away = true into the user's config, in the same way.
func SetAway() error {
	return setLine("", "away", "true", func(after Config, _ string) bool { return after.Away })
}

// setLine saves the change only if the file then reads as it should.
func setLine(project, name, value string, took func(after Config, project string) bool) error {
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
	text := withLine(cmp.Or(string(data), "version = 1\n"), project, name, value)
	after, err := parse([]byte(text))
	if err != nil || !took(after, project) {
		return fmt.Errorf("%s is laid out in a way that Gate cannot change; set %s there yourself", Path(), name)
	}
	return state.WriteFile(path, []byte(text))
}

func withLine(text, project, name, newValue string) string {
	setting := name + " = " + newValue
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
		case name:
			if _, comment, ok := strings.Cut(value, "#"); ok {
				setting += " #" + comment
			}
			lines[i] = setting
			return strings.Join(lines, "\n") + "\n"
		case "# " + name, "version":
			at = i + 1
		}
	}
	return strings.Join(slices.Insert(lines, at, setting), "\n") + "\n"
}
