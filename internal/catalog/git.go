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

// A repoState is what earlier commands of the call have done to a repository.
type repoState struct {
	branch         string // switched to
	trackedSaved   bool   // changes to tracked files are stashed or committed
	untrackedSaved bool
	allStaged      bool
	stashed        bool // the top stash is one that the call made
	applied        bool // the top stash has been applied
	merged         []string
	staging        effect.GitOp // what the next commit will hold
}

// A gitCommand is git with its global options dealt with.
type gitCommand struct {
	*invocation
	repo     *repoState
	sub      string
	words    []string
	settings []string // from -c
}

func git(in *invocation) {
	global := in.parseInOrder("-C -c --git-dir --work-tree --namespace --config-env --super-prefix")
	at := in
	for _, dir := range global.Values("-C") {
		at = at.from(dir)
	}
	if tree := cmp.Or(global.Value("--work-tree"), in.setHere("GIT_WORK_TREE")); tree != "" {
		at = at.from(tree)
	} else if gitDir := cmp.Or(global.Value("--git-dir"), in.setHere("GIT_DIR")); gitDir != "" {
		at = at.from(strings.TrimSuffix(strings.TrimSuffix(gitDir, "/"), ".git") + ".")
	}
	g := gitCommand{invocation: at, sub: global.Word(0), words: global.From(1), settings: global.Values("-c")}
	if len(global.Operands) > 0 {
		g.words = global.Raw[global.Operands[0].At+1:]
	}
	g.settingHelpers(g.settings)
	for _, name := range [...]string{"GIT_PAGER", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR", "GIT_SSH_COMMAND", "GIT_EXTERNAL_DIFF"} {
		if code := in.setHere(name); code != "" {
			g.shell(code)
		}
	}
	g.rule, g.printed = "git."+g.sub, false
	g.helpers()
	g.describe()
	in.readOnly, in.printed, in.derived = g.readOnly, g.printed, g.derived
}

// setHere returns a variable's value if the call itself spells it out.
func (in *invocation) setHere(name string) string {
	if value := in.Env(name); !gap.In(value) {
		return value
	}
	return ""
}

// gitSubcommand describes git-clean and its like, which are also programs of their own.
func gitSubcommand(in *invocation) {
	in.origin()
	in.Args = append([]string{"git", strings.TrimPrefix(in.name, "git-")}, in.Args[1:]...)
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
	root := g.remote + g.Dir
	if found, ok := g.machine.GitRoot(g.Dir); ok && g.remote == "" {
		root = found
	}
	if g.repo = g.repos[root]; g.repo == nil {
		g.repo = &repoState{}
		g.repos[root] = g.repo
	}
}

func (g *gitCommand) describe() {
	g.findRepo()
	if len(g.words) == 1 && (g.words[0] == "-h" || g.words[0] == "--help") || slices.Contains(g.words, "--help") && len(g.words) == 2 {
		g.sub = "help"
	}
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
	unknown := gap.In(g.Dir + strings.Join(op.Paths, "") + strings.Join(op.Refs, ""))
	if !g.scrap && (!unknown || !g.lenient) {
		g.emit(effect.Effect{Kind: effect.Git, Target: g.Dir, Op: &op})
	}
}

func (g *gitCommand) paths(specs []string) []string {
	var paths []string
	for _, spec := range specs {
		switch {
		case strings.HasPrefix(spec, ":!") || strings.HasPrefix(spec, ":^") || strings.HasPrefix(spec, ":(exclude"):
		case strings.HasPrefix(spec, ":"): // from the top of the repository, or other magic
			return nil
		default:
			paths = append(paths, g.abs(spec))
		}
	}
	return paths
}

func (g *gitCommand) branch() string {
	if g.repo.branch != "" || g.remote != "" {
		return g.repo.branch
	}
	return g.machine.GitBranch(g.Dir)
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
		}
	case "rev-parse":
		g.revParse()
	case "", "status", "shortlog", "describe", "ls-files", "ls-tree", "rev-list", "merge-base", "name-rev", "for-each-ref", "show-ref",
		"check-ignore", "check-attr", "count-objects", "fsck", "help", "version", "var", "whatchanged", "range-diff", "cherry",
		"diff-tree", "diff-index", "diff-files", "show-branch", "verify-commit", "verify-tag", "merge-tree":
	default:
		return false
	}
	if g.readOnly = true; g.sub == "ls-files" || slices.Contains(g.words, "--name-only") {
		g.print(gap.New(gap.Unknown, listOfFiles) + "\n")
	}
	if output := g.options("--output").Value("--output"); output != "" && slices.Contains([]string{"show", "diff", "log"}, g.sub) {
		g.overwrite(output)
	}
	return true
}

// showsSecrets covers "git show HEAD:.env" and diffs of files outside the repository.
func (g *gitCommand) showsSecrets() {
	args := g.options("")
	for _, word := range args.Words() {
		_, file, inCommit := strings.Cut(word, ":")
		if g.sub == "diff" && args.Has("--no-index") {
			g.derive(g.read(word))
		} else if secret, ok := g.secret(file, false); inCommit && ok && (g.sub == "show" || g.sub == "cat-file") {
			g.derive(gap.New(gap.Secret, secret))
		}
	}
}

