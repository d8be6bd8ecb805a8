package target

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
)

// Statements is what a client's SQL says of where it lands, which need not be the database that it connects to.
type Statements struct {
	databases   []string // the others that it names
	useOwn      bool     // some of it runs in the database that the client connects to
	switched    bool
	reachServer bool // some of it changes the server itself
}

// maxDatabases is how many databases of one script are told apart.
const maxDatabases = 16

// Add takes in a script. With qualified, a.b is a table in the database a, as in MySQL.
// Strings are read as code too, which can only add a database to those that count.
func (s *Statements) Add(script string, qualified bool) {
	for statement := range strings.SplitSeq(strings.NewReplacer("`", "", `"`, "", "[", "", "]", "", `\`, ";").Replace(script), ";") {
		words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(statement, ",", " ")), func(word string) bool {
			return entry.Like("if|not|exists", strings.ToLower(word))
		})
		if len(words) > 1 {
			s.add(words, qualified)
		}
	}
}

func (s *Statements) add(words []string, qualified bool) {
	first := strings.ToLower(words[0])
	own := !s.switched && first != "select"
	for i, word := range words[:len(words)-1] {
		word, next := strings.ToLower(word), words[i+1]
		defines := i > 0 && entry.Like("drop|create|alter", strings.ToLower(words[i-1]))
		isDatabase := word == "database" || qualified && word == "schema"
		switches := word == "use" || i == 0 && entry.Like("c|connect|u|r", word)
		namesTable := entry.Like("table|view|update|into|truncate", word) || entry.Like("drop|truncate|delete|update|with", first)
		switch {
		case switches:
			s.name(next)
			s.switched, own = s.switched || i == 0, own && i > 0
			s.reachServer = s.reachServer || word != "use" && len(words) > 2
		case defines && isDatabase:
			s.name(next)
			own = own && i > 1
		case defines && entry.Like("user|role|login|system|tablespace|owned|server", word), word == "attach", word == "shutdown":
			s.reachServer = true
		case qualified && namesTable && strings.Contains(next, "."):
			database, _, _ := strings.Cut(next, ".")
			s.name(database)
			own = own && len(words) > 3 // a longer statement may name other tables
		}
	}
	s.useOwn = s.useOwn || own
}

func (s *Statements) name(database string) {
	if len(s.databases) == maxDatabases {
		s.reachServer = true
	} else if !slices.Contains(s.databases, database) {
		s.databases = append(s.databases, database)
	}
}
