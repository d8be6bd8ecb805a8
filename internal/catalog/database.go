package catalog

import (
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/argv"
	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/inline"
	"agentgate/internal/read/query"
	"agentgate/internal/sys/pathname"
)

func databaseProgram(name string) func(*invocation) {
	switch name {
	case "sqlite3", "sqlite", "duckdb":
		return sqlite
	case "pg_dump", "pg_dumpall", "mysqldump", "mariadb-dump":
		return dump
	case "turso", "cargo", "sail", "symfony":
		return databaseSubcommand
	}
	return nil
}

// applyQueries follows what a rule's SQL, SQLFiles, Redis and Mongo selectors pick.
func applyQueries(in *invocation, m entry.Match) {
	if m.SQL+m.SQLFiles+m.Redis+m.Mongo == "" {
		return
	}
	// A client's options are one session, so that -c BEGIN covers the -c after it.
	scripts := pickTexts(in, m, m.SQL)
	if len(scripts) > 0 {
		in.traits.readOnly = runSQL(in, strings.Join(scripts, "\n;\n")) && m.Level == "" && len(m.Pick(m.SQLFiles+" "+m.Writes)) == 0
	}
	for _, p := range m.Pick(m.SQLFiles) {
		sqlFile(in, p)
	}
	if words := m.Pick(strings.ReplaceAll(m.Redis, "stdin", "")); len(words) > 0 {
		in.traits.readOnly = recordQueries(in, query.RedisCommand(words))
	} else if strings.Contains(m.Redis, "stdin") && in.cmd.Stdin != "" && in.visible(in.cmd.Stdin) {
		in.traits.readOnly = recordQueries(in, query.Redis(in.cmd.Stdin))
	}
	for _, code := range pickTexts(in, m, m.Mongo) {
		if path.Ext(code) == ".js" && !strings.ContainsAny(code, "( ") {
			runProgramFile(in, inline.JavaScript, code, nil)
		} else if strings.Contains(code, "(") || slices.Contains(m.Pick("--eval"), code) || code == in.cmd.Stdin { // not a database's name
			runProgram(in, inline.Program{Language: inline.JavaScript, Code: code})
		}
	}
}

func dialectOf(in *invocation) query.Dialect {
	switch {
	case entry.Like("psql|pgcli|cockroach|cqlsh", in.cmd.name):
		return query.Postgres
	case entry.Like("mysql*|mariadb|mycli|clickhouse*|bq", in.cmd.name):
		return query.MySQL
	case entry.Like("sqlite*|duckdb|litecli|turso|wrangler", in.cmd.name):
		return query.SQLite
	case entry.Like("sqlcmd|osql|sqlplus|invoke-sqlcmd", in.cmd.name):
		return query.SQLServer
	}
	return query.Any
}

// runSQL follows statements on their way to a database, and reports whether they only read.
func runSQL(in *invocation, script string) (readOnly bool) {
	if !in.call.budget.Text(len(script)) {
		return false
	}
	report := query.SQL(script, dialectOf(in))
	in.place.aim.noteStatements(script, dialectOf(in) != query.Postgres && dialectOf(in) != query.SQLite, report)
	return recordQueries(in, report)
}

func sqlFile(in *invocation, p string) {
	in.traits.readOnly = false
	in.withCode(p, func(inner *invocation, text string) { runSQL(inner, text) })
}

// recordQueries records what a script asks for, and reports whether it only reads.
func recordQueries(in *invocation, r query.Report) (readOnly bool) {
	for _, finding := range r.Findings {
		changeData(in, finding)
	}
	followClient(in, r)
	for _, statement := range r.Prints {
		in.out.add(statement + ";\n")
	}
	if label, _ := gap.Find(r.Hidden, gap.Unknown); r.Hidden != "" && in.visible(r.Hidden) {
		// A dump that is piped in is an import. A variable could be anything.
		if strings.HasPrefix(label, "$") && !strings.HasPrefix(label, "$(") {
			in.unknown("runs database statements that cannot be worked out (" + label + ")")
		} else {
			in.change(effect.Notable, "sql.import", "runs statements from "+gap.Show(r.Hidden), "")
		}
	}
	return r.ReadOnly()
}

