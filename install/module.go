package install

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"
	"time"

	"agentgate/internal/sys/plaintext"
)

// modules has the part of the plugin that starts Gate, and for each host the part that hears its events.
//
//go:embed modules/*.js
var modules embed.FS

// signature is in every file that is Gate's alone.
const signature = "Written by gate install, which replaces this file."

// errTaken is for a file that has the name which Gate needs.
var errTaken = errors.New("it is not Gate's; give it another name")

// A module is JavaScript that the host loads. It is Gate's alone, and starts the binary with no shell.
type module struct{ Host }

// moduleSettings are all that differs from one copy of a module to the next.
type moduleSettings struct {
	Host     string   `json:"host"`
	Command  []string `json:"command"`
	Timeout  int      `json:"timeout"`
	Reported string   `json:"reported"`
	Excuse   string   `json:"excuse"`
}

const settingsLead = "const gate = "

func (m module) text(s moduleSettings) []byte {
	call, _ := modules.ReadFile("modules/call.js")
	events, _ := modules.ReadFile("modules/" + m.Name + ".js")
	value, _ := json.MarshalIndent(s, "", "  ") // text and numbers always encode
	return slices.Concat(bytes.Replace(call, []byte("SETTINGS"), value, 1), events)
}

// find gives the module's command as the line that would do the same, so that it is checked like any other.
func (m module) find(text []byte, match func(hook) bool) ([]placed, error) {
	source, err := ownText(text)
	if source == "" {
		return nil, err
	}
	var s moduleSettings
	_, rest, _ := strings.Cut(source, settingsLead)
	_ = json.NewDecoder(strings.NewReader(rest)).Decode(&s) // one that has been broken is reported as altered
	flag := func(name string) string {
		if i := slices.Index(s.Command, name); i >= 0 && i+1 < len(s.Command) {
			return s.Command[i+1]
		}
		return ""
	}
	l := launch{binary: "gate", deadline: defaultWait, goos: runtime.GOOS, homes: homes{flag("--state-home"), flag("--config-home")}}
	if deadline, err := time.ParseDuration(flag("--deadline")); err == nil {
		l.binary, l.deadline = s.Command[0], deadline
	}
	one := m.handler(l, true)
	one.altered = source != plainLines(m.text(s))
	return matching(hook{m.hooks.Before[0], one}, match), nil
}

func (m module) with(_ []byte, o Options) ([]byte, error) {
	l, err := m.launch(o)
	command := append([]string{l.slashed(l.binary)}, l.words(m.Name, func(path string) string { return path })...)
	return m.text(moduleSettings{m.Name, command, l.seconds() * 1000, m.hooks.Reported, l.excuse()}), err
}

func (m module) without(text []byte, match func(hook) bool) ([]byte, error) {
	return wholeOrNothing(m, text, match)
}

// ownText returns the text of a file that Gate wrote, or "" if it is empty or not there.
func ownText(text []byte) (string, error) {
	switch source := plainLines(text); {
	case strings.TrimSpace(source) == "":
		return "", nil
	case !strings.Contains(source, signature):
		return "", errTaken
	default:
		return source, nil
	}
}

// plainLines undoes what git and editors do to a text on Windows.
func plainLines(text []byte) string {
	return strings.ReplaceAll(plaintext.Decode(text), "\r\n", "\n")
}

// matching returns a file's one hook, if it matches.
func matching(each hook, match func(hook) bool) []placed {
	return when(match(each), []placed{{each, []string{each.event, "0"}}})
}

// wholeOrNothing is form.without for a file that is Gate's alone. Another's has nothing to take out.
func wholeOrNothing(f form, text []byte, match func(hook) bool) ([]byte, error) {
	found, _ := f.find(text, match)
	return when(len(found) == 0, text), nil
}
