package workspace

import "context"

// BlankHome is the home folder of a blank machine.
const BlankHome = "/home/you"

type blankKey struct{}

// Blank returns a context in which New gives a machine with no files, no git and
// no environment. A server judges on it, so that a command cannot look at the server.
func Blank(ctx context.Context) context.Context { return context.WithValue(ctx, blankKey{}, true) }

func isBlank(ctx context.Context) bool { return ctx.Value(blankKey{}) != nil }
