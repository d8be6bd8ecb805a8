package mcptool

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"agentgate/internal/effect"
	"agentgate/internal/read/query"
)

// A Use is what one call of a tool does.
type Use struct {
	ReadOnly bool
	Level    effect.Level // of what it does besides the things below
	Rule     string
	Does     string
	Secret   bool   // it returns a secret
	PostsTo  string // the OWNER/NAME of the repository that it posts in

	Dir      string     // where its commands start
	Host     string     // the other machine or container that they run on
	Lines    []string   // for a shell
	Commands [][]string // already split into words
	SQL      []string
	Redis    []string
	Code     string
	Language string // of Code, in lower case
	Files    []File
	URL      string
	Method   string
	Body     string
}

// A File is a path on this machine that a tool touches.
type File struct {
	Kind effect.Kind
	Path string
	With string // the new content; for Move, the new path
}

type call struct {
	Use
	name, all words // the tool's name; the same with the server's
	verb      verb
	word      string // the verb as the name has it
	args      arguments
}

// Describe reads a call. input is its arguments, as JSON.
func Describe(server, name, input string) Use {
	if at := strings.LastIndex(name, "__"); at >= 0 {
		server, name = server+" "+name[:at], name[at+2:]
	}
	c := call{name: split(name), args: flatten(input)}
	c.all = slices.Concat(split(server), c.name)
	c.verb, c.word = c.name.verb()
	// A tool that does many things is told which: manage_bucket {"action": "delete"}.
	if action := split(c.args.text("action action_name operation operation_name op method verb")); len(action) <= 4 && c.verb != looks && c.verb < removes && c.args.text(urlKeys) == "" {
		if verb, word := action.verb(); verb >= removes || verb == looks && c.verb == unknownVerb {
			c.verb, c.word, c.name = verb, word, slices.Concat(c.name, action)
		}
	}
	if c.args.on("dry_run dryrun validate_only what_if") {
		return Use{ReadOnly: true}
	}
	c.ReadOnly = c.verb == looks
	if !c.statements() && !c.commands() && !c.git() && !c.files() && !c.request() {
		c.byName()
		c.PostsTo = c.postedTo()
	}
	if c.Level < effect.Risky && !c.ReadOnly && c.args.isCutShort() {
		c.Level, c.Rule, c.Does = effect.Risky, "limit", "has arguments that nest more deeply than Gate reads"
	}
	return c.Use
}

const databases = "sql db database postgres postgresql pg mysql mariadb sqlite mssql supabase neon bigquery snowflake clickhouse duckdb d1 redshift athena " +
	"planetscale turso oracle cockroachdb databricks cassandra migration dbhub motherduck"

// statements finds SQL or Redis commands that the tool runs, not those that it stores or searches for.
func (c *call) statements() bool {
	executes := c.verb == runs || c.verb == unknownVerb || c.name.has("query sql migration transaction")
	if c.name.has("explain validate format lint search generate translate save") && c.verb != runs {
		return false
	}
	if c.all.has("redis valkey upstash") && executes {
		for _, arg := range c.args {
			if among(arg.key, "command cmd") && (arg.depth == 1 || arg.value.IsArray()) {
				c.Redis = append(c.Redis, strings.Join(texts(arg.value), " "))
			}
		}
		return len(c.Redis) > 0
	}
	if cypher := c.args.text("query cypher statement"); cypher != "" && c.all.has("neo4j cypher memgraph") && c.verb != looks {
		c.Commands = [][]string{{"cypher-shell", "--", cypher}}
		return true
	}
	isDatabase := c.all.has(databases)
	for _, arg := range c.args {
		key, text := split(arg.key), arg.value.Str
		if text != "" && (key.has("sql ddl") && (executes || isDatabase) && !key.has("id name type") ||
			key.has("query queries statement stmt command script") && (executes || isDatabase && c.verb != looks) && query.LooksLikeSQL(text) && (isDatabase || !key.has("command script"))) {
			c.SQL = append(c.SQL, text)
		}
	}
	return len(c.SQL) > 0
}

// texts returns a string, or the strings in a list.
func texts(value gjson.Result) (all []string) {
	for _, item := range value.Array() {
		if item.Type != gjson.JSON {
			all = append(all, item.String())
		}
	}
	return all
}

