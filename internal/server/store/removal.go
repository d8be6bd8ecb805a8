package store

import (
	"context"
	"database/sql"
	"strings"
)

// RemovePerson ends all that a person has, and the yeses of theirs that still
// stand on other people's machines. It returns the questions that this withdrew.
func (s *Store) RemovePerson(ctx context.Context, id, by string) (withdrawn []Question, err error) {
	err = s.write(ctx, func(c *change) error {
		p, err := c.person(id)
		if err != nil {
			return err
		}
		if err := c.giveUpAdmin(p.ID); err != nil {
			return err
		}
		if withdrawn, err = s.revokeMachinesOf(c, p, by); err != nil {
			return err
		}
		if err := s.revokeGrantsBy(c, p); err != nil {
			return err
		}
		if err := c.voidLateYesesBy(p); err != nil {
			return err
		}
		if err := c.exec(`DELETE FROM away WHERE machine_id = $1`, p.ID); err != nil {
			return err
		}
		if err := c.exec(`UPDATE people SET role = '' WHERE id = $1`, p.ID); err != nil {
			return err
		}
		if err := c.recordAct(Record{Kind: "person", Target: p.Name, Outcome: "removed"}); err != nil {
			return err
		}
		return c.signOutEverywhere(p)
	})
	return withdrawn, err
}

func (c *change) signOutEverywhere(p Person) error {
	for _, table := range []string{"devices", "invitations"} {
		if err := c.exec(`DELETE FROM `+table+` WHERE person_id = $1`, p.ID); err != nil {
			return err
		}
	}
	return c.log(EventPerson, p.ID)
}

func (s *Store) revokeMachinesOf(c *change, p Person, by string) (withdrawn []Question, err error) {
	ids, err := all(c.ctx, c.tx, column[string], `SELECT id FROM machines WHERE person_id = $1`, p.ID)
	for i := 0; err == nil && i < len(ids); i++ {
		var more []Question
		more, err = s.revokeMachine(c, ids[i], by)
		withdrawn = append(withdrawn, more...)
	}
	return withdrawn, err
}

// revokeGrantsBy knows a grant's giver by the signature that the machine reports. The history has those from before a renaming.
func (s *Store) revokeGrantsBy(c *change, p Person) error {
	signatures := map[string]bool{}
	_, err := all(c.ctx, c.tx, func(rows *sql.Rows) (a Answer, err error) {
		var id string
		var sealed []byte
		if err = rows.Scan(&id, &sealed); err == nil {
			err = s.unseal("answer "+id, sealed, &a)
		}
		signatures[a.By] = true
		return a, err
	}, `SELECT id, answer FROM questions WHERE answerer_id = $1 AND person_id <> $1 AND status = 'approved'`, p.ID)
	if err != nil {
		return err
	}
	_, err = s.revokeGrants(c, Everyone, func(g MachineGrant) bool {
		return signatures[g.By] || strings.HasPrefix(g.By, p.Name+signedOn)
	})
	return err
}

func (c *change) voidLateYesesBy(p Person) error {
	ids, err := all(c.ctx, c.tx, column[string], `UPDATE questions SET late_yes = 'void'
		WHERE status = 'approved' AND expires_at > $2 AND late_yes = 'ready' AND answerer_id = $1 RETURNING id`, p.ID, c.now)
	for i := 0; err == nil && i < len(ids); i++ {
		err = c.log(EventParked, ids[i])
	}
	return err
}
