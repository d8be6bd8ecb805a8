package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/effect/gap"
)

// helper runs shell code that an option names, and returns its output.
// Neither its input nor its output is the program's own.
func (in *invocation) helper(scripts ...string) string {
	aside := in.captured()
	aside.cmd.Stdin = ""
	for _, code := range scripts {
		aside.shell(code)
	}
	return aside.out.String()
}

// entryHelpers is for helpers that an entry's selectors cannot pick, being only part of a value.
func entryHelpers(in *invocation, args argv.Args) {
	switch in.cmd.name {
	case "ssh", "autossh", "sftp":
		sshHelpers(in, args)
	case "vi", "vim", "nvim", "ex":
		for _, command := range slices.Concat(args.Values("-c --cmd"), after("+", args.Words()...)) {
			command = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(command, ": "), "silent!"), "silent ")
			in.show(in.helper(after("!", strings.TrimSpace(command))...))
		}
	}
}

func sshHelpers(in *invocation, args argv.Args) {
	for _, setting := range args.Values("-o") {
		end := max(0, strings.IndexAny(setting, "= \t"))
		code := strings.TrimLeft(setting[end:], "= \t")
		if code == "none" {
			continue
		}
		for _, host := range [...]string{"%h", "%n"} {
			code = strings.ReplaceAll(code, host, gap.New(gap.Unknown, "the host"))
		}
		switch strings.ToLower(setting[:end]) {
		case "proxycommand", "knownhostscommand":
			in.helper(code)
		case "localcommand":
			in.show(in.helper(code))
		case "remotecommand":
			in.show(in.on(args.Word(0)).helper(code))
		}
	}
}

func (g *gitCommand) helpers() {
	switch g.sub {
	case "fetch", "pull", "push", "ls-remote", "archive":
		const transports = "--upload-pack --receive-pack --exec"
		g.in.helper(g.options(transports).Values(transports)...)
	case "clone":
		args := g.options("-u --upload-pack -c --config -b -o")
		g.in.helper(args.Values("-u --upload-pack")...)
		g.settingHelpers(args.Values("-c --config"))
	case "difftool":
		g.in.show(g.in.helper(g.options("-x --extcmd -t").Values("-x --extcmd")...))
	}
}

func (g *gitCommand) settingHelpers(settings []string) {
	for _, setting := range settings {
		if key, value, _ := strings.Cut(setting, "="); namesCommand(key) {
			g.in.shell(strings.TrimPrefix(value, "!"))
		}
	}
}

// after returns the rest of each word that starts with prefix.
func after(prefix string, words ...string) (rests []string) {
	for _, word := range words {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}
