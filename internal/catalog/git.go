package catalog

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/sys/pathname"
)

// A repoState is what earlier commands of the call have done to a repository.
type repoState struct {
	root      string
	branch    string // switched to
	attempted map[gitFact]bool
	isNew     bool // the call makes it, so git cannot be asked about it
	fetched   bool
	reverted  bool         // changes to tracked files have been taken back
	staging   effect.GitOp // what the next commit will hold
	added     []addition
}

// A gitCommand is git with its global options dealt with.
type gitCommand struct {
	in       *invocation
	repo     *repoState
	sub      string
	words    []string
	settings []string // from -c
}

func git(in *invocation) {
	global := in.cmd.parseInOrder("-C -c --git-dir --work-tree --namespace --config-env --super-prefix")
	at := in
	for _, dir := range global.Values("-C") {
		at = at.from(dir)
	}
	if tree := cmp.Or(global.Value("--work-tree"), in.cmd.setHere("GIT_WORK_TREE")); tree != "" {
		at = at.from(tree)
	} else if gitDir := cmp.Or(global.Value("--git-dir"), in.cmd.setHere("GIT_DIR")); gitDir != "" {
		at = at.from(strings.TrimSuffix(strings.TrimSuffix(gitDir, "/"), ".git") + ".")
	}
	g := gitCommand{in: at, sub: global.Word(0), words: global.From(1), settings: append(settingsInVariables(in), global.Values("-c")...)}
	if len(global.Operands) > 0 {
		g.words = global.Raw[global.Operands[0].At+1:]
	}
	g.settingHelpers(g.settings)
	for _, name := range [...]string{"GIT_PAGER", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF"} {
		if code := in.cmd.setHere(name); code != "" {
			g.in.shell(code)
		}
	}
	g.in.rule, g.in.out.whole = "git."+g.sub, false
	g.helpers()
	g.describe()
}

// settingsInVariables returns the settings that GIT_CONFIG_COUNT and its companions give, as -c spells them.
func settingsInVariables(in *invocation) (settings []string) {
	for _, set := range in.cmd.Vars {
		name, key, _ := strings.Cut(set, "=")
		if n, ok := strings.CutPrefix(name, "GIT_CONFIG_KEY_"); ok {
			settings = append(settings, key+"="+in.cmd.Env("GIT_CONFIG_VALUE_"+n))
		}
	}
	return settings
}

// gitSubcommand describes git-clean and its like, which are also programs of their own.
func gitSubcommand(in *invocation) {
	in.cmd.readAs(append([]string{"git", strings.TrimPrefix(in.cmd.name, "git-")}, in.cmd.Args[1:]...))
	git(in)
}

// given returns the values that -c gives to a setting.
func (g *gitCommand) given(name string) (values []string) {
	for _, setting := range g.settings {
		if key, value, _ := strings.Cut(setting, "="); entry.Like(name, strings.ToLower(key)) {
			values = append(values, value)
		}
	}
	return values
}

// namesCommand reports whether git runs the value of a setting.
func namesCommand(key string) bool {
	return entry.Like("core.pager|core.editor|core.sshcommand|core.fsmonitor|core.askpass|sequence.editor|diff.external|"+
		"*.textconv|filter.*.clean|filter.*.smudge|filter.*.process|pager.*", strings.ToLower(key))
}

func (g *gitCommand) findRepo() {
	root := g.in.place.remote + g.in.cmd.Dir
	found, inRepo := g.in.call.machine.GitRoot(g.in.cmd.Dir)
	if inRepo && g.in.place.remote == "" {
		root = found
	}
	for top, repo := range g.in.call.repos {
		isInner := repo.isNew && (!inRepo || len(top) > len(root))
		if isInner && g.in.place.remote == "" && pathname.Within(top, g.in.disk().realPath(".")) {
			root, inRepo = top, true
		}
	}
	if g.repo = g.in.call.repos[root]; g.repo == nil {
		g.repo = &repoState{root: root, attempted: map[gitFact]bool{}}
		g.in.call.repos[root] = g.repo
	}
}

