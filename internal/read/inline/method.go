package inline

import (
	"strings"

	"agentgate/internal/effect/gap"
)

// method follows a call of one of v's methods.
func (r *reader) method(v value, name string, args value) value {
	if result, ok := r.typedMethod(v, name, args); ok {
		return result
	}
	isModule := v.name != "" && v.name[0] != '<'
	if isModule {
		if result, ok := r.library(v.name+"."+name, args); ok {
			return result
		}
	}
	if r.Language == Ruby && name == "method" {
		return r.member(v, args.at(0, "").text)
	}
	if command, ok := gitMethod(v.name, name, args); ok {
		return r.start(Process{Args: command}, false)
	}
	if (isModule || !isPlain(v.text)) && r.storeMethod(v.name, name, args) {
		return named(v.name + "." + name + "()")
	}
	if result, ok := r.listMethod(v, name, args); ok {
		return result
	}
	if own := r.vars[name]; own.fn != nil && isModule { // of a class in the program
		return r.invoke(own.fn, args)
	}
	if !isModule || gap.Tainted(v.text) {
		return r.textMethod(v, name, args)
	}
	r.callBack(args)
	if len(args.items) > 0 && args.items[0].fn == nil && (!args.items[0].whole || len(args.items[0].items) > 0) {
		return named(v.name + "." + name + "(…)")
	}
	return named(v.name + "." + name + "()")
}

func (r *reader) typedMethod(v value, name string, args value) (value, bool) {
	switch v.name {
	case environType, dotenvType:
		return r.environMethod(v, name, args), true
	case pathType:
		return r.pathMethod(v, name, args)
	case fileType, printerType:
		return r.fileMethod(v, name, args), true
	case socketType, responseType:
		return r.streamMethod(v, name, args), true
	}
	// The methods that only a path has say what an unknown value is.
	if r.Language == Python && among(name, "unlink write_text write_bytes rglob iterdir") && v.name != "os" && !isOtherClass(v.name) {
		return r.pathMethod(v, name, args)
	}
	return value{}, false
}

// isOtherClass reports whether a value was made by a class that has nothing to do with files, as SharedMemory(…) is.
func isOtherClass(name string) bool {
	class, _, called := strings.Cut(name, "(")
	class = class[strings.LastIndexByte(class, '.')+1:]
	return called && strings.Count(name, "(") == 1 && strings.HasSuffix(name, ")") && class != strings.ToLower(class) && !mentions(class, "Path File Dir")
}

// listMethod follows the methods that call a function for each element, or once a value is ready.
func (r *reader) listMethod(v value, name string, args value) (value, bool) {
	switch name {
	case "forEach", "each", "map", "flatMap", "each_line", "each_with_index", "filter", "select", "reject", "sort", "uniq":
		results := list()
		r.each(v.elements(), func(element value) {
			result, called := r.callBack(args, element)
			if f := args.at(0, ""); !called && len(args.items) > 0 {
				result = r.call(f, list(element))
			}
			if !strings.HasSuffix(strings.ToLower(name), "map") {
				result = kept(element, args, name == "filter" || name == "select")
			}
			results.items = append(results.items, result)
		})
		return results.sealed(), true
	case "items", "values":
		return entries(v, name == "items"), v.whole
	case "then":
		return r.call(args.at(0, ""), list(v).sealed()), true
	}
	return value{}, false
}

// entries returns a table's values, or with pairs its keys and values.
func entries(table value, pairs bool) value {
	all := list()
	for _, item := range table.items {
		key := str(item.key)
		if item.key = ""; pairs {
			item = list(key, item).sealed()
		}
		all.items = append(all.items, item)
	}
	return all.sealed()
}

// kept returns an element as a filter has narrowed it.
func kept(element, args value, filtered bool) value {
	if f := args.at(0, "").fn; filtered && f != nil && strings.Contains(f.first.text, "*") {
		return f.first
	}
	return element
}
