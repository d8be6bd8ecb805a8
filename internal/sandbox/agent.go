package sandbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/host"
)

// AgentOf returns the known agent that a program is, or "".
func AgentOf(program string) string {
	name := filepath.Base(program)
	if h := host.OfProgram(name); h != nil && h.Sandbox.Program == name {
		return h.Name
	}
	return ""
}

// agentNamed returns a host that runs in a terminal. For "" it returns one that needs nothing.
func agentNamed(name string) (*host.Descriptor, error) {
	if name == "" {
		return &host.Descriptor{}, nil
	}
	var known []string
	for _, h := range host.All() {
		if h.Sandbox.Program == "" {
			continue
		}
		if strings.EqualFold(h.Name, name) {
			return h, nil
		}
		known = append(known, h.Name)
	}
	slices.Sort(known)
	return nil, fmt.Errorf("unknown agent %q; use one of %s, or give its folder with --write", name, strings.Join(known, ", "))
}

// hookSettings lists the files in which a host's hooks can be set or switched off, and their folder if
// every file in it counts. Those in the project are relative.
func hookSettings(h *host.Descriptor) (paths []string) {
	for _, file := range h.LocateAll([]host.Path{h.Hooks.UserFile, h.Hooks.ProjectFile, h.Hooks.NewerProjectFile}) {
		if file == "" {
			continue
		}
		for _, name := range h.Hooks.Overriding {
			paths = append(paths, filepath.Join(filepath.Dir(file), name))
		}
		if h.Hooks.Shared || h.Hooks.Form == host.Module || h.Hooks.Form == host.Scripts {
			file = filepath.Dir(file)
		}
		paths = append(paths, file)
	}
	for _, off := range h.Switches {
		paths = append(paths, h.LocateAll(off.Files)...)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}
