package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/stakes/wellknown"
	"agentgate/internal/sys/pathname"
)

// A relocation says that what is reached at one path really is at another.
type relocation struct{ at, source string }

// maxRelocations is how many moves and links of one call are followed.
const maxRelocations = 1000

// abs places a path in the invocation's folder.
func (in *invocation) abs(p string) string {
	if gap.Index(p) == 0 {
		return p
	}
	if rest, ok := strings.CutPrefix(p+"/", "/proc/self/cwd/"); ok {
		p = strings.TrimSuffix("./"+rest, "/")
	}
	return pathname.Abs(in.Dir, p)
}

// locate returns where a path really is: on this disk, or on remote.
func (in *invocation) locate(p string) (target, remote string) {
	target = in.abs(p)
	if in.remote != "" {
		for _, mount := range in.mounts {
			if rel, ok := pathname.Rel(mount.at, pathname.Clean(target)); ok && pathname.IsAbs(mount.source) {
				return mount.source + "/" + rel, ""
			} else if ok {
				return target, "the volume " + mount.source
			}
		}
		return target, in.remote
	}
	for _, link := range slices.Backward(in.links) {
		if rel, ok := pathname.Rel(link.at, pathname.Clean(target)); ok && (rel != "." || strings.HasSuffix(p, "/")) {
			target = link.source + "/" + rel
		}
	}
	return target, ""
}

// follow is like locate for a path that is opened, which goes through a link of its own name.
func (in *invocation) follow(p string) (target, remote string) {
	target, remote = in.locate(p)
	for _, link := range slices.Backward(in.links) {
		if remote == "" && link.at == pathname.Clean(target) {
			target = link.source
		}
	}
	return target, remote
}

// key names a path among the files that the call has written.
func (in *invocation) key(p string) string {
	target, remote := in.follow(p)
	return remote + pathname.Clean(target)
}

// original returns the file that p is a link to or a copy of, or "".
func (in *invocation) original(p string) string {
	if target, _ := in.follow(p); target != in.abs(p) {
		return target
	}
	if source, ok := gap.Find(in.files[in.key(p)], gap.Unknown); ok && pathname.IsAbs(source) {
		return source
	}
	return ""
}

// onPath records an effect on a path.
func (in *invocation) onPath(p string, e effect.Effect) {
	if p == "" {
		return
	}
	if e.Kind == effect.Delete || e.Kind == effect.Move {
		e.Target, e.Remote = in.locate(p)
	} else {
		e.Target, e.Remote = in.follow(p)
	}
	if in.scrap && e.Remote == in.remote || in.lenient && gap.In(e.Target) && !wipesIfEmpty(e) {
		return
	}
	in.emit(e)
}

// wipesIfEmpty spots rm -rf "$DIR/"*, which is a fault wherever it is written.
func wipesIfEmpty(e effect.Effect) bool {
	name, _ := gap.Find(e.Target, gap.Unknown)
	rest := gap.Replace(e.Target, "")
	return e.Kind == effect.Delete && e.Tree && gap.Index(e.Target) == 0 && !strings.HasPrefix(name, "$(") && (rest == "/" || rest == "/*")
}

func (in *invocation) stat(p string) (isDir, exists bool) {
	if made, touched := in.folders[in.key(p)]; touched {
		return made, made
	}
	if _, written := in.files[in.key(p)]; written {
		return false, true
	}
	target, remote := in.follow(p)
	if remote != "" || gap.In(target) {
		return false, false
	}
	return in.machine.Stat(target)
}

func (in *invocation) isDir(p string) bool {
	isDir, _ := in.stat(p)
	return isDir
}

func (in *invocation) exists(p string) bool {
	_, exists := in.stat(p)
	return exists
}

// secret names the key or credential file that p is or, with tree, holds.
func (in *invocation) secret(p string, tree bool) (string, bool) {
	target, remote := in.follow(p)
	if remote != "" || gap.In(target) {
		return gap.Show(p), wellknown.Secrecy(gap.Show(target)) == wellknown.Secret && (!in.scrap || remote != in.remote)
	}
	return in.machine.Secret(target, tree)
}

func (in *invocation) list(p string) { in.onPath(p, effect.Effect{Kind: effect.List}) }

// read returns a file's content: as the call left it, as it is on disk, or a gap.
func (in *invocation) read(p string) string {
	switch {
	case p == "-" || p == "/dev/stdin":
		return in.Stdin
	case p == "/dev/null":
		return ""
	case isSocket(p):
		in.contact(socketHost(p))
		return gap.New(gap.Download, "a network socket")
	case isEnvironment(p):
		return in.environ()
	}
	if text, ok := in.files[in.key(p)]; ok {
		return text
	}
	in.onPath(p, effect.Effect{Kind: effect.Read})
	if name, ok := in.secret(p, false); ok {
		return gap.New(gap.Secret, name)
	}
	target, remote := in.follow(p)
	if remote == "" && !gap.In(target) {
		if text, ok := in.stored(target); ok {
			return text
		}
	}
	return gap.New(gap.Unknown, target)
}

func isEnvironment(p string) bool { return strings.HasPrefix(p, "/proc/") && path.Base(p) == "environ" }

// maxJoined is how many of the files that a wildcard matches are read as one.
const maxJoined = 16

