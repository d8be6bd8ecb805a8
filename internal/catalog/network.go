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

func (in *invocation) socketShell() {
	in.unseen("socket-shell", "lets whoever is at the other end of a socket run commands here", "Run the commands yourself.")
}

func netcat(in *invocation) {
	args := in.parse("-e --exec -c --sh-exec --lua-exec -p -s -w -i -x -X -q --proxy --proxy-type --proxy-auth")
	in.contact(args.Value("--proxy"))
	if args.Has("-e --exec -c --sh-exec --lua-exec") {
		in.socketShell()
	}
	if in.readOnly = args.Has("-z"); !args.Has("-l --listen") {
		in.contact(args.Word(0))
	}
	in.send(in.Stdin, args.Word(0))
	in.print(gap.New(gap.Download, "a network socket") + "\n")
}

func socat(in *invocation) {
	var socket, program bool
	var content strings.Builder
	content.WriteString(in.Stdin)
	for _, address := range in.parse("-T -t -b").Words() {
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
		in.socketShell()
	}
	if socket {
		in.send(content.String(), "a network socket")
		in.print(gap.New(gap.Download, "a network socket") + "\n")
	}
}

// A location is an operand of scp or rsync.
type location struct {
	*invocation // on the machine that it names
	path, host  string
}

func (in *invocation) location(operand string) location {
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
	return location{there, there.expandTilde(p), host}
}

func remoteCopy(in *invocation) {
	args := in.parse("-i -P -o -F -J -l -c -S")
	if in.name == "rsync" {
		args = in.parse("-e --rsh -f --filter --exclude --include --exclude-from --include-from --files-from --chmod --chown --rsync-path " +
			"--port --bwlimit --timeout --backup-dir --link-dest --log-file --password-file --max-size --min-size -B -T --temp-dir")
	}
	if code := args.Value("-e --rsh"); code != "" && in.name == "rsync" {
		in.shell(code)
	}
	in.sshHelpers(args)
	in.on("the other machine").helper(args.Values("--rsync-path")...)
	operands := args.Words()
	if in.readOnly = len(operands) < 2 || in.name == "rsync" && args.Has("-n --dry-run --list-only"); in.readOnly {
		return
	}
	to := in.location(operands[len(operands)-1])
	for _, operand := range operands[:len(operands)-1] {
		in.copyBetween(args, in.location(operand), to)
	}
	in.print("")
}

func (in *invocation) copyBetween(args argv.Args, from, to location) {
	target := to.path
	contentsOnly := strings.HasSuffix(from.path, "/") && in.name == "rsync" || path.Base(from.path) == "."
	if !contentsOnly && (strings.HasSuffix(target, "/") || to.isDir(target) || from.isDir(from.path) || target == ".") {
		target = strings.TrimSuffix(target, "/") + "/" + path.Base(from.path)
	}
	if slices.ContainsFunc(args.Options, func(o argv.Option) bool { return entry.Like("--del|--delete*", o.Name) }) {
		to.delete(strings.TrimSuffix(target, "/")+"/", true)
	}
	if args.Has("--remove-source-files") {
		from.onPath(from.path, effect.Effect{Kind: effect.Move, Tree: true})
	}
	content := gap.Derive(target, from.contents([]string{from.path}, args.Values("--exclude"))...)
	switch {
	case to.host != "":
		if !args.Has("--exclude-from -f --filter --files-from") || from.isKeys(from.path) {
			in.send(content, to.host)
		}
		to.onPath(target, effect.Effect{Kind: effect.Write, Does: "copies files to"})
	case from.host != "":
		to.write(target, gap.Derive(target, content, gap.New(gap.Download, from.host)))
	default:
		to.onPath(target, effect.Effect{Kind: effect.Write})
		to.pack(target, content, []string{from.path})
	}
}
