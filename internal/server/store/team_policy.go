package store

import (
	"context"
	"database/sql"
	"errors"
	"strconv"

	"agentgate/internal/sys/wire"
)

// A TeamPolicy is one revision of the team's policy. Until one is saved, it is the zero value.
type TeamPolicy struct {
	wire.TeamPolicy
	Revised
	Report bool `json:"report"` // it turns machines' reports on
}

// Revised says who saved a revision, and when.
type Revised struct {
	By        string `json:"by"`
	CreatedAt int64  `json:"createdAt"`
}

const (
	selectTeamPolicies = `SELECT revision, report, toml, set_by, created_at FROM team_policies `
	latestTeamPolicy   = `ORDER BY revision DESC LIMIT 1`
)

func teamPolicyPlace(revision int64) string { return "team policy " + strconv.FormatInt(revision, 10) }

func (s *Store) scanTeamPolicy(rows *sql.Rows) (p TeamPolicy, err error) {
	var sealed []byte
	if err = rows.Scan(&p.Revision, &p.Report, &sealed, &p.By, &p.CreatedAt); err == nil {
		err = s.unseal(teamPolicyPlace(p.Revision), sealed, &p.TOML)
	}
	return p, err
}

func orZero[T any](value T, err error) (T, error) {
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return value, err
}

// TeamPolicy returns the revision that is in force.
func (s *Store) TeamPolicy(ctx context.Context) (TeamPolicy, error) {
	return orZero(one(ctx, s.reader, s.scanTeamPolicy, selectTeamPolicies+latestTeamPolicy))
}

// TeamPolicyTag returns the Tag of the revision that is in force, and is cheap enough for every poll.
func (s *Store) TeamPolicyTag(ctx context.Context) (string, error) {
	return orZero(one(ctx, s.reader, column[string], `SELECT tag FROM team_policies `+latestTeamPolicy))
}

// TeamPolicyAt returns one revision.
func (s *Store) TeamPolicyAt(ctx context.Context, revision int64) (TeamPolicy, error) {
	return one(ctx, s.reader, s.scanTeamPolicy, selectTeamPolicies+`WHERE revision = $1`, revision)
}

// A Revision is a TeamPolicy without its text.
type Revision struct {
	Revision int64 `json:"revision"`
	Revised
}

// Revisions lists the latest revisions, newest first.
func (s *Store) Revisions(ctx context.Context, limit int) ([]Revision, error) {
	return all(ctx, s.reader, func(rows *sql.Rows) (r Revision, err error) {
		err = rows.Scan(&r.Revision, &r.By, &r.CreatedAt)
		return r, err
	}, `SELECT revision, set_by, created_at FROM team_policies ORDER BY revision DESC LIMIT $1`, limit)
}

// SetTeamPolicy replaces the revision that edited names, and returns the new one. The caller has validated its text.
func (s *Store) SetTeamPolicy(ctx context.Context, edited wire.TeamPolicy, report bool) (p TeamPolicy, err error) {
	err = s.write(ctx, func(c *change) error {
		latest, err := c.count(`SELECT COALESCE(MAX(revision), 0) FROM team_policies`)
		if err != nil {
			return err
		}
		if latest != edited.Revision {
			return ErrStale
		}
		p = TeamPolicy{wire.TeamPolicy{Revision: latest + 1, TOML: edited.TOML}, Revised{c.actor().Person.Name, c.now}, report}
		err = c.exec(`INSERT INTO team_policies VALUES ($1, $2, $3, $4, $5, $6)`, p.Revision, p.Tag(), report, s.seal(teamPolicyPlace(p.Revision), p.TOML), p.By, c.now)
		if err != nil {
			return err
		}
		// With reports off, a status would only grow stale.
		if err := c.exec(`UPDATE machines SET status = NULL WHERE status IS NOT NULL AND NOT $1`, report); err != nil {
			return err
		}
		if err := c.recordAct(Record{Kind: "policy", Target: "team policy", Outcome: "changed", Revision: p.Revision, Policy: p.TOML}); err != nil {
			return err
		}
		return c.log(EventTeamPolicy, "")
	})
	return p, err
}
