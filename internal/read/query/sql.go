package query

import (
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// maxDepth bounds statements within strings, and brackets within a condition.
const maxDepth = 8

// SQL reads a script, statement by statement.
func SQL(script string, dialect Dialect) Report {
	if dialect != Any {
		r, _ := readSQL(script, dialect)
		return r
	}
	standard, standardTorn := readSQL(script, Postgres)
	mysql, mysqlTorn := readSQL(script, MySQL)
	// Dollar quotes would spill their bodies into the other reading.
	if mysqlTorn || !standardTorn && (mysql.Level() <= standard.Level() || strings.Count(script, "$") >= 4) {
		return standard
	}
	return mysql
}

// LooksLikeSQL reports whether text starts as a statement does.
func LooksLikeSQL(text string) bool {
	tokens, _ := tokenize(text[:min(len(text), 4096)], Postgres)
	s := statement(tokens)
	switch s.key(0) {
	case "drop", "alter", "create":
		return among(s.key(1), dataObjects+" "+codeObjects+" or temp temporary unique materialized")
	case "delete":
		return s.key(1) == "from"
	case "update":
		return s.has("set")
	case "insert":
		return s.key(1) == "into" || s.key(1) == "or" || s.key(1) == "overwrite"
	}
	return len(s) > 1 && among(s.key(0), "select with truncate begin start do explain show pragma set use grant revoke merge exec call copy")
}

// A statement is the tokens between two semicolons.
type statement []token

func (s statement) key(i int) string {
	if i < 0 || i >= len(s) {
		return ""
	}
	return s[i].key
}

func (s statement) index(key string) int {
	return slices.IndexFunc(s, func(t token) bool { return t.key == key })
}

func (s statement) has(key string) bool { return s.index(key) >= 0 }

// nameAt returns the dotted name that starts at i, after any noise words, and where it ends.
func (s statement) nameAt(i int) (found string, end int) {
	for among(s.key(i), "if not exists only table from into concurrently ignore low_priority quick") {
		i++
	}
	for parts := 0; i < len(s) && s[i].kind != symbol && parts < 4; parts++ {
		found += s[i].text
		if i++; s.key(i) != "." {
			break
		}
		found, i = found+".", i+1
	}
	return found, i
}

type reader struct {
	Report
	dialect Dialect
	depth   int
	made    map[string]bool // tables that the script itself made, and so can do without
	kept    []Finding       // those from before the open transaction
	open    bool
	blocks  int // BEGINs that are open in the body of a routine being defined
}

func readSQL(script string, dialect Dialect) (report Report, torn bool) {
	r := reader{dialect: dialect, made: map[string]bool{}}
	torn = r.script(script)
	return r.Report, torn
}

func (r *reader) script(script string) (torn bool) {
	if r.depth == maxDepth {
		r.add(risky("sql.nested", "nests statements in strings more deeply than Gate reads"))
		return false
	}
	r.depth++
	defer func() { r.depth-- }()
	tokens, torn := tokenize(script, r.dialect)
	start := 0
	for i, t := range tokens {
		if t.key != ";" && t.kind != meta {
			continue
		}
		s := statement(tokens[start:i])
		r.statement(s)
		if start = i + 1; t.kind == meta {
			r.client(t.text, s)
		}
	}
	r.statement(tokens[start:])
	return torn
}

func (r *reader) statement(s statement) {
	if len(s) == 0 || r.definition(s) {
		return
	}
	switch head := s.key(0); {
	case s[0].kind == hole:
		r.Hidden = s[0].text
		r.statement(slices.DeleteFunc(slices.Clone(s), func(t token) bool { return t.kind == hole }))
	case head == "explain" && !s.has("analyze") && !s.has("analyse"), among(head, "show describe desc help"):
	case among(head, "begin start") && (len(s) == 1 || among(s.key(1), "transaction tran work immediate deferred exclusive isolation")):
		r.kept, r.open = slices.Clone(r.Findings), true
		r.verbs(s)
	case head == "rollback" && !s.has("to"):
		r.rollBack()
	case head == "commit" || head == "end" && len(s) == 1:
		r.open = false
	case head == "do":
		r.Unsure = true
		r.strings(s)
	case head == "grant" || head == "revoke":
		r.privileges(s)
	default:
		r.Unsure = r.Unsure || !among(head, "select with values table explain set use pragma from summarize (") || s.has("into") || head == "pragma" && s.has("=")
		if head == "select" {
			r.results(s)
		}
		r.verbs(s)
	}
}

// definition skips the body of a trigger or a routine, which does not run now.
func (r *reader) definition(s statement) bool {
	defines := s.key(0) == "create" && slices.ContainsFunc(s[:min(len(s), 8)], func(t token) bool {
		return among(t.key, "trigger function procedure proc rule policy event publication")
	}) && !s[:min(len(s), 3)].has("table")
	if !defines && r.blocks == 0 {
		return false
	}
	for i, t := range s {
		switch {
		case t.key == "begin" || t.key == "case" && s.key(i-1) != "end":
			r.blocks++
		case t.key == "end" && r.blocks > 0 && !among(s.key(i+1), "if loop while repeat"):
			r.blocks--
		}
	}
	r.add(notable("sql.schema", "changes a database's schema"))
	return true
}

// rollBack forgets the open transaction. MySQL commits a change of schema at
// once, and a client of an unknown database may be MySQL's.
func (r *reader) rollBack() {
	if !r.open {
		return
	}
	undone := r.Findings
	r.Findings, r.open, r.Unsure = r.kept, false, true
	for _, f := range undone {
		if f.Rule == "sql.server" || r.dialect == MySQL && among(f.Rule, "sql.drop sql.truncate") {
			r.add(f)
		}
	}
}

// strings reads the strings in s as one statement, as EXECUTE 'a' || b does.
func (r *reader) strings(s statement) {
	r.script(s.joined())
}

// joined returns the strings in s, with a name in each place between them.
func (s statement) joined() string {
	var script strings.Builder
	for _, t := range s {
		if t.kind == text {
			script.WriteString(strings.NewReplacer("%I", "x", "%s", "x", "%L", "x").Replace(t.text) + " x ")
		}
	}
	return strings.TrimSuffix(script.String(), " x ")
}

func (r *reader) results(s statement) {
	if from := s.index("from"); from > 0 && LooksLikeSQL(s[:from].joined()) {
		r.Prints = append(r.Prints, s[:from].joined())
	}
}

func (r *reader) privileges(s statement) {
	if s.key(0) == "grant" && (s.has("superuser") || s.has("all") && (s.key(len(s)-1) == "public" || s.has("*") && s.key(s.index("*")+2) == "*")) {
		r.add(risky("sql.access", "grants every privilege on a database"))
	} else {
		r.add(notable("sql.access", "changes who may use a database"))
	}
}

// lose records that data goes from the named table, unless the script made it.
func (r *reader) lose(rule, does, table string) {
	key := strings.ToLower(table)
	if r.made[key] || strings.HasPrefix(key, "#") || strings.HasPrefix(key, "temp.") || strings.HasPrefix(key, "pg_temp.") {
		r.add(notable("sql.write", "changes a table that it made"))
		return
	}
	r.add(Finding{effect.Risky, rule, strings.TrimSpace(does + " " + shorten(gap.Show(table)))})
}

func shorten(name string) string {
	const longest = 80
	if len(name) > longest {
		return strings.ToValidUTF8(name[:longest], "") + "…"
	}
	return name
}