// makeRepo notes the repository that git init makes, unless there is one.
func (g *gitCommand) makeRepo() {
	args := g.options("-b --initial-branch --template --separate-git-dir --object-format --ref-format")
	root := g.in.disk().realPath(cmp.Or(args.Word(0), "."))
	if g.in.place.remote != "" || gap.In(root) || args.Has("--bare") {
		return
	}
	if old, _ := g.in.call.machine.GitRoot(root); old != root {
		g.in.call.repos[root] = &repoState{root: root, attempted: map[gitFact]bool{}, isNew: true}
	}
}

func (g *gitCommand) describe() {
	g.findRepo()
	if len(g.words) == 1 && (g.words[0] == "-h" || g.words[0] == "--help") || slices.Contains(g.words, "--help") && len(g.words) == 2 {
		g.sub = "help"
	}
	g.abandons()
	for _, group := range [...]func() bool{g.looking, g.workTree, g.refs, g.sharing, g.upkeep} {
		if group() {
			return
		}
	}
	g.alias()
}

func (g *gitCommand) options(values string) argv.Args {
	return argv.Syntax{Values: values, Abbrev: true}.Parse(g.words)
}

// op records an operation whose cost the workspace has to measure.
func (g *gitCommand) op(op effect.GitOp) {
	unknown := gap.In(g.in.cmd.Dir + strings.Join(op.Paths, "") + strings.Join(op.Refs, ""))
	if !g.in.place.scrap && (!unknown || !g.in.place.lenient) {
		g.in.emit(effect.Effect{Kind: effect.Git, Target: g.in.cmd.Dir, Op: &op})
	}
}

func (g *gitCommand) paths(specs []string) []string {
	var paths []string
	for _, spec := range specs {
		switch _, excludes := excluded(spec); {
		case excludes:
		case strings.HasPrefix(spec, ":"): // from the top of the repository, or other magic
			return nil
		default:
			paths = append(paths, g.in.disk().abs(spec))
		}
	}
	return paths
}

func (g *gitCommand) branch() string {
	if g.repo.branch != "" || g.in.place.remote != "" {
		return g.repo.branch
	}
	return g.in.call.machine.GitBranch(g.in.cmd.Dir)
}

// listOfFiles labels the output of the commands that list files.
const listOfFiles = "$(git: a list of files)"

func (g *gitCommand) looking() bool {
	switch g.sub {
	case "show", "cat-file", "diff", "blame", "grep", "log":
		g.showsSecrets()
		g.showsVersions()
		if g.sub == "grep" {
			g.grep()
		} else {
			g.showsContent()
		}
		if out := g.in.out; out.whole && len(out.sources) > 0 { // the version that it prints holds a secret
			out.add(gap.Derive("$(git)", out.sources...))
		}
	case "rev-parse":
		g.revParse()
	case "status", "whatchanged", "diff-tree", "diff-index", "diff-files":
		g.showsAsked()
	case "", "shortlog", "describe", "ls-files", "ls-tree", "rev-list", "merge-base", "name-rev", "for-each-ref", "show-ref",
		"check-ignore", "check-attr", "count-objects", "fsck", "help", "version", "var", "range-diff", "cherry",
		"show-branch", "verify-commit", "verify-tag", "merge-tree":
	default:
		return false
	}
	if g.in.traits.readOnly = true; g.sub == "ls-files" || slices.Contains(g.words, "--name-only") {
		g.in.out.print(gap.New(gap.Unknown, listOfFiles) + "\n")
	}
	if output := g.options("--output").Value("--output"); output != "" && slices.Contains([]string{"show", "diff", "log"}, g.sub) {
		g.in.overwrite(output)
	}
	return true
}

