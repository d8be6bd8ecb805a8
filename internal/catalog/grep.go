package catalog

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
)

const grepValues = "-e --regexp -f --file -A -B -C -m --max-count --include --exclude --exclude-dir --context --after-context --before-context"

func grep(in *invocation) {
	in.traits.readOnly = true
	classic := strings.HasSuffix(in.cmd.name, "grep")
	args := in.cmd.parse(grepValues + " -d -D")
	if !classic {
		args = in.cmd.parse(grepValues + " -g --glob --iglob -t --type -T --type-not -r --replace -j --threads -M --max-columns --max-depth --sort --color --pre -E")
	}
	if command := args.Value("--pre"); command != "" {
		in.exec([]string{command})
	}
	for _, p := range args.Values("-f --file") {
		in.read(p)
	}
	patterns, paths := args.Values("-e --regexp"), args.Words()
	if len(patterns) == 0 && !args.Has("-f --file --files") && len(paths) > 0 {
		patterns, paths = paths[:1], paths[1:]
	}
	recursive := args.Has("-r -R --recursive") || !classic && (in.cmd.Stdin == "" || len(paths) > 0)
	if recursive && len(paths) == 0 {
		paths = []string{"."}
	}
	s := search{in: in, args: args, patterns: patterns, literal: args.Has("-F --fixed-strings") || in.cmd.name == "fgrep"}
	s.hidden = classic || args.Has("-u --hidden --no-ignore --unrestricted -.")
	s.quiet = args.Has("-l -L --files-with-matches --files-without-match --files -q --quiet -c --count")
	var found strings.Builder
	if len(paths) == 0 {
		found.WriteString(s.keep(in.cmd.Stdin))
	}
	for _, p := range paths {
		found.WriteString(s.path(p, recursive))
	}
	switch {
	case args.Has("-q --quiet --silent"):
		in.out.print("")
	case args.Has("-l -L --files-with-matches --files-without-match --files") && len(paths) > 0:
		for _, p := range paths {
			in.out.print(filesIn(p, in.disk().isDir(p)) + "\n")
		}
	case args.Has("-c --count"):
	case args.Has("-o --only-matching") && len(patterns) == 1 && matchesNamesOnly(patterns[0]):
		in.out.derive(withoutValues(found.String()))
	case args.Has("-o --only-matching") && holdsSecret(found.String()) && s.compile() != nil && !args.Has("-r --replace"):
		wanted := s.compile()
		wanted.Longest()
		in.out.derive(in.rewriteLines(found.String(), func(line string) string { return strings.Join(wanted.FindAllString(line, -1), "\n") }))
	case holdsSecret(found.String()) && !args.Has("-o --only-matching"): // so that the next filter can be followed too
		in.out.print(found.String())
	case args.Has("-o --only-matching -n -r") || len(paths) > 0:
		in.out.derive(found.String())
	default:
		in.out.print(found.String())
	}
}

func filesIn(p string, isDir bool) string {
	if isDir {
		return strings.TrimSuffix(p, "/") + "/**/?*"
	}
	return p
}

