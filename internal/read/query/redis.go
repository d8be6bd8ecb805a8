package query

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// Redis reads commands, one a line.
func Redis(script string) Report {
	var r Report
	for line := range strings.Lines(script) {
		words := strings.Fields(line)
		for i, word := range words {
			words[i] = strings.Trim(word, `"'`)
		}
		r.redis(words)
	}
	return r
}

// RedisCommand reads one command that is already split into words.
func RedisCommand(words []string) Report {
	var r Report
	r.redis(words)
	return r
}

func (r *Report) redis(words []string) {
	if len(words) == 0 {
		return
	}
	command, rest := strings.ToLower(words[0]), words[1:]
	both := command
	if len(rest) > 0 {
		both += ":" + strings.ToLower(rest[0])
	}
	switch {
	case gap.Index(command) == 0:
		r.Hidden = words[0]
	case among(command, "flushall flushdb"):
		r.add(risky("redis.flush", "deletes every key in a Redis database"))
	case among(command, "del unlink") && slices.ContainsFunc(rest, isListing):
		r.add(risky("redis.delete", "deletes every Redis key that a search finds"))
	case among(command, "eval eval_ro") && wipes(strings.ToLower(strings.Join(rest, " "))):
		r.add(risky("redis.delete", "runs a script that deletes Redis keys in bulk"))
	case among(command, "shutdown replicaof slaveof swapdb failover"),
		among(both, "cluster:reset cluster:flushslots cluster:forget cluster:failover debug:segfault debug:reload module:load acl:deluser function:flush"),
		both == "config:set" && len(rest) > 1 && among(strings.ToLower(rest[1]), "dir dbfilename requirepass protected-mode appendonly save"):
		r.add(risky("redis.server", "stops or reconfigures a Redis server"))
	case !redisReads(command, both):
		r.add(notable("redis.write", "changes data in Redis"))
	}
}

// isListing spots keys that come from redis-cli's own KEYS or --scan.
func isListing(word string) bool {
	label, _ := gap.Find(word, gap.Unknown)
	return strings.HasPrefix(label, "$(")
}

func wipes(lua string) bool {
	calls := func(command string) bool {
		return strings.Contains(lua, "'"+command+"'") || strings.Contains(lua, `"`+command+`"`)
	}
	return calls("flushall") || calls("flushdb") || (calls("del") || calls("unlink")) && (calls("keys") || calls("scan"))
}

func redisReads(command, both string) bool {
	return among(command, "get mget getrange strlen exists type ttl pttl keys scan randomkey dbsize info ping echo time select auth hello monitor dump "+
		"hget hmget hgetall hkeys hvals hlen hexists hscan lrange llen lindex smembers sismember scard sscan sinter sunion sdiff "+
		"zrange zrevrange zrangebyscore zscore zcard zcount zrank zscan xrange xrevrange xlen xread xinfo xpending pfcount bitcount "+
		"object lastsave role command subscribe psubscribe pubsub json.get ft.search ft.info quit") ||
		among(both, "config:get client:list client:info memory:usage memory:stats memory:doctor slowlog:get slowlog:len cluster:info cluster:nodes acl:list acl:whoami latency:latest")
}
