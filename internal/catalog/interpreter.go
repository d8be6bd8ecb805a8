package catalog

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/inline"
)

func interpreterProgram(name string) func(*invocation) {
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "pypy", "py", "pythonw", "ipython":
		return python
	case "node", "nodejs", "tsx", "ts-node", "zx", "vite-node":
		return node
	case "bun":
		return bun
	case "deno":
		return deno
	case "ruby", "jruby":
		return ruby
	case "perl":
		return perl
	case "php":
		return php
	case "awk", "gawk", "mawk", "nawk":
		return awk
	case "lua", "luajit", "rscript", "julia", "tclsh", "groovy", "elixir":
		return otherInterpreter
	case "rails", "artisan", "django-admin", "manage.py":
		return console
	}
	return databaseProgram(name)
}

// interpret follows code that was given in options, or else a file, or else standard input.
func interpret(in *invocation, language inline.Language, code, words []string) {
	switch {
	case len(code) > 0:
		runProgram(in, inline.Program{Language: language, Code: strings.Join(code, "\n"), Args: words, Stdin: in.cmd.Stdin})
	case len(words) > 0:
		runProgramFile(in, language, words[0], words[1:])
	case in.cmd.Stdin != "":
		runProgramFile(in, language, "-", nil)
	}
}

func python(in *invocation) {
	args, rest := in.cmd.ownOptions("-c -m -W -X --check-hash-based-pycs", "", "-c -m")
	switch module := args.Value("-m"); {
	case module != "":
		pythonModule(in, module, rest)
	case len(rest) > 0 && !args.Has("-c") && path.Base(rest[0]) == "manage.py":
		in.exec(append([]string{"django-admin"}, rest[1:]...))
	default:
		interpret(in, inline.Python, args.Values("-c"), rest)
	}
}

func pythonModule(in *invocation, module string, args []string) {
	file := strings.ReplaceAll(module, ".", "/") + ".py"
	switch {
	case module == "json.tool" || module == "base64" && !slices.Contains(args, "-d"):
		in.traits.readOnly = true
		in.out.derive(in.input(argv.Syntax{Values: "--indent"}.Parse(args).Words()))
	case module == "http.server":
		if dir := cmp.Or(argv.Syntax{Values: "-d --directory"}.Parse(args).Value("-d --directory"), "."); in.disk().isKeys(dir) {
			in.send(in.readTree(dir), "whoever connects to its port")
		}
	case module == "django":
		in.exec(append([]string{"django-admin"}, args...))
	case module == "awscli":
		in.exec(append([]string{"aws"}, args...))
	case entry.Like("pip|twine|alembic|flask|base64|sqlite3|uv|poetry|hatch|flit|pipx|pdm|dbt|ansible|aerich|yoyo", module):
		in.exec(append([]string{module}, args...))
	case !entry.Like("pytest|unittest|venv|mypy|ruff|black", module) && in.disk().exists(file):
		runProgramFile(in, inline.Python, file, args)
	}
}

func node(in *invocation) {
	if len(in.cmd.Args) > 1 && in.cmd.Args[1] == "-pe" {
		in.cmd.readAs(slices.Concat(in.cmd.Args[:1], []string{"-p"}, in.cmd.Args[2:]))
	}
	args, words := in.cmd.ownOptions("-e --eval -p --print -r --require --import --loader --env-file --input-type -C --conditions --tsconfig -P --project --run", "", "")
	code := args.Values("-e --eval")
	for _, printed := range args.Values("-p --print") {
		if printed == "-e" && len(words) > 0 {
			printed, words = words[0], words[1:]
		}
		code = append(code, printLast(printed))
	}
	switch {
	case args.Has("--test -c --check"):
	case args.Has("--run"):
		packageScripts(in, args.Value("--run"), words)
	case len(code) == 0 && len(words) > 0 && entry.Like("*node_modules/.bin/*|ace", words[0]):
		in.exec(words)
	default:
		interpret(in, inline.JavaScript, code, words)
	}
}

