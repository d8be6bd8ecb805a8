package grammar

import (
	"slices"
	"strings"
	"unicode"

	"agentgate/internal/sys/plaintext"
)

// The vocabulary. Each list is words with a space between them, and nouns are given in the singular.
const (
	// destroying verbs need nothing else to be a danger.
	destroying = "delete del destroy purge wipe erase truncate terminate drop nuke obliterate expunge shred teardown decommission " +
		"deprovision revoke unpublish yank deregister unregister undeploy remove rm rmdir rmr rmi rmtree deltree rb zap flushall flushdb " +
		"dropdb dropall annihilate unprovision dismantle offboard undefine demolish unenroll eradicate exterminate trash destruct"
	// clearing verbs are as often harmless, and count only with a weighty noun.
	clearing = "reset clear clean cleanup flush prune empty kill cancel format down uninstall rollback restore expire evict fresh " +
		"forget discard abandon deactivate suspend ban recreate reinit reinitialize reimage reinstall overwrite retire dissolve disband poweroff " +
		"gc scrap burn dispose kick deallocate void unlink clobber"
	// insistent are those among them for which skipping the program's own question is enough.
	insistent = "reset clear flush prune empty forget fresh expire gc discard"

	// looking verbs make data of the words after them.
	looking = "list ls get show describe search find grep help explain man doc why info status inspect cat view check lint lookup " +
		"complete completion test spec bench diff preview validate verify count whoami version read print tail watch analyze analyse " +
		"ask define usage example which can simulate estimate report manual reference tutorial options browse select plan whatif " +
		"du df stat head exists ping log logs tests"
	// records are what a command with no other verb only shows.
	records = "history log logs audit events activity trail stats metrics types ps"
	// readings make a question of the verb before them, as in "migrate pending" and "send-quota".
	readings = "status list ls stats size count length quota limits quote notes pending current plan state level average dates history"
	// making verbs do too: what follows is the name of something new.
	making = "create add new generate gen g make scaffold init install i require commit note say edit rename enable open checkout " +
		"switch use login connect write append comment translate format fmt allow deny block ignore bind click press type hover fill"
	// changing verbs alter whatever the command is pointed at.
	changing = "deploy redeploy migrate seed apply push sync restart reboot scale set unset update upgrade import load restore rollback " +
		"promote release publish create add stop pause resume patch put write insert backfill reindex rotate failover cutover rollout ship " +
		"provision resize drain disable enable upload replay edit modify rename move mv swap toggle grant up converge execute exec trigger"
	// running words come before a command that a wrapper starts.
	running = "run exec execute x proxy with wrap shell ssh do spawn launch enter eval retry"

	// weighty nouns name what people do not want to lose.
	weighty = "all everything db database data dataset datastore table schema collection index indices indexes queue topic stream bucket volume " +
		"disk drive partition storage store cluster node instance server vm machine droplet stack deployment project site tenant " +
		"workspace org organization account user member customer subscription order record row document message mailbox history " +
		"backup snapshot archive vault secret key keyspace repo repository registry device factory flash migration namespace zone domain " +
		"remote trash wallet cloud"
	// slight nouns name what comes back by itself, or with one command.
	slight = "cache cached tmp temp dependency dependencies dep plugin extension addon toolchain component alias aliases label hook " +
		"completion config setting context lock unused import breakpoint bookmark filter theme shim venv virtualenv orphan console " +
		"debugger comment whitespace watcher reaction assignee reviewer star pin favorite todo override mirror tap shortcut duplicate " +
		"background bg shadow metadata exif mcp kernelspec sdk transient platform reverse forward mock stub skill"

	// packageManagers are those whose names do not show it. See managesPackages.
	packageManagers = "apt apk dnf yum zypper brew port snap flatpak cargo gem bundle bundler composer conda mamba micromamba pip pip3 uv " +
		"poetry pdm rye pixi pipx hatch yarn bun deno jsr dotnet nuget paket dart flutter pub pod swift mix cabal stack opam dub nimble " +
		"luarocks conan spack guix nix devbox flox mise asdf rtx volta fnm sdk proto aqua scoop choco emerge eopkg swupd urpme bower " +
		"helm krew ghcup juliaup rustup elan tlmgr cpanm pear pecl shards forge fisher zinit antigen omf ollama go expo ng nala yay paru " +
		"xbps-remove zig v elm spago ni nun vp ansible-galaxy renv pio platformio arduino-cli haxelib mas " +
		"meteor gleam rush lerna wally alr shadcn skills"
	// builders remove only what they have made themselves, or can make again.
	builders = "coverage meson ninja bazel bazelisk buck2 ccache sccache lcov gcovr nyc c8 scons xmake latexmk watchman nbstripout direnv tmux zoxide"
	// takeText are programs whose operands are a pattern, a test's name or prose. See takesText.
	takeText = "xdotool zoekt ag ack pt sift sg locate mdfind which cheat howdoi bro how2 navi dict say espeak cowsay figlet toilet banner logger " +
		"notify-send terminal-notifier llm sgpt aichat mods jrnl jest mocha ava tap karma jasmine cypress playwright tox nox behave " +
		"cucumber phpunit pest ginkgo bats robot ri godef gopls cscope global ctags hoogle zeal dash sd fastmod codespell typos " +
		"autoflake ruff biome prettier esbuild terser swc tsc knip depcheck convert magick mogrify ffmpeg"
)

