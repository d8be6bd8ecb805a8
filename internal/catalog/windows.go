package catalog

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/shell/batch"
	"agentgate/internal/read/shell/powershell"
	"agentgate/internal/sys/pathname"
)

func windowsProgram(name string) func(*invocation) {
	switch name {
	case "powershell", "pwsh", "pwsh-preview":
		return startPowerShell
	case "cmd":
		return startCmd
	case "wsl":
		return wsl
	case "runas":
		return runAs
	case "forfiles":
		return forFiles
	case "taskkill", "tskill":
		return taskKill
	case "msiexec", "wscript", "cscript", "mshta", "regsvr32", "rundll32":
		return runPackage
	case "diskpart":
		return diskPart
	}
	if describe := cmdFileProgram(name); describe != nil {
		return describe
	}
	return cmdlet(name)
}

// likeAny is entry.Like in any letter case. The pattern is in lower case.
func likeAny(pattern string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return entry.Like(pattern, strings.ToLower(word)) })
}

// alter is change for a part of Windows or a service, which only the person should put at risk.
func alter(in *invocation, level effect.Level, rule, does string) {
	instead := ""
	if level == effect.Risky {
		instead = "Ask the person to do it."
	}
	in.change(level, rule, does, instead)
}

func startPowerShell(in *invocation) {
	in.traits.readOnly = true // whatever its commands do, they say themselves
	words := in.cmd.Args[1:]
	for len(words) > 0 && len(words[0]) > 1 && likeAny("-*|/c|/command|/nop*|/file|/e*", words[0]) && !strings.Contains(words[0][1:], "/") {
		option := strings.ToLower(strings.TrimLeft(words[0], "-/"))
		is := func(full string, least int) bool { return len(option) >= least && strings.HasPrefix(full, option) }
		words = words[1:]
		switch {
		case is("command", 1) || option == "cwa" || option == "commandwithargs":
			powerShellCommand(in, words)
			return
		case len(words) == 0:
		case is("file", 1):
			powerShellFile(in, words)
			return
		case is("encodedcommand", 1) || option == "ec":
			in.script(powershell.Read, powershell.Decode(words[0]))
			return
		case is("workingdirectory", 2) || option == "wd":
			in.cmd.Dir, words = in.disk().abs(pathname.FromWindows(words[0])), words[1:]
		case is("executionpolicy", 2) || is("windowstyle", 1) || is("version", 1) || is("inputformat", 3) || is("outputformat", 1) ||
			is("configurationname", 3) || is("settingsfile", 3) || is("psconsolefile", 3) || likeAny("ep|if|of", option):
			words = words[1:]
		}
	}
	if len(words) > 0 && likeAny("*.ps1", words[0]) {
		powerShellFile(in, words)
	} else {
		powerShellCommand(in, words)
	}
}

func powerShellCommand(in *invocation, words []string) {
	code := strings.Join(words, " ")
	if code == "" || code == "-" {
		code, in.cmd.Stdin = in.cmd.Stdin, ""
	}
	in.script(powershell.Read, code)
}

func powerShellFile(in *invocation, words []string) {
	in.traits.readOnly = false // the file may be one that cannot be read
	in.runFile(powershell.Read, pathname.FromWindows(words[0]), words[1:])
}

func startCmd(in *invocation) {
	in.traits.readOnly = true
	for i, word := range in.cmd.Args[1:] {
		if !likeAny("/c*|/k*|/r|//c|//k", word) {
			continue
		}
		words := slices.Clone(in.cmd.Args[i+2:])
		if attached := strings.TrimLeft(word, "/")[1:]; attached != "" {
			words = append([]string{attached}, words...)
		}
		in.script(batch.Read, cmdLine(words))
		return
	}
	code := in.cmd.Stdin
	in.cmd.Stdin = ""
	in.script(batch.Read, code)
}

// cmdLine rebuilds the line that cmd is given. It drops the quotes round its
// first argument, unless that is a program's path.
func cmdLine(words []string) string {
	for i, word := range words {
		isProgram := pathname.IsAbs(word) && likeAny("*.exe|*.bat|*.cmd", word)
		if (i > 0 || isProgram) && strings.Contains(word, " ") && !strings.Contains(word, `"`) {
			words[i] = `"` + word + `"`
		}
	}
	return strings.Join(words, " ")
}

