package catalog

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// applyEntry describes the invocation by its entry. It reports whether there
// is one, and whether that settles it: a preview, or a run of another command.
func applyEntry(in *invocation) (known, done bool) {
	e, file, err := in.call.library.entryFor(in.cmd.name)
	if err != nil {
		in.unjudged("catalogue", "cannot be judged while a catalogue entry is broken: "+err.Error(), "")
	}
	if e == nil {
		return false, false
	}
	spellOut(in, e)
	args := e.Syntax().Parse(in.cmd.Args[1:])
	var wrapper *entry.Match
	for i := range e.Rules {
		if rule := &e.Rules[i]; rule.Runs != "" || rule.Joins != "" {
			if m, ok := rule.Match(args); ok {
				wrapper, args = &m, m.Own()
				break
			}
		}
	}
	entryHelpers(in, args)
	if asksForHelp(args.Strictly()) || isPreview(in, e, args) {
		in.traits.readOnly = true
		return true, true
	}
	if strings.HasPrefix(args.Word(0), "completion") {
		in.out.print("")
	}
	if in.traits.readOnly = entry.Any(e.Looks, args); e.Filter {
		in.out.derive(in.cmd.Stdin)
	}
	if e.HidesSubcommand(args) {
		in.unknown("runs " + in.cmd.name + " with a subcommand that cannot be worked out")
	}
	for i := range e.Rules {
		if rule := &e.Rules[i]; rule.Runs == "" && rule.Joins == "" {
			if m, ok := rule.Match(args); ok {
				applyRule(in, file, m)
			}
		}
	}
	if wrapper != nil {
		applyRule(in, file, *wrapper)
		rereadWrapper(in, *wrapper)
	}
	return true, wrapper != nil
}

func isPreview(in *invocation, e *entry.Entry, args argv.Args) bool {
	return !ignoresDryRun(in, args) && entry.Any(e.Preview, args.Strictly())
}

func asksForHelp(args argv.Args) bool {
	last := ""
	if n := len(args.Options); n > 0 && args.Options[n-1].At == len(args.Raw)-1 {
		last = args.Raw[len(args.Raw)-1]
	}
	return args.Has("--help") && args.Style() != argv.Windows || args.Word(0) == "help" && len(args.Raw) < 4 && args.Operands[0].At == 0 ||
		slices.Contains([]string{"-h", "-help", "/?", "-?"}, last) && len(args.Options) == 1
}

// applyRule records what a matched rule says.
func applyRule(in *invocation, file string, m entry.Match) {
	in.rule = file + "." + m.Name
	if level, _ := effect.ParseLevel(m.Level); level > effect.Routine {
		in.traits.readOnly = false
		in.change(level, in.rule, cmp.Or(m.Does, "runs "+in.cmd.name+" "+m.Name), m.Instead)
	}
	for _, address := range m.Pick(m.Contacts) {
		in.contact(address)
	}
	at := whereRuleApplies(in, m)
	applyPaths(at, m)
	applyQueries(at, m)
	applyCode(at, m)

	switch m.Prints {
	case "secret":
		in.out.print(gap.New(gap.Secret, cmp.Or(m.Does, "the output of "+in.cmd.name)) + "\n")
	case "environment":
		in.out.print(at.environ())
	case "download":
		in.out.print(gap.New(gap.Download, "the network") + "\n")
	case "selection":
		for i, document := range in.out.sources {
			if query := m.Pick("$1"); len(query) > 0 && holdsSecret(document) {
				in.out.sources[i] = selected(query[0], document)
				passMasksOn(in, query[0])
			}
		}
	case "mcp-server":
		in.out.derive(mcpServers(in, strings.Join(m.Pick("$1"), "")))
	case "compose-model":
		in.out.derive(composeModel(in, m))
	case "nothing":
		in.out.print("")
	}
	in.rule = in.cmd.name
}

