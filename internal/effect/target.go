package effect

// A Target is what an effect lands on beyond this disk. It never holds a password.
type Target struct {
	Kind  string   // such as "database" or "cluster"
	ID    string   // tells it from others of its kind, such as "db.example.com/shop"; empty if it cannot be worked out
	Names []string // each name that it goes by, the ID among them
	Marks []string // those of the names that make it production
	Class Class
	Here  bool // nothing places it on another machine
	// Partial says that some of it could not be worked out, so the same ID may stand for another.
	Partial bool
}

// A Class says how much a target matters.
type Class int

// The classes, from the least to the most.
const (
	Disposable Class = iota - 1 // destroying it is only notable
	Other                       // or not known
	Unnamed                     // a remote database that no name marks as spare, as hosted production usually is
	Production                  // any change is risky
)

func (c Class) String() string {
	return [...]string{"disposable", "other", "unnamed", "production"}[c-Disposable]
}

// String names the target for people, such as "the production cluster eu-prod/web".
func (t *Target) String() string {
	if t.ID == "" {
		return "a " + t.Kind + " that cannot be worked out"
	}
	class := [...]string{"disposable ", "", "remote ", "production "}[t.Class-Disposable]
	return "the " + class + t.Kind + " " + t.ID
}
