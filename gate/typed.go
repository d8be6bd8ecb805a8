package gate

import (
	"regexp"

	"agentgate/internal/read/shell"
)

// typedText reads what is typed into an open terminal, which is often an answer in words to a
// program's question. If the text does not parse, it is read again without the punctuation of
// prose. Its words are still judged as a command, and code in another language stays unreadable.
func typedText(read shell.Reader) shell.Reader {
	return func(text string, c shell.Command, sys shell.System) (shell.Result, error) {
		result, err := read(text, c, sys)
		if err == nil {
			return result, nil
		}
		// Each replacement keeps the length, so that findings still point into the text.
		words := regexp.MustCompile(`(\pL)'(\pL)`).ReplaceAllString(text, "${1}_${2}")
		words = regexp.MustCompile(`(\pL )\(([\pL\pN ,]+)\)`).ReplaceAllString(words, "${1} ${2} ")
		if words == text {
			return result, err
		}
		return read(words, c, sys)
	}
}
