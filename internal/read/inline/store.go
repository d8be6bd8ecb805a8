package inline

import (
	"slices"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/read/query"
)

// storeMethod follows the methods by which drivers, mappers and cloud libraries
// destroy data. owner is how the receiver was reached, as in "User.objects.all()".
func (r *reader) storeMethod(owner, name string, args value) bool {
	first, given := args.arg(0, "")
	if among(name, "connect Database DatabaseSync create_engine") || among(owner, "SQLite3.Database") {
		inMemory := first.text == "sqlite://" || strings.HasSuffix(first.text, ":memory:") || owner == "duckdb" && !given ||
			strings.HasPrefix(first.text, r.sys.Env("TMPDIR")+"/") || strings.HasPrefix(first.text, "/tmp/")
		r.memory, r.disk = r.memory || inMemory, r.disk || !inMemory
	}
	if among(name, "execute executemany executescript exec exec_driver_sql query run raw sql prepare unsafe statement unprepared do execute_batch $executeRawUnsafe $queryRawUnsafe") &&
		query.LooksLikeSQL(first.text) {
		r.sql(first.text)
		return true
	}
	finding, ok := destruction(owner, name, args)
	if ok && (!r.memory || r.disk) {
		r.sys.Change(finding)
	}
	return ok
}

func (r *reader) sql(script string) {
	if !r.memory || r.disk {
		r.sys.SQL(script)
	}
}

// mentions reports whether text holds one of the space-separated parts.
func mentions(text, parts string) bool {
	return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(text, part) })
}

// destruction tells what a method of a database's or a cloud's library does, if it matters.
func destruction(owner, name string, args value) (query.Finding, bool) {
	risky := func(rule, does string) (query.Finding, bool) {
		return query.Finding{Level: effect.Risky, Rule: rule, Does: does}, true
	}
	lower := strings.ToLower(strings.ReplaceAll(name, "_", ""))
	isModel := owner != "" && owner[0] >= 'A' && owner[0] <= 'Z'
	isPrisma := mentions(strings.ToLower(owner), "prisma")
	unfiltered := len(args.items) == 0 && !mentions(owner, "filter(… filter_by(… where whereIn exclude(… get(… find first last limit(… .new .create")
	switch {
	case among(lower, "flushall flushdb"):
		return risky("redis.flush", "deletes every key in a Redis database")
	case among(lower, "dropall droptable droptables droptableifexists dropifexists dropalltables dropschema") && !strings.Contains(owner, "Buffer"),
		name == "sync" && args.flag("force"):
		return risky("sql.drop", "drops tables through "+name)
	case isPrisma && name == "updateMany" && isEmptyFilter(args):
		return risky("sql.update", "overwrites every row of a table")
	case among(lower, "deleteall destroyall") && unfiltered, isPrisma && name == "deleteMany" && isEmptyFilter(args), lower == "truncate" && len(args.items) == 0 && (isModel || mentions(owner, "knex table(")),
		among(name, "delete del") && unfiltered && mentions(owner, ".objects .query .table( knex("),
		name == "destroy" && (args.flag("truncate") || isEmptyFilter(args) && len(args.items) > 0):
		return risky("sql.delete", "deletes every row of a table")
	case lower == "updateall" && !mentions(owner, "where find"), name == "update" && strings.HasSuffix(strings.TrimSuffix(owner, ".all()"), ".objects"):
		return risky("sql.update", "overwrites every row of a table")
	case mentions(owner, "boto3 google.cloud aws-sdk kubernetes azure. Aws.") && (strings.HasPrefix(lower, "delete") || strings.HasPrefix(lower, "terminate")):
		return risky("cloud.delete", "deletes cloud resources through "+name)
	case among(name, "runCommand adminCommand command") && len(args.items) > 0:
		return query.Mongo(args.items[0].text+args.items[0].at(-1, "drop dropDatabase shutdown").key, false)
	}
	isMongo := strings.HasPrefix(owner, "db.") || owner == "db" || mentions(strings.ToLower(owner), "mongo collection")
	if !isMongo && !among(lower, "deletemany updatemany dropdatabase dropcollection") {
		return query.Finding{}, false
	}
	return query.Mongo(name, isEmptyFilter(args))
}

// isEmptyFilter reports whether a call's filter picks every record: (), ({}), ({where: {}}) or Prisma's ({data: …}).
func isEmptyFilter(args value) bool {
	filter, given := args.arg(0, "filter")
	if where, ok := args.option("where"); ok {
		filter = where
	} else if len(filter.items) == 1 && filter.items[0].key == "data" && len(args.items) == 1 {
		return true
	}
	return !given || filter.whole && len(filter.items) == 0
}
