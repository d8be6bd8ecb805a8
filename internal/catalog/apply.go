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
func (in *invocation) applyEntry() (known, done bool) {
	e, file, err := in.entryFor(in.name)
	if err != nil {
		in.emit(effect.Effect{Kind: effect.Unseen, Level: effect.Risky, Rule: "catalogue", Does: "cannot be judged while a catalogue entry is broken: " + err.Error()})
	}
	if e == nil {
		return false, false
	}
	args := e.Syntax().Parse(in.Args[1:])
	var wrapper *entry.Match
	for i := range e.Rules {
		if rule := &e.Rules[i]; rule.Runs != "" || rule.Joins != "" {
			if m, ok := rule.Match(args); ok {
				wrapper, args = &m, m.Own()
				break
			}
		}
	}
	in.entryHelpers(args)
	if asksForHelp(args) || entry.Any(e.Preview, args) {
		in.readOnly = true
		return true, true
	}
	if strings.HasPrefix(args.Word(0), "completion") {
		in.print("")
	}
	if in.readOnly = entry.Any(e.Looks, args); e.Filter {
		in.derive(in.Stdin)
	}
	if e.HidesSubcommand(args) {
		in.unknown("runs " + in.name + " with a subcommand that cannot be worked out")
	}
	for i := range e.Rules {
		if rule := &e.Rules[i]; rule.Runs == "" && rule.Joins == "" {
			if m, ok := rule.Match(args); ok {
				in.apply(file, m)
			}
		}
	}
	if wrapper != nil {
		in.apply(file, *wrapper)
	}
	return true, wrapper != nil
}

func asksForHelp(args argv.Args) bool {
	last := ""
	if n := len(args.Options); n > 0 && args.Options[n-1].At == len(args.Raw)-1 {
		last = args.Raw[len(args.Raw)-1]
	}
	return args.Has("--help") && args.Style() != argv.Windows || args.Word(0) == "help" && len(args.Raw) < 4 && args.Operands[0].At == 0 ||
		slices.Contains([]string{"-h", "-help", "/?", "-?"}, last) && len(args.Options) == 1
}

// apply records what a matched rule says.
func (in *invocation) apply(file string, m entry.Match) {
	in.rule = file + "." + m.Name
	if level, _ := effect.ParseLevel(m.Level); level > effect.Routine {
		in.readOnly = false
		in.change(level, in.rule, cmp.Or(m.Does, "runs "+in.name+" "+m.Name), m.Instead)
	}
	for _, address := range m.Pick(m.Contacts) {
		in.contact(address)
	}
	at := in.whereRuleApplies(m)
	at.applyPaths(m)
	at.applyQueries(m)
	at.applyCode(m)
	in.printed, in.derived = in.printed || at.printed, at.derived

	switch m.Prints {
	case "secret":
		in.print(gap.New(gap.Secret, cmp.Or(m.Does, "the output of "+in.name)) + "\n")
	case "environment":
		in.print(at.environ())
	case "download":
		in.print(gap.New(gap.Download, "the network") + "\n")
	case "nothing":
		in.print("")
	}
	in.rule = in.name
}

func (in *invocation) whereRuleApplies(m entry.Match) *invocation {
	at := in
	if m.On != "" {
		remote := strings.Join(append([]string{}, m.Pick(m.On)...), " ")
		if at = in.on(cmp.Or(remote, in.name)); m.Mounts != "" {
			at = in.inContainer(cmp.Or(remote, in.name), m.Pick(m.Mounts))
		}
	}
	for _, dir := range m.Pick(m.Dir) {
		at = at.from(dir)
	}
	return at
}

func (in *invocation) applyPaths(m entry.Match) {
	var content []string
	for _, p := range m.Pick(m.Shows) {
		content = append(content, in.read(p))
	}
	in.derive(content...)
	for _, p := range m.Pick(m.Uses) {
		in.read(p)
	}
	for _, p := range m.Pick(m.Lists) {
		in.list(p)
	}
	for _, p := range m.Pick(m.Writes) {
		if p != "-" && !strings.Contains(p, "://") {
			in.write(p, in.made(m, content))
			in.print("")
		}
	}
	for _, p := range m.Pick(m.Edits) {
		in.edit(p)
	}
	for _, p := range m.Pick(m.Deletes) {
		in.delete(p, true)
	}
	for _, p := range m.Pick(m.Formats) {
		in.onPath(p, effect.Effect{Kind: effect.Write, Does: "wipes"})
	}
	for _, p := range m.Pick(m.Uploads) {
		if !strings.Contains(p, "://") {
			in.send(in.readTree(strings.TrimPrefix(p, "@")), "a service, through "+in.name)
		}
	}
	for _, text := range in.texts(m, m.Sends) {
		in.send(text, "a service, through "+in.name)
	}
}

// made returns the content of a file that a rule writes.
func (in *invocation) made(m entry.Match, inputs []string) string {
	if m.Prints == "download" {
		return gap.New(gap.Download, "the network")
	}
	return gap.Derive("$("+in.name+")", append(inputs, in.derived...)...)
}

// texts is Pick for selectors that name text, where "stdin" is standard input.
func (in *invocation) texts(m entry.Match, selectors string) []string {
	texts := m.Pick(strings.ReplaceAll(selectors, "stdin", ""))
	if strings.Contains(selectors, "stdin") && in.Stdin != "" {
		texts = append(texts, in.Stdin)
	}
	return texts
}

func (in *invocation) applyCode(m entry.Match) {
	for _, code := range in.texts(m, m.Script) {
		in.shell(code)
	}
	switch inner := m.Inner(); {
	case len(inner) > 0 && m.Joins != "":
		in.shell(strings.Join(inner, " "))
	case len(inner) > 0:
		in.exec(withoutVersion(inner))
	case m.Joins != "" && in.Stdin != "": // with no command, a shell reads one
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
