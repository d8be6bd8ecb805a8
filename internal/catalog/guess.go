package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/catalog/grammar"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// guess judges what the catalogue leaves unsaid about a command, by the grammar that command lines share.
// known are the effects that the command has been found to have.
func guess(in *invocation, known []effect.Effect) {
	if len(in.cmd.Args) < 2 && in.cmd.isLocalFile() {
		return
	}
	e, _, _ := in.call.library.entryFor(in.cmd.name)
	switch program, args, own := ownProgram(in); {
	case own:
		line := grammar.Parse(program, args)
		guessVerb(in, line, grammar.Line.DestroysMuch, known)
		guessReplaced(in, line)
	case in.cmd.name == "git" && len(in.cmd.Args) > 1 && in.cmd.Args[1] == "send-email":
		actsForPerson(in, grammar.Parse("git", in.cmd.Args[1:]))
	case builtin(in.cmd.name) != nil && e == nil:
	case e == nil:
		line := grammar.Parse(in.cmd.name, in.cmd.Args[1:])
		if end := guessCommand(in, line, true); end < len(in.cmd.Args)-1 {
			line = grammar.Parse(in.cmd.name, in.cmd.Args[1:1+end])
		}
		destroys := grammar.Line.Destroys
		if in.cmd.isLocalFile() && !isInstalled(in.cmd.Args[0]) {
			destroys = grammar.Line.DestroysMuch
		}
		guessVerb(in, line, destroys, nil)
		guessReplaced(in, line)
		actsForPerson(in, line)
	default:
		guessOmitted(in, e, known)
	}
}

// guessOmitted is guess for a program that has an entry.
func guessOmitted(in *invocation, e *entry.Entry, known []effect.Effect) {
	line := grammar.Parse(in.cmd.name, in.cmd.Args[1:])
	hasLogic := builtin(in.cmd.name) != nil
	omitted := !hasLogic && e.Omits(e.Syntax().Parse(in.cmd.Args[1:]))
	// An entry seldom lists every way in which its program starts another.
	followed := slices.ContainsFunc(known, func(e effect.Effect) bool { return e.Kind == effect.Run && e.Origin.Via != known[0].Origin.Via })
	leftToLogic := hasLogic && (len(in.cmd.Args) < 2 || in.cmd.Args[1] != "watch")
	if !followed && !leftToLogic && line.MayWrap() {
		line = grammar.Parse(in.cmd.name, in.cmd.Args[1:1+guessCommand(in, line, false)])
	}
	if omitted {
		guessVerb(in, line, grammar.Line.Destroys, known)
	}
	guessReplaced(in, line)
	actsForPerson(in, line)
}

// isInstalled reports whether a program's path is where a package manager puts one.
func isInstalled(p string) bool {
	return entry.Like("*node_modules/*|*venv/bin/*|*vendor/bin/*|/usr/*|/opt/*|*/.local/bin/*|*/go/bin/*|*/.cargo/bin/*", p)
}

// ownProgram finds the script or module that an interpreter runs. Gate reads the file, but not what it imports.
func ownProgram(in *invocation) (program string, args []string, ok bool) {
	name, words := strings.TrimRight(in.cmd.name, "0123456789."), in.cmd.Args[1:]
	skip := 0
	switch {
	case len(words) < 2:
		return "", nil, false
	case name == "python" && words[0] == "-m", name == "java" && words[0] == "-jar", entry.Like("go|deno", name) && words[0] == "run":
		skip = 1
	case entry.Like("cargo|dotnet", name) && words[0] == "run" && slices.Contains(words, "--"):
		return "", words[slices.Index(words, "--")+1:], true
	case !entry.Like("python|node|tsx|ts-node|bun|ruby|php|perl", name) || path.Ext(words[0]) == "" && !strings.Contains(words[0], "/"):
		return "", nil, false
	}
	program = path.Base(words[skip])
	if words[0] != "-m" {
		program = strings.TrimSuffix(program, path.Ext(program))
	}
	if words[0] == "-m" && in.knows(program) || entry.Like("manage|console|artisan", program) {
		return "", nil, false // these have entries
	}
	if (grammar.Parse(program, nil)).Destroys() != "" {
		program = "" // a file was read, and that says more than its name
	}
	return program, words[skip+1:], true
}

