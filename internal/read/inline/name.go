package inline

import (
	"path"
	"strings"
)

// variable returns what a bare name stands for.
func (r *reader) variable(name string) value {
	if v, ok := r.vars[name]; ok {
		r.spend(len(v.text)>>12 + len(v.items)>>4)
		return v
	}
	if r.Language == Perl && name[0] == '$' {
		if v, ok := r.vars["@"+name[1:]]; ok {
			return v
		}
	}
	if r.Language == Awk && name[0] == '$' {
		return r.field(name)
	}
	for _, module := range r.stars {
		if among(module, "os. shutil. subprocess. pathlib. glob. os.path. socket. base64.") && among(name, starred(module)) {
			return r.known(module + name)
		}
	}
	return r.known(name)
}

// starred lists the names that matter among those which "from module import *" brings in.
func starred(module string) string {
	switch module {
	case "os.":
		return "system popen remove unlink rename environ getenv listdir walk chdir dup2 execv execvp execl path"
	case "shutil.":
		return "rmtree move copy copyfile"
	case "subprocess.":
		return "run call check_call check_output Popen getoutput"
	case "os.path.":
		return "join expanduser abspath dirname"
	}
	return "Path glob socket b64decode"
}

// known returns the value of a dotted name that the program has not set.
func (r *reader) known(name string) value {
	switch name {
	case "os.environ", "process.env", "Bun.env", "Deno.env", "ENV", "$ENV", "%ENV", "$_ENV", "$_SERVER", "ENVIRON":
		return r.environment()
	case "sys.stdin", "sys.stdin.buffer", "process.stdin", "Bun.stdin", "STDIN", "$stdin", "ARGF":
		return value{name: fileType, text: "/dev/stdin", file: &handle{content: r.Stdin}}
	case "sys.stdout", "sys.stderr", "process.stdout", "process.stderr", "STDOUT", "STDERR", "$stdout", "$stderr":
		return value{name: printerType}
	case "sys.argv", "$argv":
		return r.argv(r.File)
	case "process.argv", "Bun.argv":
		if r.File == "" {
			return r.argv("node")
		}
		return r.argv("node", r.File)
	case "ARGV", "@ARGV", "$ARGV", "Deno.args":
		return r.argv()
	case "$_":
		return r.field("$0")
	case "__file__", "__filename", "__FILE__", "import.meta.filename":
		return r.ownPath(r.File)
	case "__dirname", "__dir__", "__DIR__", "import.meta.dirname", "import.meta.dir":
		return r.ownPath(path.Dir(r.File))
	case "sys.executable":
		return str("python")
	case "process.execPath":
		return str("node")
	case "os.sep", "os.path.sep", "path.sep", "DIRECTORY_SEPARATOR":
		return str("/")
	case "os.devnull":
		return str("/dev/null")
	case "os.curdir":
		return str(".")
	case "fs.promises", "fs.default":
		return named("fs")
	}
	return named(name)
}

func (r *reader) ownPath(p string) value {
	if p == "" {
		return unknown("__file__")
	}
	return r.joinPath(true, r.sys.Dir(), p)
}

func (r *reader) argv(first ...string) value {
	args := list()
	for _, arg := range append(first, r.Args[:min(len(r.Args), maxItems)]...) {
		args.items = append(args.items, str(arg))
	}
	return args.sealed()
}

// module returns what importing a module by its name gives.
func (r *reader) module(name string) value {
	switch name = strings.TrimPrefix(name, "node:"); name {
	case "fs/promises", "fs-extra", "graceful-fs":
		name = "fs"
	case "node-fetch":
		name = "fetch"
	case "path/posix":
		name = "path"
	}
	return r.known(name)
}

// member returns a field of v.
func (r *reader) member(v value, name string) value {
	switch {
	case v.name == dotenvType && name == "parsed":
		return v
	case v.name == environType || v.name == dotenvType || v.whole && name != "length":
		return r.lookUp(v, name)
	case v.name == pathType:
		return r.pathMember(v, name)
	case v.name == fileType && name == "name", v.name == "" && among(name, "name path") && isPlain(v.text):
		return str(v.text)
	case v.name == fileType && name == "buffer", v.name == printerType, v.name == socketType:
		return v
	case v.name == "" || v.name[0] == '<':
		return fieldOf(v, name)
	}
	return r.known(v.name + "." + name)
}

// fieldOf is a part of data. It is a secret if the data is, unless it only describes the data.
func fieldOf(v value, name string) value {
	if among(name, "length size status status_code statusCode ok returncode code headers") {
		return unknown(name)
	}
	return derived(v)
}

func (r *reader) pathMember(p value, name string) value {
	switch name {
	case "parent", "dirname":
		return value{name: pathType, text: parent(p.text)}
	case "name", "basename":
		return str(path.Base(p.text))
	case "path":
		return str(p.text)
	}
	return unknown(name)
}

func parent(p string) string {
	if base := path.Base(p); base == "." || base == ".." || !isPlain(base) {
		return p + "/.."
	}
	return path.Dir(p)
}