// stored returns what is on the disk at p, which may be a wildcard for a few files in one folder.
func (in *invocation) stored(p string) (string, bool) {
	files := []string{p}
	if !strings.Contains(p, "**") {
		files = in.expand(p)
	}
	var joined strings.Builder
	for _, file := range files {
		text, ok := in.machine.ReadFile(file)
		if !ok || len(files) > maxJoined || !in.hasRoomFor(text) {
			return "", false
		}
		joined.WriteString(text)
	}
	return joined.String(), true
}

// maxData is how much of the files that a call only reads is kept. Past it they are gaps, which
// keeps a long pipeline over a big file within the budget.
const maxData = 1 << 20

func (a *Analysis) hasRoomFor(text string) bool {
	a.data += len(text)
	return a.data <= maxData
}

// readTree is like read for a program that goes into folders.
func (in *invocation) readTree(p string) string {
	if !in.isDir(p) && !pathname.IsPattern(p) {
		return in.read(p)
	}
	in.onPath(p, effect.Effect{Kind: effect.Read, Tree: true})
	if name, ok := in.secret(p, true); ok {
		return gap.New(gap.Secret, name)
	}
	return gap.New(gap.Unknown, p)
}

// input returns the content of files, or standard input if there are none.
func (in *invocation) input(paths []string) string {
	if len(paths) == 0 {
		return in.Stdin
	}
	var text strings.Builder
	for _, p := range paths {
		text.WriteString(in.read(p))
	}
	return text.String()
}

// write replaces a file's content with text.
func (in *invocation) write(p, text string) {
	if in.writeStream(p, text) {
		return
	}
	if p == in.Absent {
		in.appendTo(p, text)
		return
	}
	in.onPath(p, effect.Effect{Kind: effect.Write})
	in.restoresCommitted(p, text)
	if strings.TrimSpace(text) == "" && (in.exists(p) || pathname.IsPattern(p)) && !in.moved(p) {
		target, _ := in.follow(p)
		in.onPath(target, effect.Effect{Kind: effect.Delete, Does: "empties"})
	}
	in.store(p, text)
}

// overwrite is write for content that is not followed.
func (in *invocation) overwrite(p string) { in.write(p, gap.New(gap.Unknown, p)) }

func (in *invocation) appendTo(p, text string) {
	if in.writeStream(p, text) {
		return
	}
	in.edit(p)
	before, ok := in.files[in.key(p)]
	if target, remote := in.follow(p); !ok && remote == "" && !gap.In(target) {
		before, _ = in.machine.ReadFile(target)
	}
	if in.budget.Text(len(before)) {
		in.store(p, before+text)
	}
}

func (in *invocation) edit(p string) { in.onPath(p, effect.Effect{Kind: effect.Edit}) }

// store remembers a file's new content. A secret may only go to a file that
// Gate will know for a secret in later calls.
func (in *invocation) store(p, text string) {
	in.files[in.key(p)] = text
	in.changesSettings(p, text)
	if _, stillSecret := in.secret(p, false); !stillSecret {
		in.reveal(text, "copies", "to "+gap.Show(p))
	}
}

// writeStream handles the paths that are not files, and reports whether p is one.
func (in *invocation) writeStream(p, text string) bool {
	switch {
	case p == "/dev/null" || strings.EqualFold(p, "nul"):
	case p == "/dev/stdout" || p == "/dev/stderr" || p == "/dev/tty" || p == "/dev/fd/1" || p == "/dev/fd/2":
		in.show(text)
	case strings.HasPrefix(p, "/dev/fd/"):
		in.files[in.key(p)] = text
	case isSocket(p):
		in.contact(socketHost(p))
		in.send(text, socketHost(p))
	default:
		return false
	}
	return true
}

func isSocket(p string) bool {
	return strings.HasPrefix(p, "/dev/tcp/") || strings.HasPrefix(p, "/dev/udp/")
}

func socketHost(p string) string { return strings.Split(p, "/")[3] }

// delete removes a path. If the call moved something there, that is what goes.
func (in *invocation) delete(p string, tree bool) {
	in.onPath(p, effect.Effect{Kind: effect.Delete, Tree: tree})
	if p == "" || in.remote != "" {
		return
	}
	doomed := []string{in.key(p)}
	for _, move := range slices.Backward(in.moves) {
		for _, target := range doomed {
			matched, _ := path.Match(target, move.at)
			if rel, ok := pathname.Rel(move.at, target); ok {
				doomed = append(doomed, pathname.Clean(move.source+"/"+rel))
			} else if matched || tree && pathname.Within(strings.TrimSuffix(target, "/*"), move.at) {
				doomed = append(doomed, move.source)
			}
		}
		if !in.budget.Words(len(doomed)) || !in.budget.Text(len(doomed)) {
			return
		}
	}
	for _, target := range doomed[1:] {
		in.onPath(target, effect.Effect{Kind: effect.Delete, Tree: true}) // a file may be an archive of a folder
	}
	in.folders[doomed[0]] = false
}

// moved reports whether the call has already moved p out of the way.
func (in *invocation) moved(p string) bool {
	key := in.key(p)
	return slices.ContainsFunc(in.moves, func(move relocation) bool { return move.source == key })
}

// relocate notes a move or a link, for the rest of the call.
func (in *invocation) relocate(list *[]relocation, at, source string) {
	if in.remote != "" {
		return
	}
	if len(*list) == maxRelocations {
		in.unseen("limit", "moves or links more files than Gate follows", "Split it into simpler commands.")
		return
	}
	*list = append(*list, relocation{pathname.Clean(at), pathname.Clean(source)})
}
