package catalog

import "strings"

// builtin returns the function that describes a program which needs logic.
// If the program also has an entry, that is applied first.
func builtin(name string) func(*invocation) {
	for _, group := range [...]func(string) func(*invocation){
		fileProgram, textProgram, shellProgram, networkProgram, taskProgram, interpreterProgram, windowsProgram, bsdProgram,
	} {
		if describe := group(name); describe != nil {
			return describe
		}
	}
	switch name {
	case "git", "hub":
		return git
	case "jj":
		return jujutsu
	case "gate":
		return gateItself
	case "gate-server":
		return gateServer
	}
	if strings.HasPrefix(name, "git-") {
		return gitSubcommand
	}
	if gnu, ok := strings.CutPrefix(name, "g"); ok && !strings.HasPrefix(gnu, "g") { // as Homebrew names them
		if describe := fileProgram(gnu); describe != nil {
			return describe
		}
		return textProgram(gnu)
	}
	return nil
}