func whereRuleApplies(in *invocation, m entry.Match) *invocation {
	at := in
	if m.On != "" {
		remote := strings.Join(append([]string{}, m.Pick(m.On)...), " ")
		if at = in.on(cmp.Or(remote, in.cmd.name)); m.Mounts != "" {
			at = in.inContainer(cmp.Or(remote, in.cmd.name), m.Pick(m.Mounts))
		}
	}
	for _, dir := range m.Pick(m.Dir) {
		at = at.from(dir)
	}
	return at
}

func applyPaths(in *invocation, m entry.Match) {
	var content []string
	for _, p := range m.Pick(m.Shows) {
		content = append(content, in.read(p))
	}
	in.out.derive(compared(in, content)...)
	for _, p := range m.Pick(m.Uses) {
		in.read(p)
	}
	for _, p := range m.Pick(m.Lists) {
		in.list(p)
	}
	for _, p := range m.Pick(m.Writes) {
		if p != "-" && !strings.Contains(p, "://") {
			in.write(p, madeContent(in, m, content))
			in.out.print("")
		}
	}
	for _, p := range m.Pick(m.Edits) {
		in.edit(p)
		writesMask(in, p, strings.Join(in.cmd.Args[1:], "\n"))
	}
	for _, p := range m.Pick(m.Deletes) {
		in.delete(p, true)
	}
	for _, p := range m.Pick(m.Formats) {
		in.onPath(p, effect.Effect{Kind: effect.Write, Wipes: true, Does: "wipes"})
	}
	for _, p := range m.Pick(m.Uploads) {
		if _, file, isField := strings.Cut(p, "=@"); isField {
			p = file
		} else if isAssignment(p) && !in.disk().exists(p) {
			in.posts(p, "a service, through "+in.cmd.name)
			continue
		}
		if !strings.Contains(p, "://") {
			in.send(in.packed(strings.TrimPrefix(p, "@"), m.Pick("--exclude")), "a service, through "+in.cmd.name)
		}
	}
	for _, text := range pickTexts(in, m, m.Sends) {
		if to := "a service, through " + in.cmd.name; m.On != "" { // the person's own machine, which may be set up with a token
			in.send(text, to)
		} else {
			in.posts(text, to)
		}
	}
}

// madeContent returns the content of a file that a rule writes.
func madeContent(in *invocation, m entry.Match, inputs []string) string {
	if m.Prints == "download" {
		return gap.New(gap.Download, "the network")
	}
	return gap.Derive("$("+in.cmd.name+")", append(inputs, in.out.sources...)...)
}

// pickTexts is Pick for selectors that name text, where "stdin" is standard input.
func pickTexts(in *invocation, m entry.Match, selectors string) []string {
	texts := m.Pick(strings.ReplaceAll(selectors, "stdin", ""))
	if strings.Contains(selectors, "stdin") && in.cmd.Stdin != "" {
		texts = append(texts, in.cmd.Stdin)
	}
	return texts
}

func applyCode(in *invocation, m entry.Match) {
	for _, code := range pickTexts(in, m, m.Script) {
		in.shell(code)
	}
	switch inner := m.Inner(); {
	case len(inner) > 0 && m.Joins != "":
		in.shell(strings.Join(inner, " "))
	case len(inner) > 0:
		in.exec(withoutVersion(inner))
	case m.Joins != "" && in.cmd.Stdin != "": // with no command, a shell reads one
		in.exec([]string{"sh"})
	}
}

// withoutVersion turns a package to run, such as supabase@latest or @railway/cli, into its program.
func withoutVersion(args []string) []string {
	if len(args) > 1 && args[0] == "--" {
		args = args[1:]
	}
	name := args[0]
	if at := strings.LastIndexByte(name, '@'); at > 0 && !isAssignment(name) && !strings.Contains(name[at:], "/") {
		name = name[:at]
	}
	if entry.Like("@*/cli", name) {
		name = strings.TrimSuffix(name[1:], "/cli")
	}
	return append([]string{name}, args[1:]...)
}