func among(word, list string) bool { return plaintext.Among(word, list) }

// parts are the words of a compound, in lower case.
type parts []string

// split reads a compound in any style: delete_member, deleteMember, db:drop, vm.destroy.
func split(compound string) (p parts) {
	start, previous := 0, ' '
	cut := func(end, next int) {
		if end > start {
			p = append(p, strings.ToLower(compound[start:end]))
		}
		start = next
	}
	for i, r := range compound {
		switch {
		case strings.ContainsRune("-_:.,=/@", r):
			cut(i, i+1)
		case unicode.IsUpper(r) && unicode.IsLower(previous):
			cut(i, i)
		}
		previous = r
	}
	cut(len(compound), 0)
	return p
}

// first returns the first part that is in a list, or "".
func (p parts) first(list string) string {
	if i := slices.IndexFunc(p, func(part string) bool { return among(part, list) }); i >= 0 {
		return p[i]
	}
	return ""
}

func (p parts) has(list string) bool { return p.first(list) != "" }

// names is has for nouns, which may be plural.
func (p parts) names(nouns string) bool {
	return slices.ContainsFunc(p, func(part string) bool { return among(part, nouns) || among(strings.TrimSuffix(part, "s"), nouns) })
}

// unglue parts a verb from a noun that is written onto it, as in deleteuser and ldapdelete.
func unglue(p parts) (apart parts) {
	for _, part := range p {
		apart = append(apart, unglued(part)...)
	}
	return apart
}

func unglued(part string) parts {
	for verb := range strings.SplitSeq("delete destroy remove purge erase wipe drop reset clear flush del rm unpublish unregister truncate revoke", " ") {
		if noun, ok := strings.CutPrefix(part, verb); ok && (parts{noun}).names(weighty+" group host file book note ctl "+slight) {
			return parts{verb, noun}
		}
		if noun, ok := strings.CutPrefix(part, verb); ok && len(verb) > len("reset") && len(noun) > 2 && !among(noun, "able ing ers ation ctl") {
			return parts{verb, noun}
		}
		noun, ok := strings.CutSuffix(part, verb)
		if !ok {
			continue
		}
		plain := among(verb, "delete destroy remove purge erase unpublish unregister") && noun != "" && !among(noun, "un no auto soft")
		if plain || (parts{noun}).names(weighty) {
			return parts{noun, verb}
		}
	}
	return parts{part}
}

func hasAffix(word, prefixes, suffixes string) bool {
	return slices.ContainsFunc(strings.Fields(prefixes), func(prefix string) bool { return strings.HasPrefix(word, prefix) }) ||
		slices.ContainsFunc(strings.Fields(suffixes), func(suffix string) bool { return strings.HasSuffix(word, suffix) })
}

func managesPackages(program string) bool {
	return among(program, packageManagers) || hasAffix(program, "pkg apt- pac", "pkg pm env nvm rvm gvm fvm get brew")
}

func takesText(program string) bool {
	return among(program, takeText) || hasAffix(program, "explain tldr", "search test tests spec lint grep doc fmt check")
}
