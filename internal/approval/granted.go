package approval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agentgate/gate"
	"agentgate/internal/approval/away"
	"agentgate/internal/approval/grant"
	"agentgate/redact"
	"agentgate/remote"
)

// standing learns what the person has done on their server since the last call: gone away, or revoked grants.
func (in Inquiry) standing(p progress) progress {
	said, err := in.Link.Standing(in.Clock.Work, in.Call.Session)
	if said.Back && away.Clear() == nil { // the phone has ended the away that was set at the desk
		p.away = in.Away == away.BySetting
		_ = in.Link.SetAway(in.Clock.Work, false, 0) // or the next call does
	}
	p.away, p.unsure = p.away || said.Away, err != nil
	if said.KeyRevoked {
		said.RevokedGrants = givenElsewhere()
	}
	if len(said.RevokedGrants) > 0 {
		p.unsure = ShareGrants(in.Clock.Work, in.Link, said.RevokedGrants...) != nil
	}
	return p
}

// ByDesk is who gave a grant in a terminal on this machine.
const ByDesk = "the desk"

func givenElsewhere() (ids []string) {
	all, _ := grant.List() // a damaged one allows nothing
	for _, k := range all {
		if k.By != ByDesk {
			ids = append(ids, k.ID)
		}
	}
	return ids
}

// granted lets a call go ahead that the person's grants cover. None counts
// while their server cannot say whether it has been revoked.
func (in Inquiry) granted(p progress) progress {
	unsaved := !in.WorkIsSaved && slices.ContainsFunc(p.Grants, func(g gate.Grant) bool { return g.IfSaved })
	if !p.unsure && !unsaved && grant.Cover(grant.In(p.Project, in.Call.Session), p.Grants) {
		p.Decision, p.shared = in.unlessKilled(p.Granted()), false
	}
	return p
}

// savedWork lets a call go ahead, while the person is away, whose whole risk is
// local work that Gate has just saved. In CI the snapshot would not outlive the job.
func (in Inquiry) savedWork(p progress) progress {
	if p.away && in.WorkIsSaved && p.RisksOnlyLocalWork() && os.Getenv("CI") == "" && in.KeepSnapshot() == nil {
		p.Verdict, p.By, p.Reason = gate.Pass, ByAway, "Gate: the person is away, and this goes ahead because its work is saved."
		p.Decision, p.shared = in.unlessKilled(p.Decision), false
	}
	return p
}

// Scopes returns the yeses wider than once that can be given to a call, in the words that the person is shown.
func (r Record) Scopes() (scopes []gate.Scope) {
	words := gate.Decision{Grants: r.Grants}.GrantWords()
	if words != "" && r.Session != "" {
		scopes = append(scopes, gate.Scope{Name: gate.ForRun, Words: words + ", " + grant.Scope{Run: r.Session}.Phrase()})
	}
	if words != "" && r.Project != "" {
		scopes = append(scopes, gate.Scope{Name: gate.ForProject, Words: words + ", " + grant.Scope{}.Phrase()})
	}
	return scopes
}

// Grant remembers the person's yes to a call, in one of its Scopes.
func (r Record) Grant(ctx context.Context, link Link, scope, by string) error {
	if !slices.ContainsFunc(r.Scopes(), func(s gate.Scope) bool { return s.Name == scope }) {
		return fmt.Errorf("a yes to this call cannot be remembered for a %s", redact.Visible(scope))
	}
	where := grant.In(r.Project, "")
	if scope == gate.ForRun {
		where.Run = r.Session
	}
	if err := grant.Give(where, r.Grants, by); err != nil {
		return err
	}
	_ = ShareGrants(ctx, link) // the grant stands, and the next change lists it
	return nil
}

// ShareGrants ends the grants with those ids, and gives the person's server the list of the rest.
// It fails only if one could not be ended.
func ShareGrants(ctx context.Context, link Link, revoked ...string) (err error) {
	const most = 2000
	all, _ := grant.List() // a damaged one allows nothing
	var shown []remote.ShownGrant
	for _, k := range all {
		if slices.Contains(revoked, k.ID) {
			err = errors.Join(err, grant.Revoke(k))
		} else if len(shown) < most {
			shown = append(shown, remote.ShownGrant{
				ID: k.ID, Words: k.Words + ", " + k.Phrase(), Project: filepath.Base(k.Project), Run: k.Run, By: k.By, ExpiresAt: k.Ends().UnixMilli(),
			})
		}
	}
	if err == nil { // otherwise the server must go on naming it as revoked
		_ = link.ShowGrants(ctx, shown)
	}
	return err
}