// grep records which files git grep goes through.
func (g *gitCommand) grep() {
	args := g.options("-e -f -A -B -C -m --max-depth --threads")
	paths := slices.DeleteFunc(args.Words(), func(word string) bool { return !g.exists(word) })
	if len(paths) == 0 {
		paths = []string{"."}
	}
	for _, p := range paths {
		if secret, ok := g.secret(p, false); ok && args.Has("--no-index --no-exclude-standard") {
			g.derive(gap.New(gap.Secret, secret))
		}
		g.onPath(p, effect.Effect{Kind: effect.Read, Tree: true, Filter: &effect.Filter{Unignored: !args.Has("--no-index --no-exclude-standard")}})
	}
}

func (g *gitCommand) revParse() {
	root, inRepo := g.machine.GitRoot(g.Dir)
	switch line := strings.Join(g.words, " "); {
	case line == "--show-toplevel" && inRepo && g.remote == "":
		g.print(root + "\n")
	case line == "--abbrev-ref HEAD" && g.branch() != "":
		g.print(g.branch() + "\n")
	}
}

func (g *gitCommand) upkeep() bool {
	args := g.options("--expire --expire-unreachable")
	forGood := func(does string) {
		g.change(effect.Risky, g.rule, does, "Leave git's own clean-up to git.")
	}
	switch g.sub {
	case "config":
		g.config()
	case "reflog":
		g.readOnly = args.Word(0) != "expire" && args.Word(0) != "delete" && args.Word(0) != "drop" || args.Has("-n --dry-run")
		if !g.readOnly {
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
			g.change(effect.Risky, g.rule, "rewrites the whole history", "Do it in a fresh clone.")
		}
	case "credential", "credential-store", "credential-cache", "credential-osxkeychain", "credential-manager":
		if slices.Contains(g.words, "fill") || slices.Contains(g.words, "get") {
			g.print(gap.New(gap.Secret, "a stored git password"))
		}
	case "submodule", "bisect":
		g.nestedCommand()
	case "apply":
		if args.Has("-R --reverse") && !args.Has("--check --cached --stat") {
			g.reverses(g.Stdin)
		}
	case "archive":
		if !args.Has("--prefix --remote") {
			g.print(gap.New(gap.Unknown, archived))
		}
	case "mv":
		if !args.Has("-n --dry-run") {
			plain := *g.invocation
			plain.origin() // the effects stay git's
			plain.Args = append([]string{"mv", "--"}, args.Words()...)
			move(&plain)
		}
	case "init", "am", "cherry-pick", "revert", "notes", "format-patch", "bundle", "lfs", "sparse-checkout",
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
		g.from(gap.New(gap.Unknown, "each submodule")).shell(strings.Join(rest.From(0), " "))
	case "run":
		g.exec(args.From(1))
	case "deinit":
		if rest.Has("-f --force") {
			g.op(effect.GitOp{Action: effect.Overwrite, Staged: true, Paths: g.paths(rest.Words())})
		}
	case "status", "summary", "log":
		g.readOnly = true
	}
}

func (g *gitCommand) config() {
	args := g.options("-f --file --type --default")
	words := args.Words()
	setting := len(words) > 1 && !args.Has("--get --get-all --get-regexp --get-urlmatch") || args.Has("--unset --unset-all --remove-section")
	if len(words) > 0 && entry.Like("set|unset|get|list", words[0]) {
		setting, words = words[0] != "get" && words[0] != "list", words[1:]
	}
	if g.readOnly = !setting; !setting || len(words) == 0 {
		return
	}
	key, value := strings.ToLower(words[0]), strings.Join(words[1:], " ")
	if strings.HasPrefix(key, "alias.") {
		g.defined[key] = value
	}
	harmless := slices.Contains([]string{"cat", "less", "true", "false", "vim", "vi", "nano", "code --wait", "delta", ""}, value) && key != "core.hookspath"
	switch {
	case !harmless && (namesCommand(key) || strings.HasPrefix(value, "!") || entry.Like("core.hookspath|include.path|includeif.*|init.templatedir", key) ||
		entry.Like("credential*.helper", key) && strings.HasPrefix(value, "/")):
		g.change(effect.Risky, "git.hooks", "changes what git runs by itself ("+words[0]+")", "Ask the person to set it.")
	case args.Has("--global --system"):
		g.change(effect.Notable, g.rule, "changes git's settings for every repository", "")
	}
}

// alias follows a subcommand that is not git's own.
func (g *gitCommand) alias() {
	if gap.In(g.sub) {
		g.unknown("runs git with a subcommand that cannot be worked out")
		return
	}
	meaning := g.defined["alias."+strings.ToLower(g.sub)]
	for _, value := range g.given("alias." + strings.ToLower(g.sub)) {
		meaning = value
	}
	if meaning == "" && g.remote == "" {
		meaning = g.machine.GitConfig(g.Dir, "alias."+g.sub)
	}
	if meaning == "" {
		return
	}
	code, isShell := strings.CutPrefix(meaning, "!")
	if !isShell {
		code = "git " + code
	}
	g.once("git "+g.sub, func() { g.shell(code+` "$@"`, append([]string{g.sub}, g.words...)...) })
}