// matchesNamesOnly spots patterns such as ^[A-Z_]+= that stop before a value.
func matchesNamesOnly(pattern string) bool {
	pattern = strings.TrimSuffix(strings.ReplaceAll(pattern, "[^=", "["), "=")
	return !strings.ContainsAny(strings.ReplaceAll(pattern, "^[", "["), ".=^") && !strings.Contains(pattern, `\S`) &&
		(strings.HasPrefix(pattern, "^") || !strings.ContainsAny(pattern, `[\`))
}

type search struct {
	in       *invocation
	args     argv.Args
	patterns []string
	literal  bool
	quiet    bool // it prints no lines
	hidden   bool // it goes into hidden and ignored files
}

// path returns what a search of one path would print.
func (s search) path(p string, recursive bool) string {
	in := s.in
	if !in.disk().isDir(p) {
		return s.keep(in.read(p))
	}
	if !recursive {
		return ""
	}
	s.hidden = s.hidden || strings.Contains(path.Clean(in.disk().abs(p)), "/.") && !s.inProject(p)
	if s.hidden && !s.args.Has("--include -g --glob -t --type") && !s.inProject(p) && in.disk().isKeys(p) { // the last may walk the whole folder
		return in.readTree(p)
	}
	in.onPath(p, effect.Effect{Kind: effect.Read, Tree: true, Filter: s.filter()})
	return s.below(p)
}

func (s search) inProject(p string) bool {
	root, ok := s.in.call.machine.GitRoot(s.in.disk().realPath(p))
	return ok && root != s.in.call.machine.Home()
}

// below returns a secret that the search would print from a folder. Every project has a .env
// somewhere, so one counts only if a secret line in it matches. Reading all other files would cost
// as much as the search, so that is done only if it is after credentials.
func (s search) below(dir string) string {
	const credentials = "*token*|*secret*|*passw*|*key*|*auth*|*bearer*|*credential*|*ghp_*|*sk-*|*sk_*|*akia*|*xox*|*private*|*://*|*github*|*stripe*|*slack*|*openai*|.|.*|^|"
	pointed := slices.ContainsFunc(s.patterns, func(pattern string) bool {
		isVariable := strings.Contains(pattern, "_") && pattern == strings.ToUpper(pattern)
		return isVariable || entry.Like(credentials, strings.ToLower(pattern))
	})
	if !s.hidden && !pointed || s.quiet {
		return ""
	}
	top, filter := s.in.disk().realPath(dir), s.filter()
	for _, kind := range s.args.Values("-t --type") {
		filter.Only = append(filter.Only, "*.{"+extensions(kind)+"}")
	}
	return s.in.secretsBelow(dir, filter, pointed, func(file, text string) string {
		if !s.hidden && strings.Contains(strings.TrimPrefix(file, top), "/.") {
			return ""
		}
		return s.keep(text)
	})
}

// extensions returns those of one of ripgrep's types of file, with commas between them.
func extensions(kind string) string {
	for group := range strings.FieldsSeq("py,python js,jsx,mjs,cjs,vue ts,tsx,mts,cts,typescript yaml,yml rust,rs ruby,rb md,markdown " +
		"sh,bash,zsh,env kotlin,kt,kts csharp,cs elixir,ex,exs tf,tfvars config,cfg,conf,ini c,h cpp,cc,hpp") {
		if slices.Contains(strings.Split(group, ","), kind) {
			return group
		}
	}
	return kind
}

func (s search) filter() *effect.Filter {
	filter := &effect.Filter{Except: s.args.Values("--exclude --exclude-dir"), Unignored: !s.hidden}
	for _, glob := range s.args.Values("--include -g --glob") {
		if except, negated := strings.CutPrefix(glob, "!"); negated {
			filter.Except = append(filter.Except, except)
		} else {
			filter.Only = append(filter.Only, glob)
		}
	}
	return filter
}

// keep returns the lines of text that the search might print.
func (s search) keep(text string) string {
	if !holdsSecret(text) || s.args.Has("-z -f --file -U --multiline --passthru") {
		return text // narrowing it down matters only if that may keep a secret back
	}
	f := lineFilter{wanted: s.compile(), inverted: s.args.Has("-v --invert-match")}
	f.before, _ = strconv.Atoi(cmp.Or(s.args.Value("-B --before-context"), s.args.Value("-C --context")))
	f.after, _ = strconv.Atoi(cmp.Or(s.args.Value("-A --after-context"), s.args.Value("-C --context")))
	hasContext := s.args.Has("-A -B -C --context --after-context --before-context") || slices.ContainsFunc(s.args.Options, func(o argv.Option) bool {
		return strings.ContainsAny(o.Name, "0123456789")
	})
	if f.wanted == nil || min(f.before, f.after) < 0 || hasContext && f.before+f.after == 0 || f.inverted && s.args.Has("-w -x") {
		return text
	}
	return s.in.filterLines(text, f)
}

// compile returns nil if it is not known what the patterns match.
func (s search) compile() *regexp.Regexp {
	alternatives := make([]string, len(s.patterns))
	for i, pattern := range s.patterns {
		var ok bool
		if alternatives[i], ok = basicRegexp(pattern); !ok {
			return nil
		}
		if s.literal {
			alternatives[i] = regexp.QuoteMeta(pattern)
		}
	}
	flags := ""
	if s.args.Has("-i --ignore-case -S --smart-case") {
		flags = "(?i)"
	}
	wanted, _ := regexp.Compile(flags + strings.Join(alternatives, "|"))
	return wanted
}

func sed(in *invocation) {
	args := argv.Syntax{Values: "-e --expression -f --file -l", Optional: "-i -I"}.Parse(in.cmd.Args[1:])
	scripts, paths := args.Values("-e --expression"), args.Words()
	inPlace := args.Has("-i -I --in-place")
	if inPlace && len(paths) > 0 && isSuffix(paths[0]) {
		paths = paths[1:]
	}
	if len(scripts) == 0 && !args.Has("-f --file") && len(paths) > 0 {
		scripts, paths = paths[:1], paths[1:]
	}
	for _, script := range scripts {
		sedCommands(in, script)
	}
	if inPlace {
		for _, p := range paths {
			changesSettings(in, p, strings.Join(scripts, "\n"))
			writesMask(in, p, replacements(scripts))
			if len(scripts) == 1 && entry.Like("d|1,$d", scripts[0]) {
				in.write(p, "")
			}
			in.edit(p)
		}
		in.out.print("")
		return
	}
	text := in.input(paths)
	if holdsSecret(text) {
		passMasksOn(in, replacements(scripts))
	}
	if slices.ContainsFunc(scripts, masksEveryValue) {
		text = withoutValues(text)
	}
	if len(scripts) == 1 && len(paths) < 2 && holdsSecret(text) {
		text = sedReplaces(in, scripts[0], sedLines(in, scripts[0], text, args.Has("-n --quiet --silent")), args.Has("-E -r --regexp-extended"))
	}
	// A script can also write (w) and execute (e), so only plain ones count as reading.
	in.traits.readOnly = !args.Has("-f --file") && !slices.ContainsFunc(scripts, func(script string) bool {
		return entry.Like("*w *|*/e|*/ge|e *|*;e *|1e *|e", script)
	})
	in.out.derive(text)
}

// isSuffix spots the word after BSD's -i, which names the backup.
func isSuffix(word string) bool {
	return word == "" || entry.Like(".bak|.orig|.backup|.old|.tmp|~", word)
}

// sedCommands follows a script that is one w or e command, with or without a line's number.
func sedCommands(in *invocation, script string) {
	switch command, operand, _ := strings.Cut(strings.TrimLeft(script, "0123456789,$"), " "); {
	case operand == "":
	case command == "w":
		in.overwrite(operand)
	case command == "e":
		in.shell(operand)
	}
}

// replacements returns the new text of each s command, one a line.
func replacements(scripts []string) string {
	var texts []string
	for _, script := range scripts {
		if len(script) > 1 && script[0] == 's' {
			if parts := strings.Split(script, script[1:2]); len(parts) > 3 {
				texts = append(texts, strings.TrimLeft(strings.TrimPrefix(parts[2], `\1`), "="))
			}
		}
	}
	return strings.Join(texts, "\n")
}

// masksEveryValue spots s/=.*/=hidden/, and not one that hides only some names' values.
func masksEveryValue(script string) bool {
	if len(script) < 2 || script[0] != 's' {
		return false
	}
	parts := strings.Split(script, script[1:2])
	if len(parts) < 4 || strings.Contains(parts[2], "&") || strings.Contains(parts[2], `\2`) {
		return false
	}
	pattern := strings.NewReplacer(`\(`, "", `\)`, "", "(", "", ")", "", "^", "", "$", "", `\+`, "*", "+", "*").Replace(parts[1])
	keepsValue := strings.Contains(parts[2], `\1`) && (strings.Contains(parts[1], `=(`) || strings.Contains(parts[1], `=\(`))
	return !keepsValue && slices.Contains([]string{"=.*", "=..*", "[=]*=.*", "[A-Z_]*=.*", "[A-Z0-9_]*=.*", "[A-Za-z0-9_]*=.*"}, pattern)
}
