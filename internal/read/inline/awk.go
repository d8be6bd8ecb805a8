package inline

// awk follows the rules of an awk program. A pattern with no action prints the line.
func (r *reader) awk(tokens []token) {
	for c := (&cursor{tokens: tokens}); !c.done() && r.spend(1); {
		pattern := c.upTo(func(t token) bool { return endsStatement(t) || t.is(group, "{") })
		r.run(pattern)
		if action := c.next(); action.kind == group {
			r.run(action.kids)
		} else if len(pattern) > 0 {
			r.print(list())
		}
	}
}

// field returns $0, $1 and so on.
func (r *reader) field(name string) value {
	r.spend(len(r.Stdin) >> 14)
	if name == "$1" && r.Names != "" {
		return derived(str(r.Names))
	}
	return derived(str(r.Stdin))
}

// getline follows "command" | getline name.
func (r *reader) getline(c *cursor, command value) value {
	c.at += 2
	output := r.start(Process{Line: command.text}, false)
	if c.peek(0).kind == word {
		r.set(c.next().text, output)
	}
	return unknown("getline")
}

// awkPrint sends a line where the statement's redirection says.
func (r *reader) awkPrint(line string, args value) {
	switch to, _ := args.option("> >> | |&"); to.key {
	case "":
		r.sys.Print(line)
	case ">":
		r.write(to.text, line)
	case ">>":
		r.append(to.text, line)
	default:
		r.start(Process{Line: to.text, Stdin: line}, true)
	}
}
