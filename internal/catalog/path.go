package catalog

import (
	"path"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// onPath records an effect on a path.
func (in *invocation) onPath(p string, e effect.Effect) {
	if p == "" {
		return
	}
	e.Erases = in.traits.erases && e.Kind.Alters()
	if e.Kind == effect.Delete || e.Kind == effect.Move {
		e.Target, e.Remote = in.disk().locate(p)
	} else {
		e.Target, e.Remote = in.disk().follow(p)
	}
	switch {
	case in.place.scrap && e.Remote == in.place.remote:
	case e.Remote != "" && in.isOwnOutput(p):
	case in.place.lenient && gap.In(e.Target):
		onPartlyKnownPath(in, e)
	default:
		in.emit(e)
	}
}

func (in *invocation) list(p string) { in.onPath(p, effect.Effect{Kind: effect.List}) }

// read returns a file's content: as the call left it, as it is on disk, or a gap.
func (in *invocation) read(p string) string {
	switch {
	case p == "-" || p == "/dev/stdin":
		return in.cmd.Stdin
	case p == "/dev/null":
		return ""
	case isSocket(p):
		in.contact(socketHost(p))
		return gap.New(gap.Download, "a network socket")
	case isEnvironment(p):
		return in.environ()
	}
	if text, ok := in.disk().written(p); ok {
		return text
	}
	in.onPath(p, effect.Effect{Kind: effect.Read})
	target, remote := in.disk().follow(p)
	local := remote == "" && !gap.In(target)
	if name, ok := in.disk().secret(p, false); ok && local {
		return in.call.secrets.hideFile(name, target)
	} else if ok {
		return gap.New(gap.Secret, name)
	}
	if local {
		if text, ok := in.disk().stored(target, in.hideCredentials); ok {
			return text
		}
	}
	return gap.New(gap.Unknown, target)
}

func isEnvironment(p string) bool { return strings.HasPrefix(p, "/proc/") && path.Base(p) == "environ" }

// readTree is like read for a program that goes into folders.
func (in *invocation) readTree(p string) string {
	if !in.disk().isDir(p) && !pathname.IsPattern(p) {
		return in.read(p)
	}
	in.onPath(p, effect.Effect{Kind: effect.Read, Tree: true})
	if name, ok := in.disk().secret(p, true); ok {
		return gap.New(gap.Secret, name)
	}
	return gap.New(gap.Unknown, p)
}

// input returns the content of files, or standard input if there are none.
func (in *invocation) input(paths []string) string {
	if len(paths) == 0 {
		return in.cmd.Stdin
	}
	var text strings.Builder
	for _, p := range paths {
		content := in.read(p)
		if text.WriteString(content); pathname.IsPattern(p) && gap.Index(content) == 0 && !holdsSecret(content) { // too many files to join
			text.WriteString(in.secretAmong(p))
		}
	}
	return text.String()
}

// write replaces a file's content with text.
func (in *invocation) write(p, text string) {
	if writeStream(in, p, text) {
		return
	}
	if p == in.cmd.Absent {
		in.appendTo(p, text)
		return
	}
	in.onPath(p, effect.Effect{Kind: effect.Write})
	restoresCommitted(in, p, text)
	if strings.TrimSpace(text) == "" && (in.disk().exists(p) || pathname.IsPattern(p)) && !in.isMovedAway(p) {
		target, _ := in.disk().follow(p)
		in.onPath(target, effect.Effect{Kind: effect.Delete, Does: "empties"})
	}
	in.store(p, text)
}

// overwrite is write for content that is not followed.
func (in *invocation) overwrite(p string) { in.write(p, gap.New(gap.Unknown, p)) }

func (in *invocation) appendTo(p, text string) {
	if writeStream(in, p, text) {
		return
	}
	in.edit(p)
	writesMask(in, p, text)
	content, copied := in.disk().extend(p, text)
	if in.call.budget.Text(copied) {
		judgeContent(in, p, content, content[len(content)-copied:])
	}
}

func (in *invocation) edit(p string) { in.onPath(p, effect.Effect{Kind: effect.Edit}) }

// store remembers a file's new content.
func (in *invocation) store(p, text string) {
	writesMask(in, p, text)
	in.disk().put(p, text)
	judgeContent(in, p, text, text)
}

// judgeContent looks at a file's content, of which added is new. A secret may only go
// to a file that Gate will know for a secret in later calls.
func judgeContent(in *invocation, p, content, added string) {
	changesSettings(in, p, content)
	if _, stillSecret := in.disk().secret(p, false); !stillSecret {
		in.reveal(in.call.secrets.knownByName(added), "copies", "to "+gap.Show(p))
	}
}

// writeStream handles the paths that are not files, and reports whether p is one.
func writeStream(in *invocation, p, text string) bool {
	switch {
	case p == "/dev/null" || strings.EqualFold(p, "nul"):
	case p == "/dev/stdout" || p == "/dev/stderr" || p == "/dev/tty" || p == "/dev/fd/1" || p == "/dev/fd/2":
		in.show(text)
	case strings.HasPrefix(p, "/dev/fd/"):
		in.disk().put(p, text)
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
	if p == "" || in.place.remote != "" {
		return
	}
	deleteThroughMounts(in, p, tree)
	key := in.disk().key(p)
	for _, only := range in.call.overlay.onlyCopies {
		if matched, _ := path.Match(key, only.at); matched || tree && pathname.Within(key, only.at) {
			in.onPath(only.source, effect.Effect{Kind: effect.Delete, Unmeant: true, Does: "deletes the only copy of the changes to"})
		}
	}
	for _, target := range in.call.overlay.delete(key, tree, &in.call.budget) {
		in.onPath(target, effect.Effect{Kind: effect.Delete, Tree: true}) // a file may be an archive of a folder
	}
}

// noteMove says that from is now at to, for the rest of the call.
func (in *invocation) noteMove(to, from string) {
	relocate(in, &in.call.overlay.moves, in.disk().abs(to), in.disk().key(from))
	in.cmd.Attempt(moved(in.disk().key(from)))
}

// noteLink says that the absolute path at now leads to source.
func (in *invocation) noteLink(at, source string) { relocate(in, &in.call.overlay.links, at, source) }

func relocate(in *invocation, list *relocations, at, source string) {
	if in.place.remote == "" && !list.add(at, pathname.Clean(source)) {
		in.unjudged("limit", "moves or links more files than Gate follows", "Split it into simpler commands.")
	}
}
