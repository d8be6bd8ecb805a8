package powershell

import (
	"regexp"
	"slices"
	"strings"

	"agentgate/internal/effect/gap"
)

// method follows a call on a value. One that is not known only derives a value.
func (r *reader) method(object *value, name string, args []*value) *value {
	key := strings.ToLower(name)
	switch {
	case key == "foreach" && nth(args, 0).is(blockKind):
		return list(r.forEach(args[0], object.each()))
	case key == "where":
		return list(r.where(nth(args, 0), object.each()))
	case listed("contains containskey startswith endswith equals indexof gettype", key):
		return unknown("$(…)." + name + "()")
	case object == nil:
		return nil
	case object.kind == blockKind && strings.HasPrefix(key, "invoke"):
		return collect(r.dispatch(object, false, call{args: positional(args)}))
	case key == "getnewclosure":
		return object
	case object.kind == typeKind:
		return r.static(object.text, key, args)
	case object.kind == listKind:
		return list(mapped(object.items, func(item *value) *value { return r.method(item, name, args) }))
	case object.kind == tableKind && key == "getenumerator":
		var pairs []*value
		for pair := range slices.Chunk(object.items, 2) {
			pairs = append(pairs, table(text("Name"), pair[0], text("Key"), pair[0], text("Value"), pair[1]))
		}
		return list(pairs)
	case object.kind == foundKind && listed("kill terminate", key):
		return collect(r.actOn(object, "Stop-Process"))
	case object.kind == foundKind && listed("delete uninstall", key):
		return collect(r.actOn(object, "Remove-CimInstance"))
	case object.kind == foundKind && listed("win32shutdown shutdown reboot format stopservice", key):
		return r.as("Invoke-CimMethod", "-MethodName", key)
	case object.kind == objectKind && object.text == "microsoft.win32.registry":
		return r.static(object.text, key, args)
	case object.kind == objectKind:
		return r.objectMethod(object, key, args)
	case listed("delete moveto copyto", key) && (object.kind == fileKind || !object.exact()):
		return r.static("io.file", strings.TrimSuffix(key, "to"), append([]*value{object}, args...))
	case object.kind == fileKind && listed("getfiles getdirectories enumeratefiles", key):
		return r.static("io.directory", key, append([]*value{object}, args...))
	case object.kind == fileKind && listed("opentext openread", key):
		return r.static("io.file", key, []*value{object})
	}
	if v := r.stringMethod(object, key, args); v != nil {
		return v
	}
	return r.opaque(object, name, args)
}

// opaque stands for a call that is not known, which may run the script blocks it is given.
func (r *reader) opaque(object *value, name string, args []*value) *value {
	for _, arg := range args {
		r.perhaps(arg)
	}
	return derived("$(…)."+name+"()", append([]*value{object}, args...)...)
}

// stringMethod returns nil for what it cannot work out.
func (r *reader) stringMethod(object *value, name string, args []*value) *value {
	s, first := object.String(), nth(args, 0)
	switch {
	case name == "tostring":
		return object.like(s)
	case name == "split" && first != nil:
		return split(object, first.like(regexp.QuoteMeta(first.String())), nth(args, 1))
	case strings.HasPrefix(name, "trim"):
		cut := " \t\r\n"
		if len(args) > 0 {
			cut = gap.Replace(join(args, "").text, "")
		}
		if name != "trimend" {
			s = strings.TrimLeft(s, cut)
		}
		if name != "trimstart" {
			s = strings.TrimRight(s, cut)
		}
		return object.like(s)
	case strings.HasPrefix(name, "tolower"):
		return object.like(strings.ToLower(s))
	case strings.HasPrefix(name, "toupper"):
		return object.like(strings.ToUpper(s))
	case name == "replace" && first.String() != "" && r.budget.Text(strings.Count(s, first.String())*nth(args, 1).size()):
		return object.like(strings.ReplaceAll(s, first.String(), nth(args, 1).String()))
	case name == "substring":
		return substring(object, args)
	case name == "tochararray" && object.exact():
		return list(characters(s))
	}
	return nil
}

// maxHint is how many characters of a secret may be shown to tell it from another.
const maxHint = 8

func substring(object *value, args []*value) *value {
	s := object.String()
	start, ok := nth(args, 0).integer()
	length, limited := nth(args, 1).integer()
	if _, secret := gap.Find(s, gap.Secret); secret && ok && start == 0 && limited && length <= maxHint {
		return unknown("the start of a secret")
	}
	if len(args) == 1 {
		length, limited = len(s)-start, true
	}
	if gap.In(s) || !ok || !limited || start < 0 || length < 0 || start+length > len(s) {
		return nil
	}
	return object.like(s[start : start+length])
}

func (r *reader) objectMethod(object *value, name string, args []*value) *value {
	first := nth(args, 0)
	name = strings.TrimSuffix(strings.TrimSuffix(name, "async"), "task")
	switch {
	case object.text == "text.encoding":
		return transcode(object.items[0].String(), name, first)
	case listed("downloadstring downloaddata openread getstring getbytearray getstream get", name) && strings.HasPrefix(object.text, "net.") && first != nil:
		return r.as("Invoke-WebRequest", "-Uri", first.String())
	case name == "downloadfile":
		return r.as("Invoke-WebRequest", "-Uri", first.String(), "-OutFile", r.path(nth(args, 1)))
	case name == "uploadfile":
		return r.as("Invoke-WebRequest", "-Uri", first.String(), "-Method", "POST", "-InFile", r.path(nth(args, len(args)-1)))
	case listed("uploadstring uploaddata uploadvalues post put", name) && strings.HasPrefix(object.text, "net."):
		return r.as("Invoke-WebRequest", "-Uri", first.String(), "-Method", "POST", "-Body", list(args).String())
	case name == "getstream" || name == "accepttcpclient":
		return text(gap.New(gap.Download, "a network socket"))
	case listed("invokescript newscriptblock addscript", name):
		block := r.compile(first.String())
		if name == "newscriptblock" {
			return block
		}
		return collect(r.dispatch(block, false, call{}))
	case object.text == "wscript.shell" && listed("run exec", name):
		return r.as("cmd", "/c", first.String())
	case object.text == "scripting.filesystemobject" && listed("deletefolder deletefile", name):
		return r.as("Remove-Item", "-Path", r.path(first), "-Recurse")
	}
	return r.opaque(object, name, args)
}

// as runs the cmdlet that does the same as a .NET call.
func (r *reader) as(words ...string) *value { return join(r.run(nil, words...), "\n") }
