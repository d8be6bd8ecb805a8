package catalog

import (
	"cmp"
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// refs describes the subcommands that move or delete branches and tags.
func (g *gitCommand) refs() bool {
	switch g.sub {
	case "branch":
		g.branchCommand()
	case "tag":
		args := g.options("-m -F -u")
		if g.in.traits.readOnly = len(args.Operands) == 0 || args.Has("-l --list --contains --points-at"); args.Has("-d --delete -f --force") {
			g.in.change(effect.Notable, g.in.rule, "deletes or moves a local tag", "")
		}
	case "update-ref":
		args := g.options("-m")
		if name, ok := strings.CutPrefix(args.Word(0), "refs/heads/"); ok {
			g.dropBranches([]string{name})
		} else if args.Word(0) == "refs/stash" {
			g.op(effect.GitOp{Action: effect.DropStash})
		} else if args.Word(0) == "HEAD" && args.Has("-d") {
			g.dropBranches([]string{g.branch()})
		}
	case "merge":
		if args := g.options("-m -s -X"); !args.Has("--abort --quit") {
			for _, branch := range args.Words() {
				g.attempt(merged(branch))
				g.merges(branch)
			}
		}
	case "rebase":
		args := g.options("-x --exec --onto -s -X")
		for _, code := range args.Values("-x --exec") {
			g.in.shell(code)
		}
		if upstream := args.Word(0); upstream != "" {
			g.movesTo(cmp.Or(args.Value("--onto"), upstream))
			g.replays(upstream + ".." + args.Word(1))
		}
		g.in.change(effect.Notable, g.in.rule, "rewrites local commits; the reflog keeps the old ones", "")
	default:
		return false
	}
	return true
}

func (g *gitCommand) branchCommand() {
	args := g.options("-u --set-upstream-to --contains --merged --no-merged --sort --format --points-at")
	names, force := args.Words(), args.Has("-f --force")
	if args.Has("-m -M --move") && len(names) == 1 {
		defer func() { g.repo.branch = names[0] }()
	}
	switch {
	case args.Has("--show-current") && g.branch() != "":
		g.in.traits.readOnly = true
		g.in.out.print(g.branch() + "\n")
	case args.Has("-r --remotes") && args.Has("-d -D --delete"): // only this clone's copy of it goes
	case args.Has("-D") || force && args.Has("-d --delete"):
		g.dropBranches(names)
	case args.Has("-M -C") || force && args.Has("-m -c --move --copy"):
		if len(names) > 0 && names[len(names)-1] != g.branch() {
			g.dropBranches(names[len(names)-1:])
		}
	case force && len(names) > 0:
		g.dropBranches(names[:1])
	default:
		g.in.traits.readOnly = len(args.Options) == 0 && len(names) == 0 || args.Has("-a -r -v -l --all --list --remotes --merged --no-merged --contains --show-current")
	}
}

func (g *gitCommand) dropBranches(names []string) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return g.holds(merged(name)) })
	if len(names) > 0 {
		g.op(effect.GitOp{Action: effect.DropBranch, Refs: names})
	}
}

// sharing describes the subcommands that talk to other repositories.
func (g *gitCommand) sharing() bool {
	args := g.options("-b --branch --depth -o --origin -c --config --filter --reference -j --jobs -s -X --push-option --repo -t -m --upload-pack")
	switch g.sub {
	case "push", "send-pack", "http-push":
		g.push()
	case "clone":
		makeFolders(g.in, args.Words()[min(1, len(args.Operands)):])
	case "ls-remote":
		g.in.traits.readOnly = true
	case "fetch", "pull":
		g.repo.fetched = true
		if g.sub == "pull" {
			g.merges(pulled(args.Word(0), args.Word(1)))
		}
		for _, spec := range args.Words()[min(1, len(args.Operands)):] {
			if _, local, ok := strings.Cut(spec, ":"); ok && (spec[0] == '+' || args.Has("-f --force")) {
				g.dropBranches([]string{strings.TrimPrefix(local, "refs/heads/")})
			}
		}
	case "remote":
		if args.Has("-v --verbose") || args.Word(0) == "get-url" || args.Word(0) == "show" {
			g.showsRemotes()
		}
		g.repo.fetched = g.repo.fetched || args.Word(0) == "update"
		if g.in.traits.readOnly = slices.Contains([]string{"", "show", "get-url"}, args.Word(0)); !g.in.traits.readOnly && args.Word(0) != "prune" && args.Word(0) != "update" {
			g.in.change(effect.Notable, g.in.rule, "changes where the repository is fetched from and pushed to", "")
		}
		return true
	default:
		return false
	}
	if address := args.Word(0); strings.Contains(address, ":") {
		g.in.contact(remoteAddress(address))
	}
	return true
}

// pulled names what a pull would merge, as it was last fetched.
func pulled(remote, branch string) string {
	if branch == "" {
		return "@{upstream}"
	}
	return remote + "/" + branch
}

// remoteAddress returns a URL as it is, and the host of user@host:path.
func remoteAddress(address string) string {
	if strings.Contains(address, "://") {
		return address
	}
	host, _, _ := strings.Cut(address, ":")
	return host[strings.LastIndexByte(host, '@')+1:]
}

func (g *gitCommand) push() {
	args := g.options("-o --push-option --repo --receive-pack --exec")
	if g.in.traits.readOnly = args.Has("-n --dry-run"); g.in.traits.readOnly {
		return
	}
	mirrors := args.Has("--mirror") || slices.Contains(g.given("remote.*.mirror"), "true")
	op := effect.GitOp{Action: effect.Push, Remote: args.Word(0), Force: mirrors || args.Has("-f --force --force-with-lease")}
	op.Lease = args.Has("--force-with-lease") && !args.Has("-f --force --repo")
	deletes := mirrors || args.Has("-d --delete --prune")
	specs := args.Words()[min(1, len(args.Operands)):]
	switch {
	case mirrors || args.Has("--all --branches") || len(specs) == 0 && slices.Contains(g.given("push.default"), "matching"):
		specs = []string{"refs/heads/*"}
	case len(specs) == 0 && args.Has("--tags"):
		specs = []string{"refs/tags/*"}
	case len(specs) == 0 && g.given("remote.*.push") != nil:
		specs = g.given("remote.*.push")
	case len(specs) == 0 && g.repo.branch != "":
		specs = []string{"HEAD"}
	}
	for _, spec := range specs {
		spec, forced := strings.CutPrefix(spec, "+")
		if (spec == "HEAD" || spec == "@") && g.branch() != "" {
			spec = g.branch()
		}
		op.Force, deletes = op.Force || forced, deletes || len(spec) > 1 && spec[0] == ':'
		op.Refs, op.Lease = append(op.Refs, spec), op.Lease && !forced
	}
	if deletes {
		op.Lease = false
		g.in.emit(effect.Effect{
			Kind: effect.Git, Target: g.in.cmd.Dir, Op: &op, Level: effect.Risky, Rule: "git.push-delete", Instead: "Leave remote branches and tags to the person.",
			Does: "deletes " + gap.Show(strings.ReplaceAll(strings.Join(specs, ", "), ":", "")) + " from the remote repository",
		})
		return
	}
	// A force push is risky wherever it lands, so it counts even where the branch is not known.
	if op.Force {
		g.in.emit(effect.Effect{Kind: effect.Git, Target: g.in.cmd.Dir, Op: &op})
	} else {
		g.op(op)
	}
}