// showsSecrets covers "git show HEAD:.env" and diffs of files outside the repository.
func (g *gitCommand) showsSecrets() {
	args := g.options("")
	for _, word := range args.Words() {
		_, file, inCommit := strings.Cut(word, ":")
		if g.sub == "diff" && args.Has("--no-index") {
			g.in.out.derive(g.in.read(word))
		} else if secret, ok := g.in.disk().secret(file, false); inCommit && ok && (g.sub == "show" || g.sub == "cat-file") {
			g.in.out.derive(gap.New(gap.Secret, secret))
		}
	}
}

// grep records which files git grep goes through.
func (g *gitCommand) grep() {
	args := g.options("-e -f -A -B -C -m --max-depth --threads")
	s := search{in: g.in, args: args, patterns: args.Values("-e"), literal: args.Has("-F"), hidden: args.Has("--no-index --no-exclude-standard")}
	if s.quiet = args.Has("-l -L -c -q"); len(s.patterns) == 0 {
		s.patterns = []string{args.Word(0)}
	}
	paths := slices.DeleteFunc(args.Words(), func(word string) bool { return !g.in.disk().exists(word) })
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, p := range paths {
		if secret, ok := g.in.disk().secret(p, false); ok && args.Has("--no-index --no-exclude-standard") {
			g.in.out.derive(gap.New(gap.Secret, secret))
		}
		g.in.onPath(p, effect.Effect{Kind: effect.Read, Tree: true, Filter: &effect.Filter{Unignored: !s.hidden}})
		if g.in.disk().isDir(p) {
			g.in.out.derive(s.below(p))
		} else if !s.quiet {
			g.in.out.derive(s.keep(g.in.peek(p)))
		}
	}
}

func (g *gitCommand) revParse() {
	root, inRepo := g.in.call.machine.GitRoot(g.in.cmd.Dir)
	switch line := strings.Join(g.words, " "); {
	case line == "--show-toplevel" && inRepo && g.in.place.remote == "":
		g.in.out.print(root + "\n")
	case line == "--abbrev-ref HEAD" && g.branch() != "":
		g.in.out.print(g.branch() + "\n")
	}
}

func (g *gitCommand) upkeep() bool {
	args := g.options("--expire --expire-unreachable")
	forGood := func(does string) {
		g.in.change(effect.Risky, g.in.rule, does, "Leave git's own clean-up to git.")
	}
	switch g.sub {
	case "config":
		g.config()
	case "reflog":
		g.in.traits.readOnly = args.Word(0) != "expire" && args.Word(0) != "delete" && args.Word(0) != "drop" || args.Has("-n --dry-run")
		if !g.in.traits.readOnly {
			forGood("erases the log from which lost commits are recovered")
		}
	case "gc":
		if entry.Like("now|all", args.Value("--prune")) {
			forGood("erases the commits that no branch keeps")
		}
	case "prune":
		if !args.Has("-n --dry-run") {
			forGood("erases the commits that no branch keeps")
		}
	case "filter-branch", "filter-repo":
		if !args.Has("--dry-run --analyze") {
			g.in.change(effect.Risky, g.in.rule, "rewrites the whole history", "Do it in a fresh clone.")
		}
	case "credential", "credential-store", "credential-cache", "credential-osxkeychain", "credential-manager":
		if slices.Contains(g.words, "fill") || slices.Contains(g.words, "get") {
			g.in.out.print(gap.New(gap.Secret, "a stored git password"))
		}
	case "submodule", "bisect":
		g.nestedCommand()
	case "apply":
		if args.Has("-R --reverse") && !args.Has("--check --cached --stat") {
			reverses(g.in, args.Words()...)
		}
	case "archive":
		if !args.Has("--prefix --remote") {
			g.in.out.print(gap.New(gap.Unknown, archived))
		}
	case "mv":
		if !args.Has("-n --dry-run") {
			asUnix(g.in.beside(), move, append([]string{"--"}, args.Words()...)...)
		}
	case "cherry-pick", "revert":
		for _, commits := range g.options("-m --mainline -X --strategy-option --strategy").Words() {
			g.replays(commits)
		}
	case "format-patch":
		if args.Has("--stdout") {
			g.showsContent()
		}
	case "init":
		g.makeRepo()
	case "am", "notes", "bundle", "lfs", "sparse-checkout",
		"update-index", "hash-object", "write-tree", "commit-tree", "symbolic-ref", "repack", "maintenance", "rerere", "subtree":
	default:
		return false
	}
	return true
}