// printLast makes code print its last expression, as node -p does.
func printLast(code string) string {
	return "console.log((() => {" + code + "\n})())"
}

// bun is both a runtime and a package manager.
func bun(in *invocation) {
	if in.cmd.parseInOrder("").Has("-e --eval -p --print") {
		node(in)
	} else {
		packageManager(in)
	}
}

func deno(in *invocation) {
	args := in.cmd.parse("-c --config --import-map")
	words := args.Words()
	if args.Word(0) == "run" {
		words = words[1:]
	}
	switch {
	case args.Word(0) == "eval" && len(words) > 1:
		interpret(in, inline.JavaScript, words[1:2], words[2:])
	case len(words) == 0:
	case strings.Contains(words[0], "://"):
		in.contact(words[0])
		in.visible(gap.New(gap.Download, hostOf(words[0])))
	case words[0] == "-" || path.Ext(words[0]) != "":
		interpret(in, inline.JavaScript, nil, words)
	}
}

func ruby(in *invocation) {
	args, words := in.cmd.ownOptions("-e -r -I -C -E", "-i -F -0 -W -x", "")
	if len(words) > 0 && !args.Has("-e") && (args.Has("-S") || entry.Like("*bin/rails|*bin/rake", words[0])) {
		in.exec(append([]string{path.Base(words[0])}, words[1:]...))
	} else if !args.Has("-c") {
		lineEditor(in.from(args.Value("-C")), inline.Ruby, args, words)
		in.out.whole = in.out.text.Len() > 0
	}
}

func perl(in *invocation) {
	if args, words := in.cmd.ownOptions("-e -E -I", "-i -M -m -F -C -x -d -D", ""); !args.Has("-c") {
		lineEditor(in, inline.Perl, args, words)
	}
}

// lineEditor is interpret for Perl and Ruby, which with -n or -p loop over
// their input, and with -i put what they print back in its place.
func lineEditor(in *invocation, language inline.Language, args argv.Args, words []string) {
	code := args.Values("-e")
	if language == inline.Perl {
		code = args.Values("-e -E")
	}
	switch {
	case len(code) == 0:
		interpret(in, language, nil, words)
	case args.Has("-i"):
		for _, p := range words {
			if in.edit(p); args.Has("-n") && !entry.Like("*print*|*say*|*puts*", strings.Join(code, " ")) {
				in.write(p, "")
			}
		}
		for _, p := range words {
			writesMask(in, p, replacements(code))
		}
		runProgram(in, inline.Program{Language: language, Code: strings.Join(code, "\n"), Args: words})
		in.out.text.Reset()
		in.out.print("")
	case args.Has("-n -p"):
		input := in.input(words)
		if slices.ContainsFunc(code, masksEveryValue) {
			input = withoutValues(input)
		}
		if args.Has("-p") {
			in.out.print(gap.Derive("$("+in.cmd.name+")", input) + "\n")
		}
		runProgram(in, inline.Program{Language: language, Code: strings.Join(code, "\n"), Stdin: input})
	default:
		interpret(in, language, code, words)
	}
}

func php(in *invocation) {
	args, words := in.cmd.ownOptions("-r -d -c -f -S -t -z", "", "")
	if args.Dashes == 0 && !args.Has("-r -f") { // what follows is for the code on standard input
		words = append([]string{"-"}, words...)
	}
	words = append(args.Values("-f"), words...)
	switch {
	case args.Has("-l -S"):
	case len(words) > 0 && !args.Has("-r") && entry.Like("artisan|console|doctrine*|phinx|composer*|wp|wp-cli.phar|drush", path.Base(words[0])):
		in.exec(append([]string{strings.TrimSuffix(strings.TrimSuffix(path.Base(words[0]), ".phar"), "-cli")}, words[1:]...))
	default:
		interpret(in, inline.PHP, args.Values("-r"), words)
	}
}

