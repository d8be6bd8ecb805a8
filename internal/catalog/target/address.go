package target

import (
	"cmp"
	"net/netip"
	"path"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/read/settings"
)

// An address is what a connection string says of where it leads. The user and the password are left behind.
type address struct{ host, port, name string }

// thisMachine is the host of a socket or a file.
const thisMachine = "localhost"

// parseAddress reads a URL, a JDBC or Go connection string, or a list of key=value. ok is false for a plain name.
func parseAddress(text string) (a address, ok bool) {
	text = strings.TrimPrefix(strings.TrimSpace(text), "jdbc:")
	scheme, rest, isURL := strings.Cut(text, "://")
	switch {
	case entry.Like("sqlite*:*|file:*|h2:mem:*|h2:file:*|duckdb:*", text) || isFile(text):
		text, _, _ = strings.Cut(text, "?")
		return address{host: thisMachine, name: path.Base(text[strings.LastIndexAny(text, ":=")+1:] + memory(text))}, true
	case isURL && !strings.ContainsAny(scheme, "=; "):
		return parseURL(rest), true
	case entry.Like("*@tcp(*|*@unix(*|tcp(*", text):
		host, name, _ := strings.Cut(text[strings.LastIndexByte(text, '(')+1:], ")")
		a = parseURL("host" + name)
		a.host, a.port = splitHost(host)
		return a, true
	case strings.Contains(text, "=") && !strings.ContainsAny(text[:strings.IndexByte(text, '=')], "@/"):
		return address{}.with(text), true
	case strings.ContainsAny(text, "@/"):
		return parseURL(strings.Replace(text, "@//", "@", 1)), true
	}
	return address{}, false
}

func isFile(name string) bool {
	return entry.Like("*:memory:|*.db|*.sqlite|*.sqlite3|*.duckdb", name) && !strings.Contains(name, "://")
}

func memory(text string) string {
	if strings.HasSuffix(text, ":memory:") {
		return "memory"
	}
	return ""
}

// parseURL reads what follows "://". Real passwords hold characters that a URL may not, so net/url will not do.
func parseURL(rest string) (a address) {
	rest = rest[loginEnd(rest):]
	end := strings.IndexAny(rest+"?", "?;")
	host, name, _ := strings.Cut(rest[:end], "/")
	a.host, a.port = splitHost(host)
	a.name = name
	return a.with(rest[end:])
}

// loginEnd returns where the host starts. That is after the last @, unless this
// is in a parameter, as in db.example.com/shop?user=me@example.com.
func loginEnd(rest string) int {
	at, query := strings.LastIndexByte(rest, '@'), strings.IndexAny(rest, "?;")
	if query < 0 || at < query {
		return at + 1
	}
	start := strings.LastIndexByte(rest[:query], '@') + 1
	host, _, hasName := strings.Cut(rest[start:query], "/")
	_, port := splitHost(host)
	parameter, _, isPair := strings.Cut(rest[query+1:at], "=")
	isKnown := entry.Like("user*|pass*|pwd|database*|encrypt|ssl*|auth*|app*", strings.ToLower(parameter))
	last, _, hostFollows := strings.Cut(rest[at+1:], "/")
	_, lastPort, _ := strings.Cut(last, ":")
	if hostFollows && lastPort != "" && isNumber(lastPort) { // no parameter ends so
		return at + 1
	}
	if likely := isKnown || hasName && !hostFollows; isPair && isNumber(port) && likely {
		return start
	}
	return at + 1
}

// withoutLogin keeps a password out of a name that turns out to be an address. A plain user@cluster is a name.
func withoutLogin(name string) string {
	at := strings.LastIndexByte(name, '@')
	if at < 0 || !strings.ContainsAny(name[:at], ":/") {
		return name
	}
	if _, rest, isURL := strings.Cut(name, "://"); isURL {
		name = rest
	}
	a := parseURL(name)
	return join("/", a.host, a.name)
}

