package catalog

import (
	"strings"

	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// remoteHome stands for the home folder on another machine.
const remoteHome = "/~"

// on returns the invocation as if it ran on another machine or in a container.
func (in *invocation) on(remote string) *invocation {
	there := in.fork()
	there.place.remote, there.place.mounts, there.place.scrap = gap.Show(remote), nil, false
	if in.place.remote == "" && !gap.In(in.cmd.Dir) {
		there.place.project = pathname.Clean(in.cmd.Dir)
	}
	there.cmd.Dir = remoteHome
	there.cmd.Env = func(name string) string {
		if name == "HOME" {
			return remoteHome
		}
		if value := in.cmd.Env(name); gap.Tainted(value) {
			return value
		}
		return outside(name)
	}
	return there
}

// inContainer is like on, for a new container that sees only what is mounted.
func (in *invocation) inContainer(image string, mounts []string) *invocation {
	there := in.on(image)
	there.place.scrap = true
	for _, mount := range mounts {
		source, target := splitMount(mount)
		if strings.ContainsAny(source, "/.") && in.place.remote == "" {
			source = pathname.Clean(in.disk().abs(source))
		}
		if target != "" {
			there.place.mounts = append(there.place.mounts, relocation{pathname.Clean(target), source})
		}
	}
	return there
}

// splitMount reads "host:inside[:mode]" and "type=bind,source=host,target=inside".
func splitMount(mount string) (source, target string) {
	if !strings.Contains(mount, "=") {
		drive := len(pathname.Volume(mount))
		source, target, _ = strings.Cut(mount[drive:], ":")
		target, _, _ = strings.Cut(target, ":")
		return mount[:drive] + source, target
	}
	for field := range strings.SplitSeq(mount, ",") {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "source", "src":
			source = value
		case "target", "dst", "destination":
			target = value
		}
	}
	return source, target
}
