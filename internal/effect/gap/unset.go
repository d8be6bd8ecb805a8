package gap

import "strings"

// unsetMark ends the gap of a variable that nothing is seen to set.
const unsetMark = string(rune(labelBase - 1))

// Unset returns an Unknown gap for a variable that nothing is seen to set. The
// terminal may have a value for it, but it may as well expand to nothing.
func Unset(label string) string { return New(Unknown, label) + unsetMark }

// IfUnset returns what text would be if those variables expanded to nothing.
func IfUnset(text string) string { return replaceUnset(text, func(string) string { return "" }) }

// Settle makes ordinary gaps of the unset variables for whose labels isSet holds.
func Settle(text string, isSet func(label string) bool) string {
	return replaceUnset(text, func(variable string) string {
		if isSet(Show(variable)) {
			return variable
		}
		return variable + unsetMark
	})
}

// UnsetIn returns the labels of the unset variables in text.
func UnsetIn(text string) (labels []string) {
	replaceUnset(text, func(variable string) string {
		labels = append(labels, Show(variable))
		return ""
	})
	return labels
}

func replaceUnset(text string, with func(variable string) string) string {
	if !strings.Contains(text, unsetMark) {
		return text
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, unsetMark)
		if !found {
			return out.String() + text
		}
		start := strings.LastIndex(before, string(rune(Unknown)))
		if start < 0 { // the variable was cut short, and took its kind with it
			start = len(before)
		}
		out.WriteString(before[:start] + with(before[start:]))
		text = after
	}
}
