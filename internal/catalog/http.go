package catalog

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// A request is what an HTTP client is about to send.
type request struct {
	url, method string
	headers     []string
	body        string
}

const curlValues = "-X --request -H --header -d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string " +
	"-T --upload-file -o --output --output-dir -u --user -A --user-agent -e --referer -b --cookie -c --cookie-jar -w --write-out -m --max-time " +
	"--connect-timeout --retry --retry-delay --retry-max-time --url --url-query -x --proxy -U --proxy-user -K --config -E --cert --key --cacert --capath " +
	"-r --range -D --dump-header --resolve --connect-to --unix-socket --proto --proto-redir --max-redirs --limit-rate --oauth2-bearer --aws-sigv4 -C -z -y -Y " +
	"--interface --netrc-file --noproxy --max-filesize --stderr --trace --trace-ascii"

func curl(in *invocation) {
	args := in.cmd.parse(curlValues)
	r := request{method: args.Value("-X --request"), headers: args.Values("-H --header")}
	for _, data := range args.Values("-d --data --data-binary --data-ascii --data-urlencode --json -F --form") {
		r.body = joinFields(r.body, dataOrFile(in, data))
	}
	r.body += strings.Join(args.Values("--data-raw --form-string --url-query -A --user-agent -e --referer"), " ")
	for _, p := range args.Values("-T --upload-file") {
		r.body += in.read(p)
	}
	if r.method == "" && args.Has("-d --data --data-raw --data-binary --data-urlencode --json -F --form -T --upload-file") && !args.Has("-G --get") {
		r.method = "POST"
	}
	for _, p := range args.Values("-c --cookie-jar -D --dump-header --trace --trace-ascii --stderr") {
		if p != "-" {
			in.overwrite(p)
		}
	}
	in.contact(args.Value("-x --proxy"))
	outputs := args.Values("-o --output")
	for i, url := range slices.Concat(args.Words(), args.Values("--url")) {
		r.url = url
		response := sendRequest(in, r)
		switch into := in.from(args.Value("--output-dir")); {
		case i < len(outputs) && outputs[i] != "-":
			into.write(outputs[i], response)
		case args.Has("-O --remote-name --remote-name-all"):
			into.write(remoteName(url), response)
		default:
			in.out.print(response)
		}
	}
}

func joinFields(body, field string) string {
	if body == "" {
		return field
	}
	return body + "&" + field
}

// dataOrFile reads curl's @file, name=@file, name=<file and name@file.
func dataOrFile(in *invocation, data string) string {
	i := strings.IndexAny(data, "@<")
	if i < 0 || strings.ContainsAny(data[:i], `{[" &`) || strings.Contains(strings.TrimSuffix(data[:i], "="), "=") || data[i] == '<' && !strings.HasSuffix(data[:i], "=") {
		return data
	}
	file, _, _ := strings.Cut(data[i+1:], ";")
	return in.read(strings.Trim(file, `"`))
}

func remoteName(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return path.Base(url)
}

func wget(in *invocation) {
	args := in.cmd.parse("-O --output-document -o --output-file -P --directory-prefix --header --method --post-data --post-file --body-data --body-file " +
		"-T --timeout -t --tries -U --user-agent --user --password -i --input-file -e -w -l -A -R")
	r := request{method: args.Value("--method"), headers: args.Values("--header"), body: args.Value("--post-data --body-data")}
	if file := args.Value("--post-file --body-file"); file != "" {
		r.body = in.read(file)
	}
	if r.body != "" {
		r.method = cmp.Or(r.method, "POST")
	}
	for _, url := range args.Words() {
		r.url = url
		switch response, output := sendRequest(in, r), args.Value("-O --output-document"); {
		case output == "-":
			in.out.print(response)
		case output != "":
			in.write(output, response)
		case !args.Has("--spider"):
			in.from(args.Value("-P --directory-prefix")).write(remoteName(url), response)
		}
	}
}

func httpie(in *invocation) {
	args := in.cmd.parse("-a --auth -A --auth-type -o --output -p --print --session --timeout --verify --raw")
	words := args.Words()
	r := request{body: in.cmd.Stdin + args.Value("--raw")}
	if len(words) > 1 && entry.Like("GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS", strings.ToUpper(words[0])) {
		r.method, words = words[0], words[1:]
	}
	if len(words) == 0 || args.Has("--offline") {
		return
	}
	if r.url = words[0]; strings.HasPrefix(r.url, ":") {
		r.url = "localhost" + r.url
	}
	for _, item := range words[1:] {
		if name, _, ok := strings.Cut(item, ":"); ok && !strings.ContainsAny(name, "=@") && !strings.Contains(item, ":=") {
			r.headers = append(r.headers, item)
		} else {
			r.method, r.body = cmp.Or(r.method, "POST"), joinFields(r.body, dataOrFile(in, item))
		}
	}
	if response, output := sendRequest(in, r), args.Value("-o --output"); output != "" {
		in.write(output, response)
	} else {
		in.out.print(response)
	}
}

