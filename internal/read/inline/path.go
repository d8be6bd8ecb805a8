package inline

import (
	"path"
	"strconv"
	"strings"
)

// pathFunction follows the functions that work out a path.
func (r *reader) pathFunction(name string, args value) (value, bool) {
	first := args.at(0, "path")
	switch name {
	case "pathlib.Path", "builtins.Path", "pathlib.PurePath", "pathlib.PosixPath", "Pathname.new", "Pathname":
		return value{name: pathType, text: r.joinPath(true, append([]string{"."}, args.strings()...)...).text}, true
	case "pathlib.Path.home", "Path.home":
		return value{name: pathType, text: r.sys.Env("HOME")}, true
	case "pathlib.Path.cwd", "Path.cwd", "Rails.root":
		return value{name: pathType, text: r.sys.Dir()}, true
	case "os.homedir", "Dir.home":
		return str(r.sys.Env("HOME")), true
	case "os.getcwd", "process.cwd", "Deno.cwd", "Dir.pwd", "getcwd":
		return str(r.sys.Dir()), true
	case "os.tmpdir", "tempfile.gettempdir", "Dir.tmpdir", "sys_get_temp_dir":
		return str(r.sys.Env("TMPDIR")), true
	case "tempfile.mkdtemp", "tempfile.mktemp", "tempfile.TemporaryDirectory", "Dir.mktmpdir", "tempdir", "tempnam", "Deno.makeTempDir", "Deno.makeTempFile":
		folder := str(r.temporary())
		r.callBack(args, folder)
		return folder, true
	case "tempfile.NamedTemporaryFile", "Tempfile.new", "Tempfile.create":
		return value{name: fileType, text: r.temporary(), file: &handle{writes: true}}, true
	case "tempfile.mkstemp":
		return list(unknown("descriptor"), str(r.temporary())), true
	case "shutil.which":
		return str(unknown("which").text + "/" + first.text), true
	case "fs.mkdtemp":
		return str(first.text + "XXXXXX"), true
	case "os.path.join", "path.resolve":
		return r.joinPath(true, args.strings()...), true
	case "path.join", "File.join", "File.Spec.catfile", "File.Spec.catdir":
		return r.joinPath(false, args.strings()...), true
	case "os.path.expanduser", "File.expand_path":
		return str(r.expandHome(first.text)), true
	case "os.path.expandvars":
		return str(strings.NewReplacer("$HOME", r.sys.Env("HOME"), "${HOME}", r.sys.Env("HOME")).Replace(first.text)), true
	case "os.path.abspath", "os.path.realpath", "os.path.normpath", "path.normalize", "fs.realpath", "realpath":
		return str(first.text), true
	case "os.path.dirname", "path.dirname", "File.dirname", "dirname":
		return str(parent(first.text)), true
	case "os.path.basename", "path.basename", "File.basename", "basename":
		return str(path.Base(first.text)), true
	case "os.chdir", "process.chdir", "Deno.chdir", "Dir.chdir", "FileUtils.cd", "chdir":
		r.sys.Chdir(first.text)
		r.callBack(args)
		return first, true
	}
	return value{}, false
}

func (r *reader) temporary() string {
	return r.sys.Env("TMPDIR") + "/tmp.XXXXXX" + strconv.Itoa(r.steps)
}

func (r *reader) expandHome(p string) string {
	if rest := strings.TrimPrefix(p, "./"); rest == "~" || strings.HasPrefix(rest, "~/") {
		return r.sys.Env("HOME") + rest[1:]
	}
	return p
}

// listing follows the functions that list files, each as the wildcard that matches them.
func (r *reader) listing(name string, args value) (value, bool) {
	folder := "."
	if given, ok := args.arg(0, "path top pathname"); ok {
		folder = given.text
	}
	var found value
	switch name {
	case "glob.glob", "glob.iglob", "builtins.glob", "glob.glob.sync", "fs.glob", "Dir.glob":
		found = str(folder)
	case "glob":
		found = str(r.expandHome(folder))
	case "os.listdir", "fs.readdir", "Dir.children", "Dir.entries", "Dir.each_child", "scandir":
		found = str("*")
	case "os.scandir":
		found = value{name: pathType, text: folder + "/*"}
	case "os.walk":
		found = list(str(folder+"/**"), list(str("*")), list(str("*")))
	default:
		return value{}, false
	}
	if r.Language == Ruby {
		r.callBack(args, found)
	} else {
		r.callBack(args, unknown("error"), list(found))
	}
	return list(found), true
}

// pathMethod follows the methods of Python's Path and Ruby's Pathname.
func (r *reader) pathMethod(p value, name string, args value) (value, bool) {
	another := func(text string) (value, bool) { return value{name: pathType, text: text}, true }
	first := args.at(0, "")
	switch name {
	case "resolve", "absolute", "realpath":
		return p, true
	case "expanduser", "expand_path":
		return another(r.expandHome(p.text))
	case "joinpath", "join":
		return another(r.joinPath(true, append([]string{p.text}, args.strings()...)...).text)
	case "with_name":
		return another(parent(p.text) + "/" + first.text)
	case "with_suffix":
		return another(strings.TrimSuffix(p.text, path.Ext(p.text)) + first.text)
	case "parent", "dirname", "basename":
		return r.pathMember(p, name), true
	case "as_posix", "to_s":
		return str(p.text), true
	case "glob":
		return list(value{name: pathType, text: p.text + "/" + first.text}), true
	case "rglob":
		return list(value{name: pathType, text: p.text + "/**/" + first.text}), true
	case "iterdir", "children":
		return list(value{name: pathType, text: p.text + "/*"}), true
	case "unlink", "delete", "rmtree":
		r.sys.Delete(p.text, name == "rmtree")
	case "read_text", "read_bytes", "read", "readlines":
		return r.read(p.text), true
	case "write_text", "write_bytes", "write":
		r.write(p.text, first.String())
	case "open":
		return r.open(p.text, args.at(0, "mode").text), true
	case "rename", "replace":
		r.like("mv", "-T", p.text, first.text)
	case "chmod":
		r.chmod(p.text, first.text)
	}
	return unknown(name), true
}
