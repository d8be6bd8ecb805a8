package catalog

import "agentgate/internal/catalog/entry"

// applyQueries follows what a rule's SQL, SQLFiles, Redis and Mongo selectors pick.
func (in *invocation) applyQueries(entry.Match) {}