// guessVerb asks about a command whose words say that it destroys something or changes production.
func guessVerb(in *invocation, line grammar.Line, destroys func(grammar.Line) string, known []effect.Effect) {
	if slices.ContainsFunc(known, func(e effect.Effect) bool { return e.Level >= effect.Risky }) {
		return
	}
	if verb := destroys(line); verb != "" {
		in.change(effect.Risky, "verb.destroy", "runs "+in.cmd.name+", which by its words will "+verb+" something",
			"Look first with its list or dry-run command, and leave this one to the person.")
	} else if verb, name := line.ChangesProduction(in.cmd.Vars, in.call.Targets); verb != "" {
		in.emit(effect.Effect{
			Kind: effect.Change, Target: in.cmd.name, Lands: in.call.Targets.ProductionAmong("target", []string{gap.Show(name)}), Level: effect.Risky,
			Rule: "verb.production", Does: "runs " + in.cmd.name + ", which by its words will " + verb + " something", Instead: "Leave changes to production to the person.",
		})
	}
}

// guessReplaced finds the folder that a program empties to make room, and the settings that it pulls over the local ones.
func guessReplaced(in *invocation, line grammar.Line) {
	for _, p := range line.Empties() {
		if p != "" && in.disk().isDir(p) {
			in.onPath(strings.TrimSuffix(p, "/")+"/*", effect.Effect{Kind: effect.Delete, Tree: true})
		}
	}
	if p := line.PullsSettings(); p != "" && in.disk().exists(p) && !in.isKept(p) {
		in.onPath(p, effect.Effect{Kind: effect.Delete, Does: "replaces"})
	}
}

// knows reports whether the catalogue can say that a program does something.
func (in *invocation) knows(program string) bool {
	if gap.In(program) || strings.ContainsAny(program, " \n") {
		return false
	}
	name := programName(program)
	if windowsProgram(name) != nil {
		return entry.Like("pwsh|powershell", name)
	}
	e, _, _ := in.call.library.entryFor(name)
	return builtin(name) != nil || e != nil && len(e.Rules) > 0
}

// guessCommand takes the program for a wrapper if a known command is among its arguments, as in
// aws-vault exec prod -- terraform destroy. It returns how many of the arguments are the program's own.
// Without bare, only a command that is announced counts.
func guessCommand(in *invocation, line grammar.Line, bare bool) (own int) {
	args, at := in.cmd.Args[1:], in
	if line.Rehearses() && !slices.Contains(args, "--") {
		return len(args)
	}
	if line.Says("ssh") {
		at = in.on(in.cmd.name)
	}
	inners := line.Inners()
	if dashes := slices.Index(args, "--"); line.Says("shell") && dashes >= 0 && dashes+1 < len(args) && in.knows(args[dashes+1]) {
		inners = slices.DeleteFunc(inners, func(inner grammar.Inner) bool { return inner.At < dashes }) // the packages to put in that shell
	}
	for _, inner := range inners {
		command := args[inner.At:]
		namesLanguage := inner.AfterOption && entry.Like("*sh|python*|node|ruby|perl|php", command[0]) && !slices.Contains(command, "-c")
		isScript := inner.AfterRunning && !inner.AfterOption && strings.HasPrefix(command[0], "./")
		if (bare || inner.Announced) && !namesLanguage && startsCommand(in, command, inner.Announced || isScript) {
			at.exec(command)
			in.traits.readOnly = false
			return inner.At
		}
	}
	for _, text := range line.Scripts() {
		guessScript(at, text)
	}
	for _, text := range line.Texts() {
		if words := strings.Fields(text[:min(len(text), 512)]); bare && len(words) > 1 && startsCommand(in, words, false) {
			guessScript(at, text)
		}
	}
	return len(args)
}

