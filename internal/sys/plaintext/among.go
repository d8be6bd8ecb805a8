package plaintext

import "strings"

// Among reports whether a word is in a list that has spaces between its words.
// Such a list is a constant, so unlike a map it costs nothing when the program starts.
func Among(word, list string) bool {
	for start := 0; word != ""; start++ {
		i := strings.Index(list[start:], word)
		if i < 0 {
			break
		}
		start += i
		if end := start + len(word); (start == 0 || list[start-1] == ' ') && (end == len(list) || list[end] == ' ') {
			return !strings.Contains(word, " ")
		}
	}
	return false
}
