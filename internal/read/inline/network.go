package inline

import (
	"strings"

	"agentgate/internal/effect/gap"
)

// network follows the functions that make a request or open a socket.
func (r *reader) network(name string, args value) (value, bool) {
	module, function := name[:max(0, strings.LastIndexByte(name, '.'))], name[strings.LastIndexByte(name, '.')+1:]
	module = strings.TrimSuffix(module, "()")
	isClient := among(module, "requests httpx axios got http https requests.Session httpx.Client httpx.AsyncClient Net.HTTP HTTParty Faraday LWP.UserAgent.new HTTP.Tiny.new")
	switch {
	case isClient && among(function, "get head post put patch delete post_form"):
		return r.request(function, args), true
	case isClient && function == "request" && r.Language == Python:
		return r.request(args.at(0, "method").text, list(args.items[min(1, len(args.items)):]...)), true
	case isClient && function == "request", among(name, "builtins.fetch builtins.axios urllib.request.urlopen urllib.urlopen urllib2.urlopen urllib.request.Request"), name == "get" && r.Language == Perl:
		if first := args.at(0, "url"); first.name == responseType { // a Request, which has been counted
			return first, true
		}
		return r.request("", args), true
	case name == "urllib.request.urlretrieve":
		r.write(args.at(1, "filename").text, r.request("get", list(args.at(0, "url"))).text)
		return unknown(function), true
	case among(name, "URI URI.parse builtins.URL"):
		return str(args.at(0, "").text), true
	case among(name, "socket.socket socket.create_connection net.connect net.createConnection net.Socket net.createServer tls.connect TCPSocket.new TCPSocket.open TCPServer.new "+
		"IO.Socket.INET.new IO.Socket.INET socket fsockopen stream_socket_client socket_create"):
		r.socket = true
		socket := value{name: socketType, text: gap.New(gap.Download, "a network socket")}
		r.callBack(args, socket)
		return socket, true
	}
	return value{}, false
}

func (r *reader) request(method string, args value) value {
	body, hasBody := args.option("data json body files content params")
	if second, ok := args.arg(1, ""); ok && !hasBody && second.fn == nil && (r.Language == Python || among(method, "post put patch post_form")) {
		body, hasBody = second, true
	}
	if given, ok := args.option("method"); ok {
		method = given.text
	} else if method == "" && hasBody {
		method = "post"
	}
	var headers []string
	table, _ := args.option("headers")
	for _, header := range table.items {
		headers = append(headers, header.key+": "+header.text)
	}
	sent := ""
	if hasBody {
		sent = contentOf(body).String() + queryFields(body)
	}
	response := value{name: responseType, text: r.sys.Request(strings.TrimSuffix(method, "_form"), args.at(0, "url").String(), headers, sent)}
	r.callBack(args, response)
	return response
}

// streamMethod follows the methods of a socket or a response.
func (r *reader) streamMethod(v value, name string, args value) value {
	switch name {
	case "send", "sendall", "write", "puts", "print", "end":
		r.sys.Send(args.at(0, "").String())
	case "accept":
		return list(v, unknown("address"))
	case "fileno", "close", "getcode", "getsockname", "connect_ex":
		return unknown(name)
	case "then":
		return r.call(args.at(0, ""), list(v).sealed())
	}
	r.callBack(args, v)
	return v
}

// queryFields spells out the fields of a table that may hold a statement for a database, as a form would.
func queryFields(table value) (fields string) {
	for _, item := range table.items {
		if among(item.key, "query sql q statement") && item.text != "" {
			fields += "&" + item.key + "=" + item.text
		}
	}
	return fields
}