// sendRequest records an HTTP request and returns the response.
func sendRequest(in *invocation, r request) string {
	if file, ok := fileIn(r.url); ok {
		return in.read(file)
	}
	host, method := hostOf(r.url), strings.ToUpper(cmp.Or(r.method, "GET"))
	local := isLoopback(host) && in.place.remote == ""
	in.contact(r.url)
	if sent := r.url + r.body + strings.Join(slices.DeleteFunc(slices.Clone(r.headers), signsIn), ""); !local || carriesKeyFile(sent) {
		in.send(sent, host)
	}
	if _, rest, _ := strings.Cut(r.url, host); !local {
		in.posts(r.body, host)
		in.sendsLiteral(rest, "in a URL to "+host)
	}
	in.traits.readOnly = method == "GET" || method == "HEAD" || method == "OPTIONS"
	switch {
	case in.traits.readOnly:
	case !local && (method == "DELETE" || destroys(r)) || wipesService(r):
		in.change(effect.Risky, "http.delete", "asks "+host+" to delete something", "Look at it with a GET request, and leave deleting to the person.")
	default:
		in.sends(r, method, host)
	}
	sendsQueries(in, r)
	if changes := !in.traits.readOnly || strings.HasPrefix(r.url, "smtp"); changes && !local {
		requestForPerson(in, r, host)
	}
	if isMetadataService(host) && entry.Like("*credentials*|*token*", r.url) {
		return gap.New(gap.Secret, "this machine's cloud credentials")
	}
	return gap.New(gap.Download, host) + "\n"
}

// fileIn returns the path that a file: URL names.
func fileIn(address string) (string, bool) {
	scheme, file, _ := strings.Cut(address, ":")
	if !strings.EqualFold(scheme, "file") {
		return "", false
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Path != "" {
		return parsed.Path, true
	}
	return strings.TrimPrefix(file, "//"), true
}

// signsIn reports whether a header uses a token as tokens are meant to be used.
func signsIn(header string) bool {
	name, value, _ := strings.Cut(header, ":")
	return entry.Like("*auth*|*key*|*token*|cookie|*secret*", strings.ToLower(name)) && !carriesKeyFile(value)
}

// carriesKeyFile reports whether text holds one of the home folder's key files.
func carriesKeyFile(text string) bool {
	secret, _ := gap.Find(text, gap.Secret)
	return strings.HasPrefix(secret, "~/.") && !strings.Contains(secret, "token")
}

// destroys reads the words that APIs use for deleting by POST.
func destroys(r request) bool {
	url, _, _ := strings.Cut(strings.ToLower(r.url), "?")
	body := strings.ToLower(r.body)
	return entry.Like("delete|delete*|_delete*|destroy|purge*|truncate|drop|wipe|terminate|*:delete|*.delete", path.Base(url)) ||
		strings.Contains(body, "mutation") && entry.Like("*delete*|*destroy*", body) ||
		slices.ContainsFunc(r.headers, func(h string) bool { return entry.Like("*method-override:*delete", strings.ToLower(h)) })
}

// wipesService spots deleting a whole index from a search engine on this machine.
func wipesService(r request) bool {
	_, rest, ok := strings.Cut(r.url, ":9200/")
	return ok && strings.EqualFold(r.method, "DELETE") && !strings.Contains(strings.TrimSuffix(rest, "/"), "/")
}

func hostOf(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	}
	if end := strings.IndexAny(url, "/?#"); end >= 0 {
		url = url[:end]
	}
	url = url[strings.LastIndexByte(url, '@')+1:]
	if end := strings.LastIndexByte(url, ':'); end > strings.LastIndexByte(url, ']') {
		url = url[:end]
	}
	return strings.ToLower(gap.Show(url))
}

func isLoopback(host string) bool {
	return entry.Like("localhost|*.localhost|[::1]|0.0.0.0", host) || strings.HasPrefix(host, "127.") && strings.Trim(host, "0123456789.") == ""
}

func isMetadataService(host string) bool {
	return strings.HasPrefix(host, "169.254.") || host == "metadata.google.internal"
}
