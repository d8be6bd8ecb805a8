package query

import (
	"reflect"
	"strings"
	"testing"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

var statements = map[effect.Level][]string{
	effect.Routine: {
		"SELECT 1", "select * from audit where action = 'DROP TABLE users'", "-- drop table users\nselect 1", "/* truncate a; */ select 1",
		"select truncate(1.5, 0)", `select "delete" from t for update`, "explain delete from users", "show create table users",
		"select $q$; drop table a; $q$, $q$x$q$", "with a as (select 1) select * from a", "begin; delete from users; rollback", "select t.drop, t.update from t",
		"select 'it''s; drop table a'", "SELECT 1;\r\n",
	},
	effect.Notable: {
		"delete from users where id = 7", "update users set a = 1 where email like '%@x.org'", "delete from t where 1=0", "delete from t where 1=1 and id = 3",
		"delete from t where id in (select id from u)", "delete from t where name = 'name'", "delete from t where deleted_at is not null",
		"insert into t values (1) on conflict (id) do update set a = 1", "insert into t values (1) on duplicate key update a = 1",
		"create table a (id int references b on delete cascade on update set null)", "alter table a drop constraint b", "alter table a alter b drop not null",
		"drop index a", "drop view if exists a", "create temp table t (a int); delete from t; drop table t", "grant select, delete, truncate on t to app",
		"create function f() returns void as $$ begin delete from t; end $$ language plpgsql", "update a join b on a.id = b.id set a.x = b.x",
		"create trigger t after update on a begin delete from b; delete from c; end", "merge into a using b on a.id = b.id when matched then update set x = 1",
		"update t set a = (select 1) where id = $1", "delete from t where id = " + gap.New(gap.Unknown, "$ID"),
	},
	effect.Risky: {
		"DROP TABLE users", "drop/**/database app", "select 1; Drop Schema public cascade", "truncate orders", "TRUNCATE TABLE ONLY a, b", "delete from users", "delete users",
		"delete from users where 1=1", "delete from users where true", "delete from users where id = 3 or 'a' = 'a'", "delete from u where (id > 0)",
		"delete from u where id is not null", "delete from u where id = id", "delete from u where 2 > 1", "delete from u where name like '%'", "delete from u -- where id = 1",
		"update users set admin = true", "update u set a = (select b from c where d = 1)", "update u set a = 'where id = 1'", "alter table u drop column email", "alter table u drop email",
		"with gone as (delete from users returning *) select count(*) from gone where id = 1", "do $$ begin execute 'drop table ' || t; end $$",
		"do $$ begin truncate users; end $$", "explain analyze delete from users", "begin; delete from users; commit; rollback", "/*!50000 drop table a */",
		`select 'a\''; drop table a; -- '`, "create table if not exists a (b int); drop table a", "create table a (b int); drop table a, users", "drop owned by app",
		"create trigger t after insert on a begin select 1; end; drop table a", "create or replace table a as select 1", "exec('drop table a')",
		"grant all on *.* to app", "alter table a disable row level security", "alter table a delete where 1", "drop type mood cascade",
	},
}

func TestSQL(t *testing.T) {
	for want, scripts := range statements {
		for _, script := range scripts {
			if report := SQL(script, Any); report.Level() != want {
				t.Errorf("%q is %v, want %v: %v", script, report.Level(), want, report.Findings)
			}
		}
	}
}

func TestDialects(t *testing.T) {
	for _, test := range []struct {
		dialect Dialect
		script  string
		want    effect.Level
	}{
		{MySQL, "# drop table a\nselect 1", effect.Routine},
		{MySQL, `select 'a\'; drop table a'`, effect.Routine},
		{Postgres, `select 'a\'; drop table a; --'`, effect.Risky},
		{Postgres, "/* /* */ drop table a; */ select 1", effect.Routine},
		{MySQL, "/* /* */ drop table a; -- */", effect.Risky},
		{MySQL, "begin; drop table a; rollback", effect.Risky},
		{MySQL, `select 1\G drop table a`, effect.Risky},
		{Postgres, `select 'drop table ' || name from t \gexec`, effect.Risky},
		{SQLServer, "use app\ndelete from [order]\nselect 1 where a = 2\nGO", effect.Risky},
		{SQLServer, "select [drop table a] from t", effect.Routine},
		{SQLite, ".tables\ndrop table a;", effect.Risky},
		{SQLite, ".restore old.db", effect.Risky},
	} {
		if report := SQL(test.script, test.dialect); report.Level() != test.want {
			t.Errorf("%q is %v, want %v", test.script, report.Level(), test.want)
		}
	}
}

func TestClientCommands(t *testing.T) {
	for _, test := range []struct {
		dialect Dialect
		script  string
		want    Report
	}{
		{Postgres, `\! rm -r a\ b`, Report{Shell: []string{`rm -r a\ b`}}},
		{Postgres, `\dt \i 'a.sql'`, Report{Includes: []string{"a.sql"}}},
		{Postgres, `\copy t to 'out.csv' csv`, Report{Writes: []string{"out.csv"}}},
		{Postgres, "copy t to program 'id'", Report{Remote: []string{"id"}, Unsure: true}},
		{SQLite, ".shell ls\n.read a.sql\n.once |wc", Report{Shell: []string{"ls", "wc"}, Includes: []string{"a.sql"}}},
		{SQLite, "select readfile('.env')", Report{Reads: []string{".env"}}},
		{MySQL, "source a.sql;", Report{Includes: []string{"a.sql"}}},
	} {
		if got := SQL(test.script, test.dialect); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%q gives %+v, want %+v", test.script, got, test.want)
		}
	}
}