func wsl(in *invocation) {
	args := in.cmd.parseInOrder("-d --distribution -u --user --cd --shell-type")
	switch {
	case args.Has("--unregister"):
		alter(in, effect.Risky, "wsl.unregister", "deletes a Linux distribution with all its files")
	case args.Has("--shutdown -t --terminate --install --update --import --export --mount --set-version --set-default -s"):
		alter(in, effect.Notable, "wsl.manage", "changes the Linux distributions of this machine")
	case args.Has("-l --list --status --version --help"):
		in.traits.readOnly = true
	default:
		linux := in.from(args.Value("--cd"))
		words := args.Words()
		for i, word := range words {
			if !args.Has("-e --exec") && len(words) > 1 && strings.Contains(word, " ") {
				words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
			}
			if rest, ok := strings.CutPrefix(word, "/mnt/"); ok && (len(rest) == 1 || len(rest) > 1 && rest[1] == '/') {
				words[i] = strings.ToUpper(rest[:1]) + ":/" + strings.TrimPrefix(rest[1:], "/")
			}
		}
		switch {
		case len(words) == 0:
			linux.exec([]string{"sh"})
		case args.Has("-e --exec"):
			linux.exec(words)
		default:
			linux.shell(strings.Join(words, " "))
		}
		in.out.whole = true
	}
}

// runPackage describes a program that runs a file which Gate cannot read, but may have seen downloaded.
func runPackage(in *invocation) {
	for _, word := range in.cmd.parseWindows("").Words() {
		p, _, _ := strings.Cut(pathname.FromWindows(word), ",")
		in.visible(in.disk().writtenText(p))
	}
}

func runAs(in *invocation) {
	in.script(batch.Read, strings.Join(in.cmd.parseWindows("").Words(), " "))
}

// forFiles runs its command on a wildcard for the files that it would pick.
func forFiles(in *invocation) {
	args := in.cmd.parseWindows("/p /m /c /d")
	folder, name := pathname.Clean(in.disk().abs(pathname.FromWindows(args.Value("/p")))), args.Value("/m")
	if args.Has("/s") {
		folder = strings.TrimSuffix(folder, "/") + "/**"
	}
	if name == "" || name == "*" || name == "*.*" {
		if name = "*"; args.Has("/d") {
			name = "?*"
		}
	}
	file := `"` + strings.TrimSuffix(folder, "/") + "/" + name + `"`
	in.traits.readOnly = true
	in.script(batch.Read, strings.NewReplacer("@path", file, "@PATH", file, "@file", file, "@FILE", file, "@relpath", file, "0x22", `"`).Replace(args.Value("/c")))
}

func taskKill(in *invocation) {
	args := in.cmd.parseWindows("/im /pid /fi /s /u /p")
	names := slices.Concat(args.Values("/im /pid"), args.Words())
	if filters := args.Values("/fi"); len(filters) > 0 && (len(names) == 0 || names[0] == "*") {
		if names = []string{"*"}; likeAny("imagename eq*|pid eq*|windowtitle eq*|services eq*|status eq not*", filters...) {
			names = strings.Fields(filters[0])[2:]
		}
	}
	endProcesses(in, names)
}

// endProcesses is kill for processes given by their Windows names or ids.
func endProcesses(in *invocation, names []string) {
	for _, name := range names {
		switch name = strings.TrimSuffix(strings.ToLower(name), ".exe"); {
		case name == "*" || name == "*.*":
			alter(in, effect.Risky, "kill.all", "ends every process that it can")
		case name == "gate" || strings.HasPrefix(name, "gate-server") || name == "gate*":
			in.tamper(effect.Risky, "gate.kill-process", "ends Gate's own processes", "Ask the person to do it.")
		case likeAny("lsass|csrss|smss|wininit|winlogon|services|svchost|system|dwm|msmpeng|sshd", name):
			alter(in, effect.Risky, "kill.system", "ends "+name+", which the machine depends on")
		case isDesk(name):
			endsShared(in, name)
		default:
			alter(in, effect.Notable, "kill.process", "ends "+gap.Show(name))
		}
	}
}

func diskPart(in *invocation) {
	script := in.cmd.Stdin
	if file := in.cmd.parseWindows("/s").Value("/s"); file != "" {
		script = in.read(pathname.FromWindows(file))
	}
	in.traits.readOnly = script != ""
	for line := range strings.Lines(script) {
		switch line = strings.TrimSpace(line); {
		case likeAny("clean|clean *|format*|delete *", line):
			in.traits.readOnly = false
			in.catastrophe("diskpart.wipe", "wipes a disk or a partition")
		case !likeAny("|list *|select *|sel *|detail *|rem *|exit", line):
			in.traits.readOnly = false
		}
	}
	if !in.traits.readOnly {
		alter(in, effect.Risky, "diskpart.change", "changes disks or partitions")
	}
}
