package store

import "context"

// A Holding is what a machine's watcher has said that it stored.
type Holding struct {
	was        Machine
	killsHeard int64
	policyTag  string
}

// Holds returns the Holding of a machine that has these kills and that team policy, and whether it is news.
func (m Machine) Holds(kills []Kill, policyTag string) (h Holding, isNews bool) {
	h = Holding{m, m.killsHeard, lookup(policyTag)}
	for _, k := range kills {
		h.killsHeard = max(h.killsHeard, k.Seq)
	}
	return h, h.killsHeard != m.killsHeard || h.policyTag != m.PolicyTag
}

// Confirm notes what machines hold.
func (s *Store) Confirm(ctx context.Context, holdings []Holding) error {
	return s.write(ctx, func(c *change) (err error) {
		for i := 0; err == nil && i < len(holdings); i++ {
			h := holdings[i]
			if h.killsHeard != h.was.killsHeard {
				err = c.confirm(EventConfirmed, `UPDATE machines SET kills_heard = $2 WHERE id = $1 AND kills_heard < $2`, h.was.ID, h.killsHeard)
			}
			if err == nil && h.policyTag != h.was.PolicyTag {
				err = c.confirm(EventFleet, `UPDATE machines SET policy_tag = $2 WHERE id = $1`, h.was.ID, h.policyTag)
			}
		}
		return err
	})
}

func (c *change) confirm(event, query, machineID string, value any) error {
	if n, err := c.affect(query, machineID, value); err != nil || n == 0 {
		return err
	}
	return c.log(event, machineID)
}
