package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell"
	"agentgate/internal/sys/pathname"
)

// This file holds the losses that a command causes without naming them.

// collides records the loss when a move lands on a file that the call has only just moved there,
// or when a wildcard brings several files to one name.
func collides(in *invocation, t transfer) {
	if in.place.remote != "" || gap.In(t.from+t.to) || in.disk().isDir(t.to) {
		return
	}
	lose := func(p string) {
		in.onPath(p, effect.Effect{Kind: effect.Delete, Unmeant: true, Does: "moves several files to one name, and so loses"})
	}
	key := in.disk().key(t.to)
	if earlier := in.call.overlay.beforeMoves(key); earlier != key && earlier != in.disk().key(t.from) && !in.isMovedAway(t.to) && !in.isKept(t.to) {
		lose(earlier)
	}
	if !pathname.IsPattern(t.from) {
		return
	}
	folder := path.Dir(t.to)
	intoFile := path.Base(t.to) == path.Base(t.from) && !in.disk().isDir(folder) && slices.Contains(in.cmd.Args, folder)
	toOneName := !pathname.IsPattern(t.to) && pathname.IsPattern(path.Base(t.from))
	toOneFile := intoFile || toOneName
	first := map[string]string{}
	for _, file := range in.disk().expand(t.from) {
		name := path.Base(file)
		if toOneFile {
			name = ""
		}
		if earlier, taken := first[name]; taken {
			lose(earlier)
		}
		first[name] = file
	}
}

// noteInputs tells a command's pipeline of the files that the command reads, or may read since Gate does not know the program.
func noteInputs(in *invocation, effects []effect.Effect) {
	pipeline := in.cmd.Pipeline
	for _, e := range effects {
		switch {
		case pipeline == nil || e.Origin.Via != in.place.via || e.Remote != "":
		case e.Kind == effect.Read:
			pipeline.Inputs = append(pipeline.Inputs, e.Target)
		case e.Kind == effect.Run && builtin(e.Target) == nil:
			pipeline.Inputs = append(pipeline.Inputs, e.Origin.Args...)
		}
	}
}

// emptiesOwnInput records the loss in sort f > f, where the shell empties the file before the command reads it.
func emptiesOwnInput(in *invocation, p string) {
	const reach = 256 // which keeps a long pipeline of tees linear
	latest := func(inputs []string) []string { return inputs[max(0, len(inputs)-reach):] }
	inputs := latest(in.cmd.StdinFrom)
	if in.cmd.Pipeline != nil {
		inputs = slices.Concat(inputs, latest(in.cmd.Pipeline.Inputs))
	}
	if len(inputs) == 0 || in.isKept(p) {
		return
	}
	if target, _ := in.disk().follow(p); slices.Contains(inputs, target) || slices.Contains(inputs, p) {
		in.onPath(p, effect.Effect{Kind: effect.Delete, Unmeant: true, Does: "empties, before it is read,", Instead: "Write to another file, and move that over it."})
	}
}

func unmounted(key string) shell.Safeguard { return shell.Safeguard("unmounted " + key) }

// noteMount remembers what the call mounts, since deleting a folder goes on into whatever is mounted below it.
func noteMount(in *invocation) {
	if in.place.remote != "" || !entry.Like("mount|umount|fusermount*|bindfs|sshfs|s3fs|gcsfuse|mount-s3|mount_*|mount.*|rclone", in.cmd.name) {
		return
	}
	args := in.cmd.parse("-t --types -o --options -p")
	words := args.Words()
	if in.cmd.name == "rclone" {
		if args.Word(0) != "mount" {
			return
		}
		words = words[1:]
	}
	options := "," + strings.Join(args.Values("-o --options"), ",") + ","
	switch {
	case entry.Like("umount|fusermount*", in.cmd.name):
		for _, p := range words {
			in.cmd.Attempt(unmounted(pathname.Clean(in.disk().abs(p))))
		}
	case len(words) < 2, args.Has("-r --read-only"), strings.Contains(options, ",ro,"), entry.Like("tmpfs|proc|sysfs|overlay|devpts", args.Value("-t --types")):
	case in.cmd.name == "bindfs" || args.Has("-B -R --bind --rbind") || strings.Contains(options, "bind,") || args.Value("-t") == "nullfs":
		relocate(in, &in.call.overlay.mounts, in.disk().abs(words[1]), in.disk().abs(words[0]))
	default: // a disk or another machine, which is told by a source that is no path
		relocate(in, &in.call.overlay.mounts, in.disk().abs(words[1]), "the mounted "+words[0])
	}
}

// deleteThroughMounts records what deleting p takes from the folders that the call has mounted there.
func deleteThroughMounts(in *invocation, p string, tree bool) {
	target := pathname.Clean(in.disk().abs(p))
	for _, mount := range in.call.overlay.mounts {
		rel, inside := pathname.Rel(mount.at, target)
		above := tree && pathname.Within(strings.TrimSuffix(target, "/*"), mount.at)
		if !inside && !above || in.cmd.IsAfter(unmounted(mount.at)) {
			continue
		}
		if above {
			rel = "*"
		}
		if pathname.IsAbs(mount.source) {
			in.onPath(mount.source+"/"+rel, effect.Effect{Kind: effect.Delete, Tree: tree})
		} else {
			in.on(mount.source).onPath("/mounted/"+rel, effect.Effect{Kind: effect.Delete, Tree: tree})
		}
	}
}
