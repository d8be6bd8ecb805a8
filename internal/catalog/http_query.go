package catalog

import (
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/read/query"
)

// queryKeys are the fields in which databases' HTTP interfaces take a statement.
const queryKeys = "query|queries|q|*sql|sql*|stmt|statement|statements|command|cypher|update"

// maxQueryDepth is how deep in a JSON body a statement is looked for.
const maxQueryDepth = 6

// sendsQueries judges the statements in a request's address and body.
func sendsQueries(in *invocation, r request) {
	address, parameters, _ := strings.Cut(r.url, "?")
	if entry.Like("*explain*|*validate*|*format*|*lint*|*parse*|*search*|*chat*|*login*", address) {
		return // the text is looked at there, and not run
	}
	body := strings.TrimSpace(r.body)
	if gjson.Valid(body) {
		queriesInJSON(in, gjson.Parse(body), strings.HasPrefix(body, "["), 0)
	} else if judgeQuery(in, body) {
		return
	}
	for field := range strings.SplitSeq(parameters+"&"+body, "&") {
		if key, value, _ := strings.Cut(field, "="); entry.Like(queryKeys, key) {
			if decoded, err := url.QueryUnescape(value); err == nil {
				value = decoded
			}
			judgeQuery(in, strings.TrimPrefix(value, "=")) // HTTPie writes name==value
		}
	}
	packed := strings.ToLower(strings.Join(strings.Fields(body), ""))
	if entry.Like(`*/flushall|*/flushdb|*/admin*action=delete*`, strings.ToLower(r.url)) || entry.Like(`{"drop_all":true*|["flushall"*|["flushdb"*|<delete><query>*|{"delete":{"query"*`, packed) {
		in.change(effect.Risky, "http.delete", "asks "+hostOf(r.url)+" to delete its data", "Leave it to the person.")
	}
}

func queriesInJSON(in *invocation, value gjson.Result, isQuery bool, depth int) {
	if value.Type == gjson.String && isQuery {
		judgeQuery(in, value.Str)
	}
	if value.Type != gjson.JSON || depth == maxQueryDepth {
		return
	}
	value.ForEach(func(key, inner gjson.Result) bool {
		queriesInJSON(in, inner, isQuery && value.IsArray() || entry.Like(queryKeys, strings.ToLower(key.Str)), depth+1)
		return true
	})
}

// judgeQuery records what a text would destroy if it is a statement for a database, and reports whether it is one.
func judgeQuery(in *invocation, text string) bool {
	if lower := strings.ToLower(text); entry.Like("match *detach delete*|match(*detach delete*", lower) {
		in.beside().exec([]string{"cypher-shell", "--", text})
		return true
	} else if entry.Like("for * in * remove * in *|drop all|clear all|drop graph *|drop measurement *|drop series *|remove table *|remove database *", lower) {
		in.change(effect.Risky, "sql.drop", "drops data from a database", "Leave it to the person.")
		return true
	}
	if !query.LooksLikeSQL(text) || !in.call.budget.Text(len(text)) {
		return false
	}
	for _, finding := range query.SQL(text, query.Any).Findings {
		changeData(in, finding)
	}
	return true
}
