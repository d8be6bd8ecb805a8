package catalog

import (
	"regexp"
	"strings"

	"agentgate/internal/effect/gap"
)

// rename describes both programs of that name as the moves that they make. Perl's takes s/old/new/ and replaces
// a file only with --force. That of util-linux takes two plain texts, and replaces one unless it is told not to.
func rename(in *invocation) {
	args := in.cmd.parse("")
	if in.traits.readOnly = args.Has("-n --no-act --nono --dry-run -h --help -V --version"); in.traits.readOnly || len(args.Operands) < 2 {
		return
	}
	files, keeps := args.Words()[1:], !args.Has("-f --force")
	newName, isPerl := substitution(args.Word(0))
	if !isPerl {
		files, keeps = files[1:], args.Has("-o --no-overwrite -i --interactive")
		newName = func(name string) string { return strings.Replace(name, args.Word(0), args.Word(1), 1) }
	}
	here := strings.TrimSuffix(in.cmd.Dir, "/") + "/"
	for _, pattern := range files {
		for _, file := range in.disk().expand(pattern) {
			if !strings.HasPrefix(pattern, "/") {
				file = strings.TrimPrefix(file, here)
			}
			if to := newName(file); to != file && !gap.In(file+to) && in.call.budget.Step() {
				moveOne(in, transfer{file, to}, keeps)
			}
		}
	}
}

// substitution returns what s/old/new/ does to a name. What Go's patterns cannot express leaves names as they are.
func substitution(expression string) (apply func(string) string, ok bool) {
	if len(expression) < len("s///") || expression[0] != 's' || !strings.ContainsAny(expression[1:2], "/|#,:!@") {
		return nil, false
	}
	const held = "\x00" // stands for an escaped delimiter while the parts are cut
	delimiter := expression[1:2]
	parts := strings.Split(strings.ReplaceAll(expression[2:], `\`+delimiter, held), delimiter)
	old, err := regexp.Compile(strings.ReplaceAll(parts[0], held, regexp.QuoteMeta(delimiter)))
	if err != nil || len(parts) != 3 || strings.Trim(parts[2], "g") != "" {
		return func(name string) string { return name }, true
	}
	template := strings.NewReplacer(held, delimiter, `\.`, ".", "$1", "${1}", "$2", "${2}", "$3", "${3}", "$&", "${0}").Replace(parts[1])
	return func(name string) string {
		match := old.FindStringSubmatchIndex(name)
		if match == nil || parts[2] == "g" {
			return old.ReplaceAllString(name, template)
		}
		return name[:match[0]] + string(old.ExpandString(nil, template, name, match)) + name[match[1]:]
	}, true
}