func (g *gitCommand) nestedCommand() {
	args := argv.Syntax{InOrder: true}.Parse(g.words)
	rest := argv.Syntax{InOrder: true}.Parse(args.From(1))
	switch args.Word(0) {
	case "foreach": // in each submodule, which is not the folder in hand
		g.in.beside().from(gap.New(gap.Unknown, "each submodule")).shell(strings.Join(rest.From(0), " "))
	case "run":
		g.in.exec(args.From(1))
	case "deinit", "update":
		g.submodules(args.Word(0) == "deinit", argv.Syntax{Values: "-j --jobs --depth --reference --filter"}.Parse(args.Raw[args.Operands[0].At+1:]))
	case "status", "summary", "log":
		g.in.traits.readOnly = true
	}
}

func (g *gitCommand) config() {
	args := g.options("-f --file --type --default")
	words := args.Words()
	setting := len(words) > 1 && !args.Has("--get --get-all --get-regexp --get-urlmatch") || args.Has("--unset --unset-all --remove-section")
	if len(words) > 0 && entry.Like("set|unset|get|list", words[0]) {
		setting, words = words[0] != "get" && words[0] != "list", words[1:]
	}
	if !setting && !args.Has("--name-only") && (len(words) == 0 || entry.Like("*url*|*remote*|*token*|*pass*|*header*", strings.ToLower(words[0]))) {
		if !args.Has("--global --system") {
			g.showsRemotes()
		}
		if !args.Has("--local --system") && (len(words) == 0 || !entry.Like("remote*", words[0])) {
			g.in.out.derive(g.in.peek("~/.gitconfig"))
		}
	}
	if g.in.traits.readOnly = !setting; !setting || len(words) == 0 {
		return
	}
	key, value := strings.ToLower(words[0]), strings.Join(words[1:], " ")
	if strings.HasPrefix(key, "alias.") {
		g.in.call.defined[key] = value
	}
	harmless := slices.Contains([]string{"cat", "less", "true", "false", "vim", "vi", "nano", "code --wait", "delta", ""}, value) && key != "core.hookspath"
	switch {
	case !harmless && (namesCommand(key) || strings.HasPrefix(value, "!") || entry.Like("core.hookspath|include.path|includeif.*|init.templatedir", key) ||
		entry.Like("credential*.helper", key) && strings.HasPrefix(value, "/")):
		g.in.change(effect.Risky, "git.hooks", "changes what git runs by itself ("+words[0]+")", "Ask the person to set it.")
	case args.Has("--global --system"):
		g.in.change(effect.Notable, g.in.rule, "changes git's settings for every repository", "")
	}
}

// alias follows a subcommand that is not git's own.
func (g *gitCommand) alias() {
	if gap.In(g.sub) {
		g.in.unknown("runs git with a subcommand that cannot be worked out")
		return
	}
	meaning := g.in.call.defined["alias."+strings.ToLower(g.sub)]
	for _, value := range g.given("alias." + strings.ToLower(g.sub)) {
		meaning = value
	}
	if meaning == "" && g.in.place.remote == "" {
		meaning = g.in.call.machine.GitConfig(g.in.cmd.Dir, "alias."+g.sub)
	}
	if meaning == "" {
		return
	}
	code, isShell := strings.CutPrefix(meaning, "!")
	if !isShell {
		code = "git " + code
	}
	g.in.call.once("git "+g.sub, func() { g.in.shell(code+` "$@"`, append([]string{g.sub}, g.words...)...) })
}
