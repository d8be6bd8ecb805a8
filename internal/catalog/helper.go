package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/gap"
)

// helpers follows the commands that a program's options have it run on its
// way. They count whatever the program's own work is, a dry run included.
func (in *invocation) helpers() {
	given := func(options string) []string { return in.parse(options).Values(options) }
	switch in.name {
	case "ssh", "autossh", "scp", "sftp":
		for _, setting := range given("-o") {
			in.sshSetting(setting)
		}
	case "rsync":
		for _, code := range given("--rsync-path") {
			in.on("the other machine").helper(code)
		}
	case "tar", "gtar":
		in.helper(given("-I --use-compress-program --rsh-command -F --info-script --new-volume-script")...)
		in.helper(after("exec=", given("--checkpoint-action"))...)
	case "zip":
		const options = "-TT --unzip-command"
		in.helper(argv.Syntax{Style: argv.Long, Values: options}.Parse(in.Args[1:]).Values(options)...)
	case "man":
		in.helper(given("-P --pager")...)
	case "vi", "vim", "nvim", "ex":
		for _, command := range slices.Concat(given("-c --cmd"), after("+", in.Args[1:])) {
			command = strings.TrimPrefix(strings.TrimLeft(command, ": "), "silent")
			in.helper(after("!", []string{strings.TrimSpace(command)})...)
		}
	}
}

func (in *invocation) sshSetting(setting string) {
	end := strings.IndexAny(setting, "= \t")
	if end < 0 {
		return
	}
	code := strings.TrimLeft(setting[end:], "= \t")
	if code == "none" {
		return
	}
	switch strings.ToLower(setting[:end]) {
	case "proxycommand", "localcommand", "knownhostscommand":
		in.helper(strings.ReplaceAll(code, "%h", gap.New(gap.Unknown, "%h")))
	case "remotecommand":
		in.on("the other machine").helper(code)
	}
}

// gitHelpers is helpers for git, whose options depend on the subcommand.
func (g *gitCommand) gitHelpers() {
	var options string
	switch g.sub {
	case "fetch", "pull", "ls-remote":
		options = "--upload-pack"
	case "clone":
		options = "-u --upload-pack"
	case "push", "archive":
		options = "--receive-pack --exec"
	case "difftool":
		options = "-x --extcmd"
	default:
		return
	}
	g.helper(g.options("-b -o " + options).Values(options)...)
}

// helper runs shell code that gets none of the program's input, and whose output may be seen.
func (in *invocation) helper(scripts ...string) {
	for _, code := range scripts {
		aside := *in
		aside.Stdin, aside.out = "", new(strings.Builder)
		aside.shell(code)
		in.show(aside.out.String())
	}
}

// after returns the rest of each word that starts with prefix.
func after(prefix string, words []string) (rests []string) {
	for _, word := range words {
		if rest, ok := strings.CutPrefix(word, prefix); ok {
			rests = append(rests, rest)
		}
	}
	return rests
}