func TestReadOnly(t *testing.T) {
	for script, want := range map[string]bool{
		"select 1; show tables": true, `\dt`: true, "select * into b from a": false, "select nextval('a')": false, "lock table a": false, gap.New(gap.Unknown, "$SQL"): false,
	} {
		if report := SQL(script, Postgres); report.ReadOnly() != want {
			t.Errorf("%q: read-only is %v", script, !want)
		}
	}
}

func TestRedis(t *testing.T) {
	for script, want := range map[string]effect.Level{
		"GET flushall": effect.Routine, "config get dir": effect.Routine, "set a flushdb": effect.Notable, "del a": effect.Notable,
		"ping\nFlushAll async": effect.Risky, "config set dir /etc": effect.Risky, "del " + gap.New(gap.Unknown, "$(redis-cli)"): effect.Risky,
		`eval "return redis.call('del', unpack(redis.call('keys', '*')))" 0`: effect.Risky,
	} {
		if report := Redis(script); report.Level() != want {
			t.Errorf("%q is %v, want %v", script, report.Level(), want)
		}
	}
}

func TestMongo(t *testing.T) {
	for _, test := range []struct {
		method string
		all    bool
		want   effect.Level
	}{
		{"find", true, effect.Routine}, {"deleteMany", false, effect.Notable}, {"delete_many", true, effect.Risky}, {"dropDatabase", false, effect.Risky},
	} {
		if finding, _ := Mongo(test.method, test.all); finding.Level != test.want {
			t.Errorf("%+v is %v", test, finding.Level)
		}
	}
}

func FuzzSQL(f *testing.F) {
	for _, scripts := range statements {
		for _, script := range scripts {
			f.Add(script)
		}
	}
	f.Fuzz(func(t *testing.T, script string) {
		Redis(script)
		LooksLikeSQL(script)
		for dialect := Any; dialect <= SQLServer; dialect++ {
			SQL(script, dialect)
		}
		quoted := "select '" + strings.ReplaceAll(script, "'", "''") + "'"
		if report := SQL(quoted, Postgres); report.Level() != effect.Routine {
			t.Errorf("the string in %q is not taken as data", quoted)
		}
	})
}

// BenchmarkSQL shows the cost per byte of scripts that repeat one awkward piece.
func BenchmarkSQL(b *testing.B) {
	for _, piece := range []string{"insert into t values (1, 'a');", "delete from a where (", "drop ", "$a", `\dt `, "alter table a drop b,", "with ", "begin;", "exec 'a' "} {
		script := strings.Repeat(piece, 1<<20/len(piece))
		b.Run(piece, func(b *testing.B) {
			b.SetBytes(int64(len(script)))
			for b.Loop() {
				SQL(script, Postgres)
			}
		})
	}
}
