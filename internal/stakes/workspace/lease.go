package workspace

import (
	"slices"
	"strings"

	"agentgate/internal/catalog/entry"
	"agentgate/internal/effect"
	"agentgate/internal/effect/gap"
)

// sharedBranches are named as those that several people build on, or that a deploy follows.
const sharedBranches = "HEAD|dev|develop|development|devel|next|stable|staging|stage|qa|uat|test|beta|canary|live|prd|integration|gh-pages|" +
	"release|release/*|release-*|releases/*|support/*|maint*|deploy/*|env/*|shared/*|team/*|refs/*|tags/*|v0*|v1*|v2*|v3*|v4*|v5*|v6*|v7*|v8*|v9*|*.x"

// pushesOwnBranches reports whether all that a push could replace is the person's own:
// feature branches on which, as last fetched, nobody else has written a commit.
func (r *repo) pushesOwnBranches(s *effect.Stake) bool {
	me, remote := r.setting("user.email"), "refs/remotes/"+s.PushRemote+"/"
	if s.Trunk != "" || len(s.Branches) == 0 || r.setting("remote."+s.PushRemote+".url") == "" {
		return false
	}
	return !slices.ContainsFunc(s.Branches, func(branch string) bool {
		if entry.Like(sharedBranches, branch) || strings.ContainsAny(branch, "*$") || gap.In(branch) {
			return true
		}
		authors, err := r.Output("log", "--format=%ae", "--ignore-missing", remote+branch, "--not", remote+"HEAD", remote+"main", remote+"master", remote+"develop", "--")
		return err != nil || slices.ContainsFunc(strings.Fields(authors), func(author string) bool { return !strings.EqualFold(author, me) })
	})
}
