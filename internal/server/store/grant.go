package store

import (
	"context"
	"database/sql"
	"slices"
)

// A Grant is a remembered yes. The machine's own files decide what it allows, and this copy is for showing.
type Grant struct {
	ID        string `json:"id"`
	Words     string `json:"words"`
	Project   string `json:"project"`
	Run       string `json:"run"` // a session, or empty for the whole project
	By        string `json:"by"`
	ExpiresAt int64  `json:"expiresAt"` // 0 for no end
}

// A MachineGrant is a grant and the machine that holds it.
type MachineGrant struct {
	Grant
	MachineID string `json:"machineId"`
	Machine   string `json:"machine"`
}

// SetGrants replaces a machine's list. A revocation is kept until the machine no longer lists its grant.
func (s *Store) SetGrants(ctx context.Context, m Machine, grants []Grant) error {
	listed := map[string]bool{}
	for _, g := range grants {
		if listed[g.ID] = true; g.ID == "" || !plain(g.ID, maxName) {
			return invalid("a grant's id must be 1 to %d printable characters", maxName)
		}
	}
	sealed := s.seal("grants on "+m.ID, grants)
	return s.write(ctx, func(c *change) error {
		err := c.exec(`INSERT INTO grant_lists VALUES ($1, $2) ON CONFLICT (machine_id) DO UPDATE SET grants = excluded.grants`, m.ID, sealed)
		if err != nil {
			return err
		}
		revoked, err := revokedGrants(c.ctx, c.tx, m.ID)
		if err != nil {
			return err
		}
		for _, id := range slices.DeleteFunc(revoked, func(id string) bool { return listed[id] }) {
			if err := c.exec(`DELETE FROM revoked_grants WHERE machine_id = $1 AND id = $2`, m.ID, id); err != nil {
				return err
			}
		}
		return c.log(EventGrant, m.ID)
	})
}

// RevokedGrants lists the grants that a machine must no longer use.
func (s *Store) RevokedGrants(ctx context.Context, machineID string) ([]string, error) {
	return revokedGrants(ctx, s.reader, machineID)
}

func revokedGrants(ctx context.Context, db querier, machineID string) ([]string, error) {
	return all(ctx, db, column[string], `SELECT id FROM revoked_grants WHERE machine_id = $1 ORDER BY id`, machineID)
}

// Grants lists the grants that are neither revoked nor expired, by machine.
func (s *Store) Grants(ctx context.Context, reach Reach) ([]MachineGrant, error) {
	grants, err := s.listedGrants(ctx, s.reader, reach)
	if err != nil {
		return nil, err
	}
	pairs, err := all(ctx, s.reader, column[string], `SELECT machine_id || ' ' || id FROM revoked_grants`)
	slices.Sort(pairs)
	now := s.now().UnixMilli()
	return slices.DeleteFunc(grants, func(g MachineGrant) bool {
		_, revoked := slices.BinarySearch(pairs, g.MachineID+" "+g.ID)
		expired := g.ExpiresAt != 0 && g.ExpiresAt <= now
		return revoked || expired
	}), err
}

func (s *Store) listedGrants(ctx context.Context, db querier, reach Reach) ([]MachineGrant, error) {
	lists, err := all(ctx, db, func(rows *sql.Rows) (list []MachineGrant, err error) {
		var id, name string
		var sealed []byte
		if err = rows.Scan(&id, &name, &sealed); err == nil {
			err = s.unseal("grants on "+id, sealed, &list)
		}
		for i := range list {
			list[i].MachineID, list[i].Machine = id, name
		}
		return list, err
	}, `SELECT m.id, m.name, g.grants FROM grant_lists g JOIN machines m ON m.id = g.machine_id WHERE`+reach.where("m.person_id", 1)+`ORDER BY m.name`, string(reach))
	return append([]MachineGrant{}, slices.Concat(lists...)...), err
}

// RevokeGrant ends a grant on one machine or, with "", on each within reach that lists it.
func (s *Store) RevokeGrant(ctx context.Context, reach Reach, machineID, id string) error {
	return s.write(ctx, func(c *change) error {
		found, err := s.revokeGrants(c, reach, func(g MachineGrant) bool {
			return g.ID == id && Scope{MachineID: machineID}.Covers(Scope{MachineID: g.MachineID})
		})
		if err == nil && !found {
			return ErrNotFound
		}
		return err
	})
}

func (s *Store) revokeGrants(c *change, reach Reach, chosen func(MachineGrant) bool) (found bool, err error) {
	grants, err := s.listedGrants(c.ctx, c.tx, reach)
	grants = slices.DeleteFunc(grants, func(g MachineGrant) bool { return !chosen(g) })
	for i := 0; err == nil && i < len(grants); i++ {
		g := grants[i]
		if err = c.exec(`INSERT INTO revoked_grants VALUES ($1, $2) ON CONFLICT DO NOTHING`, g.MachineID, g.ID); err == nil {
			err = c.recordActOn(g.MachineID, Record{Kind: "grant", Target: g.Words, Outcome: "revoked"})
		}
		if err == nil {
			err = c.log(EventGrant, g.MachineID)
		}
	}
	return len(grants) > 0, err
}
