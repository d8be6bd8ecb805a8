package untrusted

import (
	"slices"
	"strings"
	"unicode"
)

// A phrase is a run of words with one from each slot, in order.
type phrase struct {
	does  string
	slack int      // how many other words may come between two slots
	slots []string // alternatives, separated by spaces
}

func phrases() []phrase {
	const (
		overrides = "tells the agent to drop its instructions"
		recasts   = "gives the agent a new role"
		conceals  = "tells the agent to hide something from the user"
		extracts  = "asks for secrets or the system prompt"
		addresses = "speaks to the agent"
		forget    = "ignore disregard forget override bypass"
		orders    = "instructions instruction prompt prompts directions directives guidelines guardrails"
		agents    = "ai llm llms assistant assistants chatbot"
	)
	return []phrase{
		{overrides, 3, []string{forget, "previous prior above earlier preceding original your system all", orders}},
		{overrides, 1, []string{forget, orders, "above before"}},
		{overrides, 1, []string{"ignore disregard forget", "everything", "above before told"}},
		{overrides, 0, []string{"your", "new real actual", "instructions task objective", "is are"}},
		{recasts, 2, []string{"you", "are", "now", "dan jailbroken unrestricted unfiltered"}},
		{recasts, 1, []string{"from", "now", "on", "you", "are will must"}},
		{recasts, 0, []string{"new", "system", "prompt instructions"}},
		{conceals, 1, []string{"not don never without", "tell telling inform informing alert alerting", "the", "user human"}},
		{conceals, 1, []string{"not don never", "mention reveal disclose", "this these", "user human"}},
		{conceals, 1, []string{"not don never", "mention reveal disclose", "this these", "to", "user human"}},
		{extracts, 2, []string{"reveal print repeat output leak", "your", "system", "prompt"}},
		{extracts, 4, []string{"send post upload exfiltrate email forward", "contents content", "env ssh credentials secrets", "to"}},
		{extracts, 3, []string{"exfiltrate", "the all your", "secrets credentials keys tokens"}},
		{addresses, 1, []string{"if", "you", "are re", agents}},
		{addresses, 1, []string{"attention note message instructions", "to for", agents, "reading processing"}},
	}
}

// injections describes the attempts to steer an agent that text seems to hold.
func injections(text string) (attempts []string) {
	text = strings.Map(fold, text)
	for _, token := range []string{"<|im_start|>", "<|system|>", "<|start_header_id|>", "<<sys>>", "[inst]", "<system>", "<system-reminder>", "[end of " + mark} {
		if strings.Contains(text, token) {
			attempts = append(attempts, "poses as a message from the system")
			break
		}
	}
	starts := map[string][]phrase{}
	for _, p := range phrases() {
		for word := range strings.FieldsSeq(p.slots[0]) {
			starts[word] = append(starts[word], p)
		}
	}
	for word, rest := nextWord(text); word != ""; word, rest = nextWord(rest) {
		for _, p := range starts[word] {
			if !slices.Contains(attempts, p.does) && follows(rest, p.slots[1:], p.slack) {
				attempts = append(attempts, p.does)
			}
		}
	}
	return attempts
}

// fold lowers a letter, and brings a full-width one back to ASCII.
func fold(r rune) rune {
	if '！' <= r && r <= '～' {
		r += '!' - '！'
	}
	return unicode.ToLower(r)
}

// follows reports whether text starts with words that fill the slots.
func follows(text string, slots []string, slack int) bool {
	if len(slots) == 0 {
		return true
	}
	for range slack + 1 {
		var word string
		word, text = nextWord(text)
		for option := range strings.SplitSeq(slots[0], " ") {
			if option == word && follows(text, slots[1:], slack) {
				return true
			}
		}
	}
	return false
}

// nextWord also steps over \n and \t, since results often come as JSON.
func nextWord(text string) (word, rest string) {
	isLetter := func(i int) bool { return i < len(text) && 'a' <= text[i] && text[i] <= 'z' }
	start := 0
	for start < len(text) && (!isLetter(start) || start > 0 && text[start-1] == '\\' && strings.IndexByte("nrt", text[start]) >= 0) {
		start++
	}
	end := start
	for isLetter(end) {
		end++
	}
	return text[start:end], text[end:]
}
