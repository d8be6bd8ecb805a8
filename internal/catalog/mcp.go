package catalog

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
	"agentgate/internal/read/inline"
	"agentgate/internal/read/mcptool"
	"agentgate/internal/read/query"
	"agentgate/internal/read/shell"
)

// Use describes an MCP tool, or one that Gate does not know, by its name and arguments.
func (t Tool) Use(server, name, input string) {
	in := t.in
	in.rule = "tool"
	if len(input) > maxToolInput {
		in.unjudged("limit", "has more arguments than the 8 MiB that Gate reads", "Send less at a time.")
		return
	}
	in.cmd.name = name
	run := len(in.call.Effects)
	added := in.emit(effect.Effect{Kind: effect.Run, Target: name})

	use := mcptool.Describe(server, name, input)
	if use.Level > effect.Routine {
		in.change(use.Level, use.Rule, use.Does, "")
	}
	if use.Level < effect.Risky && !use.ReadOnly {
		spendsBy(in, toolLine(server, name, input))
	}
	if use.PostsTo != "" {
		postsTo(in, use.PostsTo)
	}
	if use.Secret {
		in.show(gap.New(gap.Secret, "what "+name+" returns"))
	}
	in.sendsLiteral(stringsIn(input), "to "+cmp.Or(server, name))
	t.useFiles(use.Files)
	t.useURL(use)
	useCommands(in, use)
	if len(use.SQL)+len(use.Redis) > 0 {
		sqlReads, redisReads := runSQL(in, strings.Join(use.SQL, "\n;\n")), recordQueries(in, query.Redis(strings.Join(use.Redis, "\n")))
		use.ReadOnly = sqlReads && redisReads
	}
	if added {
		in.call.Effects[run].ReadOnly = use.ReadOnly
	}
}

const maxToolInput = 8 << 20

// stringsIn returns the strings of a JSON text, one a line, so that no escape breaks a key up.
func stringsIn(input string) string {
	var text strings.Builder
	for rest := input; ; {
		start := strings.IndexByte(rest, '"')
		if start < 0 {
			break
		}
		value := gjson.Parse(rest[start:])
		text.WriteString(value.Str + "\n")
		rest = rest[start+max(1, len(value.Raw)):]
	}
	return text.String()
}

func (t Tool) useFiles(files []mcptool.File) {
	for _, file := range files {
		switch file.Kind {
		case effect.Read:
			t.Read(file.Path)
		case effect.List:
			t.List(file.Path)
		case effect.Write:
			t.Write(file.Path, file.With)
		case effect.Delete:
			t.Delete(file.Path)
		case effect.Move:
			(&interpreted{in: t.in}).Like("mv", "--", t.in.cmd.expandTilde(file.Path), t.in.cmd.expandTilde(file.With))
		default:
			t.Edit(file.Path, file.With)
		}
	}
}

func (t Tool) useURL(use mcptool.Use) {
	switch {
	case use.URL == "":
	case use.Method == "" || use.Method == "GET":
		if strings.Contains(use.URL, "://") {
			t.Fetch(use.URL)
		}
	case strings.Contains(use.URL, "://"):
		sendRequest(t.in, request{url: use.URL, method: use.Method, body: use.Body})
	case use.Method == "DELETE" || destroys(request{url: use.URL, body: use.Body}):
		t.in.change(effect.Risky, "http.delete", "asks a service to delete "+use.URL, "Look at it with a GET request, and leave deleting to the person.")
	default:
		t.in.change(effect.Notable, "http.send", "sends a "+use.Method+" request for "+use.URL, "")
	}
}

func useCommands(in *invocation, use mcptool.Use) {
	at := in.fork()
	if use.Host != "" {
		at = in.on(use.Host)
	}
	at = at.from(at.cmd.expandTilde(use.Dir))
	at.place.span = &shell.Span{} // the commands are no part of the call's own text
	for _, line := range use.Lines {
		at.shell(line)
	}
	for _, command := range use.Commands {
		at.exec(command)
	}
	switch p := (inline.Program{Code: use.Code}); {
	case use.Code == "":
	case entry.Like("bash|sh|shell|zsh|shellscript", use.Language):
		at.shell(use.Code)
	default:
		if language, ok := languageNamed(use.Language); ok {
			p.Language = language
			runProgram(at, p)
		}
	}
	in.show(in.out.String())
	if limit := in.call.budget.Err(); limit != nil {
		in.unjudged("limit", "cannot be followed: "+limit.Error(), "Split it into simpler commands.")
	}
}

func languageNamed(name string) (inline.Language, bool) {
	switch name {
	case "python", "python3", "py", "jupyter", "ipython", "ide":
		return inline.Python, true
	case "javascript", "js", "node", "nodejs", "typescript", "ts":
		return inline.JavaScript, true
	case "ruby":
		return inline.Ruby, true
	case "perl":
		return inline.Perl, true
	case "php":
		return inline.PHP, true
	}
	return 0, false
}
