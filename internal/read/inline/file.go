package inline

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// fileFunction follows the functions that delete, move or copy files.
func (r *reader) fileFunction(name string, args value) (value, bool) {
	first, second := args.at(0, "path src"), args.at(1, "dst")
	switch name {
	case "os.remove", "os.unlink", "fs.unlink":
		r.sys.Delete(first.text, false)
	case "shutil.rmtree", "fs.remove", "builtins.rimraf", "rimraf.rimraf", "distutils.dir_util.remove_tree", "File.deleteDirectory":
		r.sys.Delete(first.text, true)
	case "fs.emptyDir", "File.cleanDirectory":
		r.sys.Delete(first.text+"/*", true)
	case "fs.rm", "Deno.remove":
		r.sys.Delete(first.text, args.flag("recursive"))
	case "fs.rmdir":
		if args.flag("recursive") {
			r.sys.Delete(first.text, true)
		}
	case "unlink", "File.delete", "File.unlink", "FileUtils.rm", "FileUtils.rm_f", "FileUtils.remove", "FileUtils.remove_file":
		r.deleteAll(args, false)
	case "rmtree", "remove_tree", "FileUtils.rm_r", "FileUtils.rm_rf", "FileUtils.rmtree", "FileUtils.remove_dir", "FileUtils.remove_entry", "FileUtils.remove_entry_secure":
		r.deleteAll(args, true)
	case "os.rename", "os.replace", "fs.rename", "Deno.rename", "File.rename", "rename":
		r.like("mv", "-T", first.text, second.text)
	case "shutil.move", "fs.move", "FileUtils.mv", "FileUtils.move", "move":
		r.like("mv", first.text, second.text)
	case "shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.copytree", "fs.copyFile", "fs.cp", "fs.copy", "Deno.copyFile", "FileUtils.cp", "FileUtils.cp_r", "copy":
		r.like("cp", first.text, second.text)
	case "os.truncate", "fs.truncate", "File.truncate", "truncate":
		r.write(first.text, "")
	case "os.chmod", "fs.chmod":
		r.chmod(first.text, second.text)
	case "File.chmod", "FileUtils.chmod":
		r.chmod(second.text, first.text)
	default:
		return value{}, false
	}
	r.callBack(args)
	return unknown("…"), true
}

func (r *reader) deleteAll(args value, tree bool) {
	if len(args.items) == 0 {
		args = list(r.variable("$_"))
	}
	if args.flag("noop") {
		return
	}
	paths := args.strings()
	if len(paths) == 2 && (r.Language == Ruby && args.at(1, "").name != "" || paths[1] == "0" || paths[1] == "1") { // a flag such as force
		paths = paths[:1]
	}
	for _, p := range paths {
		r.sys.Delete(p, tree)
	}
}

// isPlaced reports whether it is known where a path starts. Programs compute
// the names of their outputs all day, so only deletes count without that.
func isPlaced(p string) bool { return p != "" && gap.Index(strings.TrimPrefix(p, "./")) != 0 }

func (r *reader) like(args ...string) {
	if !slices.ContainsFunc(args, func(arg string) bool { return !isPlaced(arg) }) {
		r.sys.Like(args...)
	}
}

func (r *reader) chmod(p, mode string) {
	if mode = strings.TrimPrefix(mode, "0o"); strings.Trim(mode, "01234567") != "" {
		mode = "u+x"
	}
	r.like("chmod", mode, p)
}

// contentFunction follows the functions that open, read or write a file.
func (r *reader) contentFunction(name string, args value) (value, bool) {
	first := args.at(0, "file path")
	var result value
	switch name {
	case "open", "builtins.open", "io.open", "codecs.open", "gzip.open", "fs.open", "File.open", "File.new", "fopen", "URI.open":
		if r.Language == Perl {
			return r.perlOpen(args), true
		}
		result = r.open(first.text, args.at(1, "mode").text)
	case "fs.createReadStream", "Bun.file":
		return r.open(first.text, "r"), true
	case "fs.createWriteStream":
		flags, _ := args.option("flags")
		return r.open(first.text, "w"+flags.text), true
	case "fs.readFile", "fs.readJson", "Deno.readTextFile", "Deno.readFile", "File.read", "File.readlines", "File.foreach", "IO.read", "IO.readlines", "file_get_contents", "file", "read_file":
		result = r.read(first.text)
	case "readfile":
		r.sys.Print(r.read(first.text).text)
	case "fs.writeFile", "fs.outputFile", "fs.writeJson", "Deno.writeTextFile", "Deno.writeFile", "Bun.write", "File.write", "IO.write", "file_put_contents", "write_file":
		if mode, _ := args.option("flag mode"); strings.HasPrefix(mode.text, "a") || args.flag("append") || args.at(2, "").name == "FILE_APPEND" {
			r.append(first.text, args.at(1, "").String())
		} else {
			r.write(first.text, args.at(1, "").String())
		}
	case "fs.appendFile":
		r.append(first.text, args.at(1, "").String())
	case "json.dump", "yaml.dump", "yaml.safe_dump", "pickle.dump":
		if to, ok := args.arg(1, "fp stream"); ok {
			r.put(to, derived(first).text)
		}
		return derived(first), true
	case "shutil.copyfileobj":
		r.put(args.at(1, ""), contentOf(first).text)
	case "fwrite", "fputs":
		r.put(first, args.at(1, "").String())
	default:
		return value{}, false
	}
	if r.Language == Ruby {
		r.callBack(args, result)
	} else {
		r.callBack(args, unknown("error"), result)
	}
	return result, true
}

