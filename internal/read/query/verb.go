package query

import (
	"slices"
	"strings"
)

// What DROP can take: things that hold data or guard it, and things that are only definitions.
const (
	dataObjects = "table tables database schema keyspace tablespace user role owned dataset partition columnfamily subscription policy stream dictionary catalog"
	codeObjects = "index view function procedure trigger type sequence extension domain rule routine event statistics macro materialized publication"
)

// verbs looks at each verb in a statement, wherever it stands: after WITH, in a
// block, or in a batch with no semicolons. Each sees the tokens up to the next.
func (r *reader) verbs(s statement) {
	start, merge := -1, s.key(0) == "merge"
	for i := 0; i <= len(s); i++ {
		if i < len(s) && !s.startsVerb(i, merge) {
			continue
		}
		if start >= 0 {
			r.verb(s[start:i])
		}
		start = i
	}
	r.functions(s)
}

func (s statement) startsVerb(i int, merge bool) bool {
	before, after := s.key(i-1), s.key(i+1)
	if s[i].kind != word || before == "." || after == "." || i+1 == len(s) && i > 0 {
		return false
	}
	switch s[i].key {
	case "drop":
		return among(after, dataObjects+" "+codeObjects+" foreign external temporary") && (after != "foreign" || s.key(i+2) == "table") && after != "partition"
	case "delete", "update":
		return !among(before, "on for do key select , as") && (!merge || before != "then") && !among(after, "where ( , =")
	case "truncate":
		return !among(after, "( , from =") && !among(before, "select , as")
	case "alter", "create":
		return among(after, dataObjects+" "+codeObjects+" or temp temporary unlogged unique virtual system")
	case "insert", "exec", "execute":
		return after != "(" || s[i].key != "insert"
	}
	return i == 0
}

func (r *reader) verb(s statement) {
	switch s.key(0) {
	case "drop":
		r.drop(s)
	case "truncate":
		table, _ := s.nameAt(1)
		r.lose("sql.truncate", "empties the table", table)
	case "delete":
		r.rows(s, "sql.delete", "deletes every row of")
	case "update":
		r.rows(s, "sql.update", "overwrites every row of")
	case "alter":
		r.alter(s)
	case "create":
		r.create(s)
	case "insert", "replace", "merge", "upsert", "load":
		if table, _ := s.nameAt(2); s.key(1) == "overwrite" {
			r.lose("sql.truncate", "replaces every row of", table)
		} else {
			r.add(notable("sql.write", "changes rows in a database"))
		}
	case "exec", "execute", "prepare":
		r.execute(s)
	case "copy":
		r.copy(s, &r.Remote)
	case "shutdown":
		r.add(risky("sql.server", "stops a database server"))
	case "restore", "flashback":
		r.add(risky("sql.restore", "replaces a database with an earlier state"))
	case "reset", "purge":
		if among(s.key(1), "master binary replica slave") {
			r.add(risky("sql.server", "discards a database server's logs"))
		}
	case "kill", "call", "vacuum", "reindex", "refresh", "rename", "comment":
		r.add(notable("sql.write", "runs "+strings.ToUpper(s.key(0))+" on a database"))
	}
}

func (r *reader) drop(s statement) {
	at := 1
	if among(s.key(at), "foreign external materialized temporary") {
		at++
	}
	object := s.key(at)
	target, end := s.nameAt(at + 1)
	switch {
	case s.key(1) == "temporary":
	case object == "owned":
		r.add(risky("sql.drop", "drops everything that a role owns"))
	case among(object, dataObjects):
		r.lose("sql.drop", "drops the "+object, target)
		for s.key(end) == "," {
			target, end = s.nameAt(end + 1)
			r.lose("sql.drop", "drops the "+object, target)
		}
	case s.has("cascade") && among(object, "type extension domain"): // columns of that type go too
		r.lose("sql.drop", "drops all that depends on the "+object, target)
	default:
		r.add(notable("sql.schema", "changes a database's schema"))
	}
}

func (r *reader) rows(s statement, rule, does string) {
	if s.key(0) == "update" && !s.has("set") {
		return
	}
	if table, _ := s.nameAt(1); s.touchesAll() {
		r.lose(rule, does, table)
	} else {
		r.add(notable("sql.write", "changes rows in a database"))
	}
}

func (r *reader) alter(s statement) {
	table, _ := s.nameAt(2)
	for i, t := range s {
		switch after := s.key(i + 1); {
		case t.key == "drop" && s.key(1) == "table" && !among(after, "constraint default not index key primary foreign check identity expression unique"),
			t.key == "clear" && after == "column":
			r.lose("sql.drop", "drops a column or partition of", table)
		case t.key == "delete" && after == "where" && s[i:min(len(s), i+maxAlterCondition)].touchesAll():
			r.lose("sql.delete", "deletes every row of", table)
		case t.key == "disable" && after == "row":
			r.lose("sql.access", "switches off row-level security on", table)
		case t.key == "superuser":
			r.add(risky("sql.access", "makes a database user a superuser"))
		}
	}
	r.add(notable("sql.schema", "changes a database's schema"))
}

// maxAlterCondition keeps an ALTER of many clauses linear.
const maxAlterCondition = 64

func (r *reader) create(s statement) {
	r.add(notable("sql.schema", "changes a database's schema"))
	at := slices.IndexFunc(s[:min(len(s), 5)], func(t token) bool { return among(t.key, "table database schema") })
	if at < 0 {
		return
	}
	temporary := s[:at].has("temp") || s[:at].has("temporary")
	switch table, _ := s.nameAt(at + 1); {
	case s.key(2) == "replace" && !temporary:
		r.lose("sql.drop", "replaces the "+s.key(at), table)
	case temporary || s.key(at+1) != "if": // with IF NOT EXISTS it may be an old one
		r.made[strings.ToLower(table)] = true
	}
}

func (r *reader) execute(s statement) {
	r.Unsure = true
	if at := s.index("xp_cmdshell"); at >= 0 && at+1 < len(s) {
		r.Remote = append(r.Remote, s[at+1].text)
		return
	}
	r.strings(s)
}

// copy handles COPY … TO or FROM a file or PROGRAM, whose command goes on the given list.
func (r *reader) copy(s statement, commands *[]string) {
	for i, t := range s {
		switch before := s.key(i - 1); {
		case t.kind != text:
		case before == "program":
			*commands = append(*commands, t.text)
		case before == "to" && (commands == &r.Shell || r.dialect == SQLite):
			r.Writes = append(r.Writes, t.text)
		case before == "from":
			r.add(notable("sql.write", "changes rows in a database"))
		}
	}
}

// functions looks for the functions that make a SELECT more than a query.
func (r *reader) functions(s statement) {
	for i, t := range s {
		if t.kind != word || s.key(i+1) != "(" {
			continue
		}
		argument := ""
		if i+2 < len(s) && s[i+2].kind == text {
			argument = s[i+2].text
		}
		switch t.key {
		case "pg_terminate_backend", "pg_cancel_backend", "setval", "nextval", "pg_reload_conf", "set_config":
			r.add(notable("sql.write", "calls "+t.key+" on a database"))
		case "pg_drop_replication_slot", "drop_chunks", "pg_promote":
			r.add(risky("sql.server", "calls "+t.key+" on a database"))
		case "readfile", "read_text", "read_blob", "read_csv", "load_file", "pg_read_file":
			r.Reads = append(r.Reads, argument)
		case "writefile":
			r.Writes = append(r.Writes, argument)
		}
	}
}