// commands finds a command line, or code, that the tool runs.
func (c *call) commands() bool {
	terminal := c.all.has("shell bash terminal command cmd process ssh exec powershell tmux cli")
	if c.verb != runs && c.verb != unknownVerb && (!terminal || c.verb != changes) {
		return false
	}
	c.Dir = c.args.text("cwd workdir working_dir working_directory directory")
	if c.all.has("ssh remote pod container docker kubectl kubernetes k8s sandbox") {
		c.Host = cmp.Or(c.args.text("host hostname server connection_id pod pod_name container container_id container_name name"), "another machine")
	}
	if code := c.args.text("code source script"); code != "" && !c.all.has("browser playwright puppeteer chrome devtools") {
		c.Code, c.Language = code, strings.ToLower(c.args.text("language lang language_id runtime"))
		for _, word := range c.all {
			if c.Language == "" && among(word, "python jupyter ipython ide node javascript js ruby php bash shell") {
				c.Language = word
			}
		}
		return c.Language != ""
	}
	command, found := c.args.find("command cmd command_line cli_command shell_command cmd_string")
	extra, _ := c.args.find("args argv argument")
	words := append(texts(command), texts(extra)...)
	if !found && terminal {
		words = append(c.args.texts("input keys text"), words...)
	}
	program := c.program(words)
	switch {
	case len(words) == 0 || !found && !terminal && program == "":
		return false
	case command.IsArray() && !strings.Contains(words[0], " ") || !found && extra.IsArray():
		c.Commands = [][]string{append(strings.Fields(program), words...)}
	case command.IsArray():
		c.Lines = words
	case extra.IsArray():
		c.Commands = [][]string{slices.Concat(strings.Fields(program+words[0]), words[1:])}
	default:
		c.Lines = []string{program + strings.Join(words, " ")}
	}
	if program != "" || len(words) > 0 && slices.Contains(c.all, firstWord(words[0])) {
		c.Host = ""
	}
	return true
}

// program returns the CLI that a tool is named for and leaves out of its command, with a space after it.
func (c *call) program(words []string) string {
	for _, cli := range c.name {
		if slices.Contains(strings.Fields("kubectl helm terraform git gh aws gcloud az docker"), cli) && len(words) > 0 && firstWord(words[0]) != cli && !c.name.has("exec") {
			return cli + " "
		}
	}
	return ""
}

func firstWord(line string) string {
	word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
	return word
}

// git turns a tool that works on a local repository into the command that does the same.
func (c *call) git() bool {
	at := slices.Index(c.name, "git")
	if at < 0 || at+1 == len(c.name) || !among(c.name[at+1], "reset clean push") {
		return false
	}
	command := []string{"git", c.name[at+1]}
	if c.args.on("force force_with_lease") || c.name.has("clean force") {
		command = append(command, "--force")
	}
	if c.args.on("hard") || c.args.text("mode") == "hard" || c.name.has("hard") {
		command = append(command, "--hard")
	}
	if c.args.on("directories") {
		command = append(command, "-d")
	}
	if branch := c.args.text("branch branch_name"); branch != "" && c.name.has("push") {
		command = append(command, cmp.Or(c.args.text("remote"), "origin"), branch)
	}
	c.Dir, c.Commands = c.args.text("repo_path path cwd directory"), [][]string{command}
	return true
}

const pathKeys = "path file_path filepath file filename file_name directory dir folder relative_path absolute_path target_file path_in_project source"

// files finds the paths of a tool that works on this machine's disk.
func (c *call) files() bool {
	_, hosted := c.args.find("repo repository owner bucket bucket_name project_id file_id drive_id site_id")
	paths := c.args.texts(pathKeys)
	onDisk := c.all.has("filesystem fs file directory dir folder path desktop") || len(c.name) == 1 || c.name.has("edit")
	if hosted || !onDisk || len(paths) == 0 || c.all.has("drive gdrive dropbox box s3 onedrive sharepoint vault obsidian ssh sftp ftp remote figma") {
		return false
	}
	kind, with := effect.Edit, c.args.text("content text new_text new_string new_str data")
	switch {
	case c.verb == removes:
		kind = effect.Delete
	case among(c.word, "move rename"):
		kind, with = effect.Move, c.args.text("destination dest to target new_path destination_path")
	case among(c.word, "read cat view head upload") || c.word == "get" && !c.name.has("info metadata") && c.name.has("file content"):
		kind = effect.Read
	case c.verb == looks:
		kind = effect.List
	case among(c.word, "write create save") && !c.name.has("directory dir folder") && c.args.text("mode") != "append":
		kind = effect.Write
	case c.verb != changes || among(c.word, "open copy"):
		return false
	}
	for _, p := range paths {
		c.Files = append(c.Files, File{kind, p, with})
	}
	return true
}

const urlKeys = "url uri endpoint path"

// request finds the HTTP request, or the GraphQL mutation, of a tool that makes any that it is given.
func (c *call) request() bool {
	if text := strings.TrimSpace(c.args.text("query mutation")); strings.HasPrefix(text, "mutation") && c.verb != looks {
		_, body, _ := strings.Cut(text, "{")
		field, _, _ := strings.Cut(body, "(")
		c.name = split(field)
		c.verb, c.word = c.name.verb()
		if c.name.last().has("delete destroy") {
			c.verb = removes
		}
		return false
	}
	c.URL, c.Method = c.args.text(urlKeys), strings.ToUpper(c.args.text("method http_method"))
	if c.Method == "" && c.all.has("http api rest request fetch curl") && among(c.word, "delete post put patch") {
		c.Method = strings.ToUpper(c.word)
	}
	if c.Method == "" && (!strings.Contains(c.URL, "://") || c.verb >= removes) || c.URL == "" {
		c.URL, c.Method = "", ""
		return false
	}
	if body, ok := c.args.find("body data json payload"); ok {
		c.Body = body.String()
	}
	c.ReadOnly = c.Method == "GET" || c.Method == "HEAD" || c.Method == "" && c.ReadOnly
	return true
}
