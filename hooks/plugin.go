package hooks

import "github.com/tidwall/gjson"

// plugin returns the dialect of a host that has no hooks, and loads a plugin that package install writes.
// The plugin sends its host's tools in Claude Code's fields, and gets the generic answer. readTool fills in the actions.
func plugin(name string, readTool func(r *Request, p gjson.Result)) dialect {
	d := generic()
	d.name, d.ownLine, d.tellsBefore, d.resume = name, true, false, nil
	d.sent = func(p gjson.Result) bool { return p.Get("gate_plugin").Str == name }
	d.read = func(r *Request, p gjson.Result) {
		readCommon(r, p)
		readTool(r, p)
		r.rewritable = r.Call.Tool == "bash"
	}
	return d
}
