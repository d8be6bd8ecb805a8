package inline

import "slices"

// forksForever spots a fork inside a loop with no end, in a program where no child stops or is waited for.
func forksForever(tokens []token) bool {
	words := flatten(nil, tokens)
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return among(w, list) })
	}
	if !has("fork pcntl_fork") || has("if unless break last return exit _exit die wait waitpid exec execv execvp child_process cluster") {
		return false
	}
	for i, w := range words[:len(words)-1] {
		if w == "loop" || w == "while" && among(words[i+1], "True true 1 fork") {
			return true
		}
	}
	return false
}

// flatten appends the words and numbers of tokens, at any depth.
func flatten(words []string, tokens []token) []string {
	for _, t := range tokens {
		if t.kind == group {
			words = flatten(words, t.kids)
		} else if t.kind != symbol && t.kind != text {
			words = append(words, t.text)
		}
	}
	return words
}
