package inline

import (
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// call follows a call of a function.
func (r *reader) call(callee, args value) value {
	if callee.fn != nil {
		return r.invoke(callee.fn, args)
	}
	if v, ok := r.library(callee.name, args); ok {
		return v
	}
	if at := strings.LastIndexByte(callee.name, '.'); at > 0 { // a method that was imported or picked out
		r.storeMethod(callee.name[:at], callee.name[at+1:], args)
	}
	r.callBack(args)
	return named(callee.name + "()")
}

// library follows a call of one of the functions that are known by name.
func (r *reader) library(name string, args value) (result value, known bool) {
	if len(args.items) > 0 && len(args.items[0].choices) > 0 && r.spend(len(args.items)) {
		result = acrossChoices(args.items[0], func(first value) (v value) {
			first.key = args.items[0].key
			v, known = r.library(name, list(append([]value{first}, args.items[1:]...)...).sealed())
			return v
		})
		return result, known
	}
	switch {
	case r.Language == JavaScript:
		name = strings.TrimSuffix(strings.TrimSuffix(name, "Sync"), ".sync")
	case r.Language == Perl && among(name[:max(0, strings.LastIndexByte(name, '.'))], "File.Path File.Copy File.Slurp MIME.Base64 CORE LWP.Simple"):
		name = name[strings.LastIndexByte(name, '.')+1:]
	case r.Language == Ruby:
		if name = strings.TrimPrefix(name, "Kernel."); among(name, "rm rm_f rm_r rm_rf mv cp cp_r") { // after include FileUtils
			name = "FileUtils." + name
		}
	}
	// A bare name such as unlink or exec is built in only to some of the languages.
	if r.Language.is(Python, JavaScript) && !strings.Contains(name, ".") {
		name = "builtins." + name
	}
	for _, group := range [...]func(string, value) (value, bool){r.basic, r.pathFunction, r.listing, r.fileFunction, r.contentFunction, r.process, r.network, r.textFunction} {
		if v, ok := group(name, args); ok {
			return v, true
		}
	}
	return value{}, false
}

// basic follows the functions that print, import, evaluate or read the environment.
func (r *reader) basic(name string, args value) (value, bool) {
	switch name {
	case "builtins.print", "builtins.pprint", "pprint.pprint", "pprint.pp", "rich.print", "console.log", "console.error", "console.info", "console.warn", "console.dir",
		"console.debug", "console.table", "builtins.printjson", "print", "puts", "p", "pp", "say", "warn", "echo", "print_r", "var_dump", "var_export", "Data.Dumper.Dumper":
		r.print(args)
	case "printf":
		r.printf(args)
	case "builtins.require", "builtins.import", "builtins.__import__", "importlib.import_module", "process.mainModule.require":
		if file := args.at(0, "").text; strings.HasSuffix(file, ".json") {
			return derived(r.read(file)), true
		}
		return r.module(args.at(0, "name").text), true
	case "builtins.getattr":
		return r.member(args.at(0, ""), args.at(1, "").text), true
	case "builtins.eval", "builtins.exec", "builtins.Function", "vm.runInThisContext", "vm.runInNewContext", "vm.Script", "eval", "instance_eval":
		return r.evaluate(args.at(0, "").text), true
	case "pickle.loads", "marshal.loads":
		if data := args.at(0, "").text; gap.Tainted(data) {
			r.sys.Visible(data)
		}
	case "include", "include_once", "require", "require_once", "load":
		if url := args.at(0, "").text; strings.Contains(url, "://") {
			r.evaluate(r.sys.Request("GET", url, nil, ""))
		}
	case "os.getenv", "getenv", "builtins.env", "env":
		if len(args.items) == 0 {
			return r.known("ENV"), true
		}
		return r.lookUp(r.known("ENV"), args.at(0, "key").text), true
	case "dotenv.dotenv_values":
		return r.dotenv(args), true
	case "dotenv.config", "dotenv.load_dotenv":
		loaded := r.dotenv(args)
		if r.loaded = loaded.text; name == "dotenv.config" {
			return loaded, true
		}
	case "builtins.input", "gets", "getline", "fileinput.input":
		return derived(str(r.Stdin)), true
	case "shift":
		return r.shift(), true
	case "keys":
		return list(unknown("name")), true
	case "map", "grep", "builtins.map", "array_map", "builtins.filter":
		return r.mapped(args), true
	case "util.promisify":
		return args.at(0, ""), true
	default:
		return value{}, false
	}
	return unknown("…"), true
}

// shift takes the next of a Perl function's arguments, or of the program's.
func (r *reader) shift() value {
	from := "@_"
	if _, inFunction := r.vars[from]; !inFunction {
		from = "@ARGV"
	}
	rest := r.variable(from)
	r.vars[from] = list(rest.items[min(1, len(rest.items)):]...)
	return rest.at(0, "")
}

// mapped follows map(f, items).
func (r *reader) mapped(args value) value {
	f, results := args.at(0, ""), list()
	if r.Language == PHP && isPlain(f.text) { // a function is passed by its name
		f = named(f.text)
	}
	r.each(r.spread(list(args.items[min(1, len(args.items)):]...)).elements(), func(v value) {
		results.items = append(results.items, r.call(f, list(v)))
	})
	return results.sealed()
}

func (r *reader) print(args value) {
	to, ok := args.option("file")
	if first := args.at(0, ""); r.Language == Perl && (first.file != nil || first.name == printerType || first.name == socketType) {
		to, ok, args = first, true, list(args.items[1:]...)
	}
	var texts []string
	for _, item := range args.items {
		if item.key == "" {
			texts = append(texts, item.String())
		}
	}
	if len(texts) == 0 && r.Language.is(Perl, Awk) {
		texts = []string{r.variable("$_").String()}
	}
	separator := " "
	if r.Language.is(Perl, PHP) {
		separator = ""
	}
	switch line := r.join(separator, texts...).text + "\n"; {
	case ok:
		r.put(to, line)
	case r.Language == Awk:
		r.awkPrint(line, args)
	default:
		r.sys.Print(line)
	}
}

func (r *reader) printf(args value) {
	rest := args.items[min(1, len(args.items)):]
	redirection := slices.DeleteFunc(slices.Clone(rest), func(v value) bool { return v.key == "" })
	r.print(list(append(redirection, r.format(args.at(0, "").text, list(rest...)))...))
}