func (r *reader) read(p string) value {
	switch {
	case p == "0" || p == "php://stdin":
		return str(r.Stdin)
	case strings.HasPrefix(p, "http://") || strings.HasPrefix(p, "https://"):
		return str(r.sys.Request("GET", p, nil, ""))
	case !isPlaced(p):
		return unknown("read")
	}
	return str(r.sys.Read(p))
}

func (r *reader) write(p, text string) {
	if isPlaced(p) {
		r.sys.Write(p, text)
	}
}

func (r *reader) append(p, text string) {
	if isPlaced(p) {
		r.sys.Append(p, text)
	}
}

// open opens a file. A mode that is not known is taken for reading.
func (r *reader) open(p, mode string) value {
	file := &handle{}
	switch mode = gap.Replace(mode, ""); {
	case strings.Contains(mode, "a") && len(mode) <= 3, strings.HasPrefix(mode, "r") && strings.Contains(mode, "+"):
		file.appends = true
		r.append(p, "")
		if mode[0] == 'r' {
			file.content = r.read(p).text
		}
	case strings.HasPrefix(mode, "w") || strings.HasPrefix(mode, "x"):
		file.writes = true
		r.write(p, unknown("…").text)
	default:
		file.content = r.read(p).text
	}
	return value{name: fileType, text: p, file: file}
}

// perlOpen follows open(FH, ">", path), open(FH, ">path") and their pipes.
func (r *reader) perlOpen(args value) value {
	spec := strings.TrimSpace(args.at(1, "").text)
	mode := spec[:span(spec, "<>+-|&")]
	target := strings.TrimSpace(spec[len(mode):])
	if len(args.items) > 2 {
		target = strings.Join(list(args.items[2:]...).strings(), " ")
	}
	var file value
	switch {
	case strings.Contains(mode, "&"):
	case mode == "-|" || strings.HasSuffix(target, "|"):
		file = value{name: fileType, file: &handle{content: r.start(Process{Line: strings.TrimSuffix(target, "|")}, false).text}}
	case strings.HasPrefix(mode, "|"):
		r.start(Process{Line: target}, true)
		file = value{name: fileType, text: target, file: &handle{piped: true}}
	default:
		file = r.open(target, strings.NewReplacer(">>", "a", "+<", "r+", ">", "w").Replace(mode))
	}
	if name := args.at(0, "").name; name != "" && name[0] != '<' {
		r.set(name, file)
	}
	return unknown("open")
}

// put writes text to an open file, a pipe, a socket or standard output.
func (r *reader) put(to value, text string) {
	switch file := to.file; {
	case to.name == printerType:
		r.sys.Print(text)
	case to.name == socketType:
		r.sys.Send(text)
	case file == nil:
	case file.piped:
		r.start(Process{Line: to.text, Stdin: text}, true)
	case file.appends:
		r.append(to.text, text)
	case file.writes:
		file.content = r.join("", file.content, text).text
		r.write(to.text, file.content)
	}
}

func (r *reader) fileMethod(v value, name string, args value) value {
	switch name {
	case "write", "writelines", "puts", "print", "end":
		if len(args.items) > 0 {
			r.put(v, args.items[0].String())
		}
	case "truncate":
		if args.at(0, "").text == "0" {
			r.write(v.text, "")
		}
	case "read", "text":
		if n, limited := args.arg(0, ""); limited {
			return excerpt(contentOf(v), n.text, false)
		}
		return contentOf(v)
	case "readlines", "readline", "gets", "json", "each_line", "each", "on":
		content := derived(contentOf(v))
		r.callBack(args, content)
		return content
	case "pipe":
		r.put(args.at(0, ""), contentOf(v).text)
	case "delete", "unlink":
		r.sys.Delete(v.text, false)
	case "path":
		return str(v.text)
	}
	return unknown(name)
}
