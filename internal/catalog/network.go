package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

func networkProgram(name string) func(*invocation) {
	switch name {
	case "curl", "curlie":
		return curl
	case "wget":
		return wget
	case "http", "https", "xh", "xhs":
		return httpie
	case "nc", "ncat", "netcat", "telnet":
		return netcat
	case "socat":
		return socat
	case "scp", "rsync":
		return remoteCopy
	}
	return nil
}

func socketShell(in *invocation) {
	in.unseen("socket-shell", "lets whoever is at the other end of a socket run commands here", "Run the commands yourself.")
}

func netcat(in *invocation) {
	args := in.cmd.parse("-e --exec -c --sh-exec --lua-exec -p -s -w -i -x -X -q --proxy --proxy-type --proxy-auth")
	in.contact(args.Value("--proxy"))
	if args.Has("-e --exec -c --sh-exec --lua-exec") {
		socketShell(in)
	}
	if in.traits.readOnly = args.Has("-z"); !args.Has("-l --listen") {
		in.contact(args.Word(0))
	}
	in.send(in.cmd.Stdin, args.Word(0))
	in.out.print(gap.New(gap.Download, "a network socket") + "\n")
}

func socat(in *invocation) {
	var socket, program bool
	var content strings.Builder
	content.WriteString(in.cmd.Stdin)
	for _, address := range in.cmd.parse("-T -t -b").Words() {
		kind, rest, _ := strings.Cut(address, ":")
		target, _, _ := strings.Cut(rest, ",")
		switch kind = strings.ToLower(kind); {
		case entry.Like("tcp*|udp*|openssl*|ssl*|sctp*", kind):
			if socket = true; !entry.Like("*-l|*listen", kind) {
				in.contact(target)
			}
		case kind == "exec" || kind == "system" || kind == "shell":
			program = true
		case kind == "file" || kind == "open" || kind == "gopen":
			content.WriteString(in.read(target))
		}
	}
	if socket && program {
		socketShell(in)
	}
	if socket {
		in.send(content.String(), "a network socket")
		in.out.print(gap.New(gap.Download, "a network socket") + "\n")
	}
}

// A location is an operand of scp or rsync.
type location struct {
	in         *invocation // on the machine that it names
	path, host string
}

func locationOf(in *invocation, operand string) location {
	host, p, remote := strings.Cut(operand, ":")
	if !remote || strings.Contains(host, "/") || pathname.IsWindows(operand) {
		return location{in, operand, ""}
	}
	if rest, isURL := strings.CutPrefix(p, "//"); isURL {
		host, p, _ = strings.Cut(rest, "/")
		p = "/" + p
	}
	host = host[strings.LastIndexByte(host, '@')+1:]
	in.contact(host)
	there := in.on(host)
	if p == "" {
		p = "."
	}
	return location{there, there.cmd.expandTilde(p), host}
}

func remoteCopy(in *invocation) {
	args := in.cmd.parse("-i -P -o -F -J -l -c -S")
	if in.cmd.name == "rsync" {
		args = in.cmd.parse("-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown --rsync-path " +
			"--port --bwlimit --timeout --backup-dir --link-dest --log-file --password-file --max-size --min-size -B -T --temp-dir")
	}
	if code := args.Value("-e --rsh"); code != "" && in.cmd.name == "rsync" {
		in.shell(code)
	}
	sshHelpers(in, args)
	in.on("the other machine").helper(args.Values("--rsync-path")...)
	operands := args.Words()
	if in.traits.readOnly = len(operands) < 2 || in.cmd.name == "rsync" && args.Has("-n --dry-run --list-only"); in.traits.readOnly {
		return
	}
	to := locationOf(in, operands[len(operands)-1])
	for _, operand := range operands[:len(operands)-1] {
		copyBetween(in, args, locationOf(in, operand), to)
	}
	in.out.print("")
}

func copyBetween(in *invocation, args argv.Args, from, to location) {
	target := to.path
	contentsOnly := strings.HasSuffix(from.path, "/") && in.cmd.name == "rsync" || path.Base(from.path) == "."
	if !contentsOnly && (strings.HasSuffix(target, "/") || to.in.disk().isDir(target) || from.in.disk().isDir(from.path) || target == ".") {
		target = strings.TrimSuffix(target, "/") + "/" + path.Base(from.path)
	}
	if slices.ContainsFunc(args.Options, func(o argv.Option) bool { return entry.Like("--del|--delete*", o.Name) }) {
		to.in.delete(strings.TrimSuffix(target, "/")+"/", true)
	}
	if args.Has("--remove-source-files") {
		from.in.onPath(from.path, effect.Effect{Kind: effect.Move, Tree: true})
	}
	content := gap.Derive(target, treeContents(from.in, []string{from.path}, args.Values("--exclude"))...)
	switch {
	case to.host != "":
		if !args.Has("--exclude-from -f --filter --files-from") || from.in.disk().isKeys(from.path) {
			in.send(content, to.host)
		}
		to.in.onPath(target, effect.Effect{Kind: effect.Write, Does: "copies files to"})
	case from.host != "":
		to.in.write(target, gap.Derive(target, content, gap.New(gap.Download, from.host)))
	default:
		to.in.onPath(target, effect.Effect{Kind: effect.Write})
		pack(to.in, target, content, []string{from.path})
	}
}
