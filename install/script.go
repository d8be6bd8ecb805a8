package install

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A script is the file that a host runs for one event. It is Gate's alone, and its ending leaves the bare name to the person's own.
type script struct {
	Host
	event string
}

func (h Host) scripts(folder string) (files []file) {
	ending := ".sh"
	if runtime.GOOS == "windows" {
		ending = ".ps1"
	}
	for _, event := range slices.Concat(h.hooks.Before, h.hooks.After, h.hooks.Turns) {
		files = append(files, file{script{h, event}, filepath.Join(folder, event+ending), true})
	}
	return files
}

// text names the interpreter on its first line, which Cline reads itself on every system.
func (script) text(line string) []byte {
	first := "#!/bin/sh"
	if runtime.GOOS == "windows" { // without the mark, Windows PowerShell would misread a path that is not ASCII
		first = "\ufeff#!powershell -NoProfile -NonInteractive -ExecutionPolicy Bypass -File"
	}
	return []byte(first + "\n# " + signature + " gate uninstall removes it.\n" + line + "\n")
}

func (s script) find(text []byte, match func(hook) bool) ([]placed, error) {
	source, err := ownText(text)
	lines := strings.Split(source, "\n")
	i := slices.IndexFunc(lines, callsGate)
	if i < 0 {
		return nil, err
	}
	return matching(hook{s.event, handler{Command: lines[i], altered: string(text) != string(s.text(lines[i]))}}, match), nil
}

func (s script) with(_ []byte, o Options) ([]byte, error) {
	l, err := s.launch(o)
	return s.text(s.handler(l, slices.Contains(s.hooks.Before, s.event)).Command), err
}

func (s script) without(text []byte, match func(hook) bool) ([]byte, error) {
	return wholeOrNothing(s, text, match)
}