func awk(in *invocation) {
	args, words := in.cmd.ownOptions("-F --field-separator -v --assign -f --file -e --source -i --include", "", "")
	p := inline.Program{Language: inline.Awk, Code: strings.Join(args.Values("-e --source"), "\n"), Vars: map[string]string{}}
	for _, file := range args.Values("-f --file") {
		text, _, _ := in.code(file)
		p.Code += "\n" + text
	}
	if !args.Has("-e --source -f --file") && len(words) > 0 {
		p.Code, words = words[0], words[1:]
	}
	files := slices.DeleteFunc(slices.Clone(words), isAssignment)
	for _, assignment := range slices.Concat(args.Values("-v --assign"), words) {
		if name, value, _ := strings.Cut(assignment, "="); isAssignment(assignment) {
			p.Vars[name] = value
		}
	}
	inPlace := args.Value("-i --include") == "inplace"
	if inPlace {
		for _, file := range files {
			in.edit(file)
		}
	} else {
		if p.Stdin = in.input(files); len(files) < 2 && holdsSecret(p.Stdin) {
			p.Stdin = awkLines(in, p.Code, args.Value("-F --field-separator"), p.Stdin)
		}
	}
	if args.Value("-F --field-separator") == "=" || slices.Contains(args.Raw, "-F=") {
		p.Names = withoutValues(p.Stdin)
	}
	before := len(in.call.Effects)
	runProgram(in, p)
	in.traits.readOnly = !inPlace && len(in.call.Effects) == before && !args.Has("-f --file") && !entry.Like("*system*|*print*>*", p.Code) && !strings.Contains(strings.ReplaceAll(p.Code, "||", ""), "|")
}

// otherInterpreter is for the languages that have no reader: it sees a download
// that is piped in, and a command or a path that is spelled out in a call.
func otherInterpreter(in *invocation) {
	args := in.cmd.parseInOrder("-e -E --eval")
	code := strings.Join(args.Values("-e -E --eval"), "\n")
	if code == "" && (len(args.Operands) == 0 || args.Word(0) == "-") {
		code = in.cmd.Stdin
	}
	if in.cmd.Stdin = ""; !in.visible(code) {
		return
	}
	for _, command := range quotedAfter(code, "os.execute(", "io.popen(", "system(", "run(", "System.shell(") {
		in.shell(command)
	}
	for _, p := range quotedAfter(code, "unlink(", "rm(", "os.remove(", "file.remove(", "File.rm_rf(", "File.rm_rf!(") {
		in.delete(in.cmd.expandTilde(p), true)
	}
}

// quotedAfter returns the strings that come right after any of the markers.
func quotedAfter(code string, markers ...string) (found []string) {
	for _, marker := range markers {
		parts := strings.Split(code, marker)
		for i, rest := range parts[1:] {
			inWord := strings.TrimRightFunc(parts[i], unicode.IsLetter) != parts[i]
			if rest = strings.TrimSpace(rest); !inWord && rest != "" && strings.ContainsAny(rest[:1], "\"'`") {
				command, _, _ := strings.Cut(strings.ReplaceAll(rest[1:], `\`+rest[:1], "\x00"), rest[:1])
				found = append(found, strings.ReplaceAll(command, "\x00", rest[:1]))
			}
		}
	}
	return found
}

// console follows the code that a web framework runs with its models loaded.
func console(in *invocation) {
	args := in.cmd.parse("-c --command --execute -e --environment --settings")
	switch command := args.Word(0); {
	case in.cmd.name == "rails" && entry.Like("runner|r", command) && path.Ext(args.Word(1)) != ".rb" && args.Word(1) != "-":
		interpret(in, inline.Ruby, []string{args.Word(1)}, nil)
	case in.cmd.name == "rails" && entry.Like("runner|r|console|c", command) && !args.Has("-s --sandbox"):
		interpret(in, inline.Ruby, nil, args.Words()[1:])
	case command == "sqlflush": // for the database client that it may be piped to
		in.out.print("TRUNCATE " + gap.New(gap.Unknown, "of every model") + ";\n")
	case command == "tinker":
		interpret(in, inline.PHP, args.Values("--execute"), args.Words()[1:])
	case command == "shell" || command == "shell_plus":
		interpret(in, inline.Python, args.Values("-c --command"), nil)
	}
}