// guessScript follows an argument that is given to be run, if it starts as a command or a query does.
func guessScript(in *invocation, text string) {
	words := slices.DeleteFunc(strings.Fields(text[:min(len(text), 512)]), isAssignment)
	if judgeQuery(in, text) || len(words) == 0 {
		return
	}
	if words[0] == "cd" || in.knows(words[0]) {
		unsure := in.beside()
		unsure.place.lenient = true // it may be no shell code at all
		unsure.shell(text)
		in.show(in.out.String())
	} else if line := grammar.Parse(in.cmd.name, words); line.OpensWithVerb() { // a command for the program's own prompt
		guessVerb(in, line, grammar.Line.DestroysMuch, nil)
	}
}

// startsCommand tells a command from a subcommand that happens to have a program's name.
func startsCommand(in *invocation, words []string, announced bool) bool {
	name, rest := words[0], words[1:]
	if strings.Contains(name, "/") {
		isScript := strings.HasPrefix(name, "./") && strings.HasSuffix(name, ".sh")
		isProgram := strings.Contains("/"+name, "/bin/") && in.knows(name)
		return announced && isScript || isProgram && len(rest) > 0
	}
	if name != strings.ToLower(name) || !in.knows(name) {
		return false
	}
	if announced {
		return true
	}
	args := argv.Syntax{}.Parse(rest)
	isOnDisk := func(p string) bool { return p != "/" && in.disk().exists(in.disk().expand(p)[0]) }
	switch name {
	case "rm":
		isRemote := strings.Contains(args.Word(0), ":") || args.Word(0) == "/"
		return args.Has("-r -R") && args.Has("-f") && !isRemote || slices.ContainsFunc(args.Words(), isOnDisk)
	case "cat", "head", "tail", "mv", "cp", "find", "truncate", "shred", "sed", "chmod", "chown":
		return slices.ContainsFunc(args.Words(), isOnDisk)
	case "node":
		return args.Has("-e") || isOnDisk(args.Word(0)) && path.Ext(args.Word(0)) != ""
	case "make", "just", "bundle", "mix", "fly", "timeout":
		return len(rest) > 0
	}
	return !grammar.IsOrdinary(name) && len(args.Operands) > 0
}

// rereadWrapper reads a wrapper's options the other way if the command that they lead to is none that Gate
// knows. An option that its entry does not list may take a value, and one that it lists may take none.
func rereadWrapper(in *invocation, m entry.Match) {
	args, inner := in.cmd.Args[1:], m.Inner()
	start := len(args) - len(inner)
	if len(inner) == 0 || start == 0 || in.knows(inner[0]) {
		return
	}
	afterOption := func(i int) bool { return i > 0 && strings.HasPrefix(args[i-1], "-") && args[i-1] != "--" }
	if afterOption(start) && !grammar.IsSwitch(args[start-1]) && len(inner) > 1 && in.knows(inner[1]) && !grammar.IsOrdinary(inner[1]) {
		in.beside().exec(inner[1:])
	}
	for i := max(0, start-4); i < start && m.On == ""; i++ {
		if afterOption(i) && len(args[i-1]) == len("-x") && startsCommand(in, args[i:], false) {
			in.beside().exec(args[i:])
			return
		}
	}
}

// spellOut replaces an abbreviated subcommand with the whole word, for the programs that accept one.
func spellOut(in *invocation, e *entry.Entry) {
	if !entry.Like("npm|gem|hg|ip|nmcli|btrfs|conda|composer|artisan|console|symfony|gradle|gradlew", in.cmd.name) {
		return
	}
	args := e.Syntax().Parse(in.cmd.Args[1:])
	if len(args.Operands) == 0 {
		return
	}
	if whole := e.Abbreviated(args.Word(0)); whole != "" {
		spelled := slices.Clone(in.cmd.Args)
		spelled[1+args.Operands[0].At] = whole
		in.cmd.readAs(spelled)
	}
}

// ignoresDryRun reports whether a package manager goes ahead in spite of --dry-run. npm honours it only when it
// installs, packs or publishes, Yarn 1 not even then, and none of them when it runs a script.
func ignoresDryRun(in *invocation, args argv.Args) bool {
	switch command := args.Word(0); in.cmd.name {
	case "npm":
		return entry.Like("run|run-script|rum|urn|test|t|start|stop|restart|dist-tag*|owner|access|team|token", command)
	case "yarn":
		return command == "publish" || !isManagerCommand(command)
	case "pnpm", "bun":
		return !isManagerCommand(command)
	}
	return false
}
