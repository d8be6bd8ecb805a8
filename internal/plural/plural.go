// Package plural spells a number of things.
package plural

import "strconv"

// Of returns "1 file" or "2 files".
func Of(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