// followClient records what a script has its client, or its server, do outside the database.
func followClient(in *invocation, r query.Report) {
	quiet := in.beside()
	quiet.cmd.Stdin = ""
	for _, command := range r.Shell {
		quiet.shell(command)
	}
	for _, command := range r.Remote {
		quiet.on("the database server").shell(command)
	}
	for _, p := range r.Includes {
		sqlFile(quiet, in.cmd.expandTilde(p))
	}
	for _, p := range r.Reads {
		if p != "" && !strings.Contains(p, "://") {
			in.out.derive(in.read(in.cmd.expandTilde(p)))
		}
	}
	for _, p := range r.Writes {
		in.overwrite(in.cmd.expandTilde(p))
	}
}

func changeData(in *invocation, f query.Finding) {
	instead := ""
	switch {
	case f.Level < effect.Risky:
	case entry.Like("*.delete|*.update", f.Rule) && f.Rule != "cloud.delete":
		instead = "Name the records that you mean, or leave it to the person."
	default:
		instead = "Leave it to the person."
	}
	in.change(f.Level, f.Rule, f.Does, instead)
}

func sqlite(in *invocation) {
	args := argv.Syntax{Style: argv.Long, Values: "-cmd -c -s -f -init -separator -newline -nullvalue -vfs -mmap -maxsize"}.Parse(in.cmd.Args[1:])
	words := args.Words()
	script := strings.Join(slices.Concat(args.Values("-cmd -c -s"), words[min(1, len(words)):], []string{in.cmd.Stdin}), "\n;\n")
	report := query.SQL(script, query.SQLite)
	report.Includes = append(report.Includes, args.Values("-init -f")...)
	if isScratchDatabase(in, args.Word(0)) && !entry.Like("*attach *|*.open *", strings.ToLower(script)) || args.Has("-readonly") {
		report.Findings, report.Includes, report.Hidden = nil, nil, ""
	}
	in.place.aim.noteStatements(script, false, report)
	in.traits.readOnly = recordQueries(in, report)
}

// isScratchDatabase reports whether a database is in memory, or a temporary file outside any project.
func isScratchDatabase(in *invocation, p string) bool {
	if p == "" || strings.Contains(p, ":memory:") {
		return true
	}
	target, remote := in.disk().follow(p)
	if remote != "" || gap.In(target) {
		return false
	}
	target = in.call.machine.Resolve(target)
	if pathname.Within(in.call.machine.Resolve(in.call.machine.Home()), target) || !pathname.Within(in.call.machine.Resolve(in.call.machine.Temp()), target) && !pathname.Within("/tmp", target) {
		return false
	}
	_, inProject := in.call.machine.GitRoot(pathname.Dir(target))
	return !inProject
}

// databaseSubcommand follows the database work of programs that mostly do something else.
func databaseSubcommand(in *invocation) {
	switch args := in.cmd.parse(""); {
	case in.cmd.name == "cargo" && args.Word(0) == "sqlx", in.cmd.name == "symfony" && entry.Like("console|php", args.Word(0)),
		in.cmd.name == "sail" && entry.Like("artisan|php|mysql|psql", args.Word(0)):
		in.exec(args.From(0))
	case in.cmd.name == "sail" && entry.Like("art|a", args.Word(0)):
		in.exec(append([]string{"artisan"}, args.From(1)...))
	case in.cmd.name == "turso" && args.Word(0) == "db" && args.Word(1) == "shell":
		runSQL(in, args.Word(3)+"\n;\n"+in.cmd.Stdin)
	}
}

// dump prints what matters of a dump that is piped into another database: whether it drops tables first.
func dump(in *invocation) {
	args := in.cmd.parse("")
	drops := args.Has("-c --clean")
	if !strings.HasPrefix(in.cmd.name, "pg_") {
		drops = !args.Has("--skip-add-drop-table -t --no-create-info --compact")
	}
	if drops && !in.out.whole {
		in.out.print("DROP TABLE " + gap.New(gap.Unknown, "of each name in the dump") + ";\n")
	}
}
