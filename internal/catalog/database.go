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
func (in *invocation) applyQueries(m entry.Match) {
	if m.SQL+m.SQLFiles+m.Redis+m.Mongo == "" {
		return
	}
	// A client's options are one session, so that -c BEGIN covers the -c after it.
	scripts := in.texts(m, m.SQL)
	if len(scripts) > 0 {
		in.readOnly = in.sql(strings.Join(scripts, "\n;\n")) && m.Level == "" && len(m.Pick(m.SQLFiles+" "+m.Writes)) == 0
	}
	for _, p := range m.Pick(m.SQLFiles) {
		in.sqlFile(p)
	}
	if words := m.Pick(strings.ReplaceAll(m.Redis, "stdin", "")); len(words) > 0 {
		in.readOnly = in.answer(query.RedisCommand(words))
	} else if strings.Contains(m.Redis, "stdin") && in.Stdin != "" && in.visible(in.Stdin) {
		in.readOnly = in.answer(query.Redis(in.Stdin))
	}
	for _, code := range in.texts(m, m.Mongo) {
		if path.Ext(code) == ".js" && !strings.ContainsAny(code, "( ") {
			in.programFile(inline.JavaScript, code, nil)
		} else if strings.Contains(code, "(") || slices.Contains(m.Pick("--eval"), code) || code == in.Stdin { // not a database's name
			in.program(inline.Program{Language: inline.JavaScript, Code: code})
		}
	}
}

func (in *invocation) dialect() query.Dialect {
	switch {
	case entry.Like("psql|pgcli|cockroach|cqlsh", in.name):
		return query.Postgres
	case entry.Like("mysql*|mariadb|mycli|clickhouse*|bq", in.name):
		return query.MySQL
	case entry.Like("sqlite*|duckdb|litecli|turso|wrangler", in.name):
		return query.SQLite
	case entry.Like("sqlcmd|osql|sqlplus|invoke-sqlcmd", in.name):
		return query.SQLServer
	}
	return query.Any
}

// sql follows statements on their way to a database, and reports whether they only read.
func (in *invocation) sql(script string) (readOnly bool) {
	if !in.budget.Text(len(script)) {
		return false
	}
	return in.answer(query.SQL(script, in.dialect()))
}

func (in *invocation) sqlFile(p string) {
	in.readOnly = false
	in.withCode(p, func(inner *invocation, text string) { inner.sql(text) })
}

// answer records what a script asks for, and reports whether it only reads.
func (in *invocation) answer(r query.Report) (readOnly bool) {
	for _, finding := range r.Findings {
		in.changeData(finding)
	}
	in.follows(r)
	for _, statement := range r.Prints {
		in.out.WriteString(statement + ";\n")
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

// follows records what a script has its client, or its server, do outside the database.
func (in *invocation) follows(r query.Report) {
	quiet := *in
	quiet.Stdin = ""
	for _, command := range r.Shell {
		quiet.shell(command)
	}
	for _, command := range r.Remote {
		quiet.on("the database server").shell(command)
	}
	for _, p := range r.Includes {
		quiet.sqlFile(in.expandTilde(p))
	}
	for _, p := range r.Reads {
		if p != "" && !strings.Contains(p, "://") {
			in.derive(in.read(in.expandTilde(p)))
		}
	}
	for _, p := range r.Writes {
		in.overwrite(in.expandTilde(p))
	}
}

func (in *invocation) changeData(f query.Finding) {
	instead := ""
	if f.Level >= effect.Risky {
		instead = "Name the records that you mean, or leave it to the person."
	}
	in.change(f.Level, f.Rule, f.Does, instead)
}

func sqlite(in *invocation) {
	args := argv.Syntax{Style: argv.Long, Values: "-cmd -c -s -f -init -separator -newline -nullvalue -vfs -mmap -maxsize"}.Parse(in.Args[1:])
	words := args.Words()
	script := strings.Join(slices.Concat(args.Values("-cmd -c -s"), words[min(1, len(words)):], []string{in.Stdin}), "\n;\n")
	report := query.SQL(script, query.SQLite)
	report.Includes = append(report.Includes, args.Values("-init -f")...)
	if in.isScratchDatabase(args.Word(0)) && !entry.Like("*attach *|*.open *", strings.ToLower(script)) || args.Has("-readonly") {
		report.Findings, report.Includes, report.Hidden = nil, nil, ""
	}
	in.readOnly = in.answer(report)
}

// isScratchDatabase reports whether a database is in memory, or a temporary file outside any project.
func (in *invocation) isScratchDatabase(p string) bool {
	if p == "" || strings.Contains(p, ":memory:") {
		return true
	}
	target, remote := in.follow(p)
	if remote != "" || gap.In(target) {
		return false
	}
	target = in.machine.Resolve(target)
	if pathname.Within(in.machine.Resolve(in.machine.Home()), target) || !pathname.Within(in.machine.Resolve(in.machine.Temp()), target) && !pathname.Within("/tmp", target) {
		return false
	}
	_, inProject := in.machine.GitRoot(pathname.Dir(target))
	return !inProject
}

// databaseSubcommand follows the database work of programs that mostly do something else.
func databaseSubcommand(in *invocation) {
	switch args := in.parse(""); {
	case in.name == "cargo" && args.Word(0) == "sqlx", in.name == "symfony" && entry.Like("console|php", args.Word(0)),
		in.name == "sail" && entry.Like("artisan|php|mysql|psql", args.Word(0)):
		in.exec(args.From(0))
	case in.name == "sail" && entry.Like("art|a", args.Word(0)):
		in.exec(append([]string{"artisan"}, args.From(1)...))
	case in.name == "turso" && args.Word(0) == "db" && args.Word(1) == "shell":
		in.sql(args.Word(3) + "\n;\n" + in.Stdin)
	}
}

// dump prints what matters of a dump that is piped into another database: whether it drops tables first.
func dump(in *invocation) {
	args := in.parse("")
	drops := args.Has("-c --clean")
	if !strings.HasPrefix(in.name, "pg_") {
		drops = !args.Has("--skip-add-drop-table -t --no-create-info --compact")
	}
	if drops && !in.printed {
		in.print("DROP TABLE " + gap.New(gap.Unknown, "of each name in the dump") + ";\n")
	}
}
