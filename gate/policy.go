package gate

// A Policy is what a person or a repository has set.
type Policy struct{}