func isNumber(text string) bool { return strings.Trim(text, "0123456789") == "" }

// with applies the key=value pairs of a query or a connection string.
func (a address) with(pairs string) address {
	pairs = strings.NewReplacer("data source", "host", "Data Source", "host", "Initial Catalog", "dbname", "initial catalog", "dbname", "mysql:", "", "pgsql:", "").Replace(pairs)
	for pair := range strings.FieldsFuncSeq(pairs, func(r rune) bool { return strings.ContainsRune("?&; ", r) }) {
		key, value, _ := strings.Cut(pair, "=")
		switch value = strings.Trim(value, `'"`); strings.ToLower(key) {
		case "host", "hostaddr", "server", "socket":
			host, port := splitHost(value)
			a.host, a.port = host, cmp.Or(port, a.port)
		case "port":
			a.port = value
		case "dbname", "database", "databasename":
			a.name = value
		}
	}
	return a
}

// splitHost reads user@host:port, and the other ways in which a host is given.
func splitHost(text string) (host, port string) {
	if instance, ok := strings.CutPrefix(text, "/cloudsql/"); ok { // a socket, but to a server elsewhere
		return strings.ReplaceAll(instance, ":", "."), ""
	}
	if entry.Like("/*|%2F*|.|.\\*|(local*", text) {
		return thisMachine, ""
	}
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		a := parseURL(rest)
		return cmp.Or(a.host, thisMachine), a.port
	}
	text = strings.TrimPrefix(text[strings.LastIndexByte(text, '@')+1:], "tcp:")
	if ip, err := netip.ParseAddr(text); err == nil {
		return ip.String(), ""
	}
	if inner, ok := strings.CutPrefix(text, "["); ok {
		host, port, _ = strings.Cut(inner, "]")
		return host, strings.TrimPrefix(port, ":")
	}
	// Of several hosts, one that is elsewhere counts.
	for one := range strings.SplitSeq(text, ",") {
		if host != "" && port == "" && one != "" && isNumber(one) { // SQL Server's port
			return host, one
		}
		if isLocal(host) {
			host, port, _ = strings.Cut(strings.ToLower(one), ":")
			host, _, _ = strings.Cut(host, `\`)
		}
	}
	return host, port
}

func isLocal(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsUnspecified()
	}
	return entry.Like("|localhost|*.localhost|*.docker.internal|localhost.localstack.cloud", host)
}

// isHosted reports whether a host is a dotted name or a public address.
func isHosted(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsGlobalUnicast() && !ip.IsPrivate()
	}
	return strings.Contains(host, ".") && !isLocal(host) && !entry.Like("*.orb.local|*.ddev.site|*.lndo.site", host)
}

// isPlain reports whether a name is known, and fit to be shown and to stand in a rule.
func isPlain(name string) bool {
	const maxName = 200
	return len(name) <= maxName && !strings.ContainsAny(name, settings.Unknown+"\n\r\t*|$=\"'`<>{}")
}

// databaseURLs returns the addresses of databases that stand anywhere in a text, such as code.
func databaseURLs(text string) (urls []string) {
	if !strings.Contains(text, "://") {
		return nil
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`<>", r) }) {
		before, rest, isURL := strings.Cut(word, "://")
		scheme := before[strings.LastIndexAny(before, "=(")+1:]
		if isURL && entry.Like("jdbc:*|postgres*|mysql*|mariadb*|mongodb*|redis*|mssql*|sqlserver|clickhouse*|cockroach*|amqp*|neo4j*|bolt*|libsql", scheme) {
			urls = append(urls, scheme+"://"+rest)
		}
	}
	return urls
}

// DatabasesIn returns the names of the databases whose addresses stand in a text.
func DatabasesIn(text string) (names []string) {
	for _, url := range databaseURLs(text) {
		names = append(names, namesIn(url)...)
	}
	return names
}
