package catalog

import (
	"cmp"
	"strings"
)

// expect follows the programs that its Tcl code spawns.
func expect(in *invocation) {
	follow := func(inner *invocation, code string) {
		for _, command := range spawned(code) {
			inner.beside().shell(strings.TrimPrefix(strings.TrimSpace(command), "-noecho "))
		}
	}
	args := in.cmd.parseInOrder("-c -f")
	follow(in, strings.Join(append(args.Values("-c"), in.cmd.Stdin), "\n"))
	if file := cmp.Or(args.Value("-f"), args.Word(0)); file != "" {
		in.withCode(file, follow)
	}
}

// spawned returns the commands of Tcl's spawn statements, with a shell's quotes in place of braces.
func spawned(code string) (commands []string) {
	var statement strings.Builder
	depth, quoted, escaped := 0, false, false
	for _, r := range code + "\n" {
		plain := !escaped && !quoted
		switch {
		case plain && depth == 0 && (r == ';' || r == '\n'):
			if command, spawns := strings.CutPrefix(strings.TrimSpace(statement.String()), "spawn "); spawns {
				commands = append(commands, command)
			}
			statement.Reset()
			continue
		case !escaped && depth == 0 && r == '"':
			quoted = !quoted
		case plain && r == '{':
			if depth++; depth == 1 {
				r = '\''
			}
		case plain && r == '}' && depth > 0:
			if depth--; depth == 0 {
				r = '\''
			}
		case r == '\'' && depth > 0:
			statement.WriteString(`'\'`)
		case r == '\'' && plain:
			statement.WriteByte('\\')
		}
		escaped = !escaped && r == '\\'
		statement.WriteRune(r)
	}
	return commands
}
