package store

import "strconv"

// A Reach says whose things a list holds: everyone's, or one person's. The zero Reach holds nobody's.
type Reach string

// Everyone reaches the things of all people.
const Everyone Reach = "*"

// Only reaches the things of one person.
func Only(personID string) Reach { return Reach(personID) }

// Has reports whether a person's things are within reach.
func (r Reach) Has(personID string) bool {
	return r == Everyone || r.isOnly(personID)
}

func (r Reach) isOnly(personID string) bool { return r != "" && r == Only(personID) }

// where is Has for a query whose nth argument is the Reach as a string. Its two forms let one person's list use an index.
func (r Reach) where(column string, n int) string {
	if r == Everyone {
		column = `'*'`
	}
	return ` ` + column + ` = $` + strconv.Itoa(n) + ` `
}
