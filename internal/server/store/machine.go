package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"agentgate/internal/sys/wire"
)

// ErrRevoked is returned for a key that a person has ended.
var ErrRevoked = errors.New("the key was revoked")

// seenEvery is how stale a "last seen" may grow. It keeps most requests from writing.
const seenEvery = time.Minute

// A Machine is whatever holds one key.
type Machine struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	CreatedAt int64  `json:"createdAt"`
	SeenAt    int64  `json:"seenAt"`   // 0 until its key is first used
	PersonID  string `json:"personId"` // its owner
	Person    string `json:"person"`
	PolicyTag string `json:"-"` // of the team policy that its watcher holds, or TooOld

	killsHeard int64
}

const selectMachines = `SELECT id, name, created_at, seen_at, kills_heard, policy_tag, person_id, (SELECT p.name FROM people p WHERE p.id = person_id) FROM machines `

func scanMachine(rows *sql.Rows) (m Machine, err error) {
	err = rows.Scan(&m.ID, &m.Name, &m.CreatedAt, &m.SeenAt, &m.killsHeard, &m.PolicyTag, &m.PersonID, &m.Person)
	return m, err
}

// AddMachine makes a person's machine and its key, which cannot be recovered later.
func (s *Store) AddMachine(ctx context.Context, personID, name string) (m Machine, key string, err error) {
	if name, err = cleanName(name); err != nil {
		return m, "", err
	}
	m.Name, m.PersonID = name, personID
	m.ID, key = newKey()
	err = s.write(ctx, func(c *change) error {
		taken, err := c.count(`SELECT COUNT(*) FROM machines WHERE name = $1`, name)
		if err != nil {
			return err
		}
		if taken > 0 {
			return invalid("there is already a machine named %q; choose another name, or revoke that one", name)
		}
		m.CreatedAt = c.now
		return c.insertMachine(&m, hash(key))
	})
	return m, key, err
}

func newKey() (machineID, key string) {
	machineID = randomHex(6)
	return machineID, "pk_" + machineID + "." + randomHex(24)
}

func (c *change) insertMachine(m *Machine, keyHash []byte) error {
	owner, err := c.person(m.PersonID)
	if err != nil {
		return err
	}
	m.Person = owner.Name
	err = c.exec(`INSERT INTO machines (id, name, key_hash, created_at, seen_at, person_id) VALUES ($1, $2, $3, $4, 0, $5)`, m.ID, m.Name, keyHash, m.CreatedAt, m.PersonID)
	if err != nil {
		return err
	}
	if err := c.recordActOn(m.ID, Record{Kind: "machine", Outcome: "added", Owner: m.Person}); err != nil {
		return err
	}
	return c.log(EventMachine, m.ID)
}

// MachineByKey returns the machine that holds a key, and notes that it was seen.
func (s *Store) MachineByKey(ctx context.Context, key string) (Machine, error) {
	m, err := one(ctx, s.reader, scanMachine, selectMachines+`WHERE key_hash = $1`, hash(key))
	if errors.Is(err, ErrNotFound) {
		if _, err = one(ctx, s.reader, column[int], `SELECT 1 FROM revoked_keys WHERE key_hash = $1`, hash(key)); err == nil {
			err = ErrRevoked
		}
	}
	if err != nil || s.fresh(m.SeenAt) {
		return m, err
	}
	return m, s.write(ctx, func(c *change) error {
		if err := c.exec(`UPDATE machines SET seen_at = $1 WHERE id = $2`, c.now, m.ID); err != nil {
			return err
		}
		if c.now-m.SeenAt < 2*seenEvery.Milliseconds() {
			return nil // it was never away, so no page needs to know
		}
		return c.log(EventMachine, m.ID)
	})
}

func (s *Store) fresh(seenAt int64) bool { return s.now().Sub(time.UnixMilli(seenAt)) < seenEvery }

// Machines lists the machines by name.
func (s *Store) Machines(ctx context.Context, reach Reach) ([]Machine, error) {
	return all(ctx, s.reader, scanMachine, selectMachines+`WHERE`+reach.where("person_id", 1)+`ORDER BY machines.name`, string(reach))
}

// Machine returns a machine by its id.
func (s *Store) Machine(ctx context.Context, id string) (Machine, error) {
	return one(ctx, s.reader, scanMachine, selectMachines+`WHERE id = $1`, lookup(id))
}

// RevokeMachine ends a machine's key, and returns the questions that this withdrew.
func (s *Store) RevokeMachine(ctx context.Context, id, by string) (withdrawn []Question, err error) {
	err = s.write(ctx, func(c *change) error {
		withdrawn, err = s.revokeMachine(c, lookup(id), by)
		return err
	})
	return withdrawn, err
}

func (s *Store) revokeMachine(c *change, id, by string) ([]Question, error) {
	if err := c.execOne(`INSERT INTO revoked_keys SELECT key_hash FROM machines WHERE id = $1`, id); err != nil {
		return nil, err
	}
	if err := c.exec(`UPDATE questions SET late_yes = 'void' WHERE `+unusedYeses, id, "", c.now); err != nil {
		return nil, err
	}
	ending := wire.Ending{Status: Withdrawn, Cause: wire.ByRevoked, By: by}
	withdrawn, err := s.settleWhere(c, ending, nil, `status = 'pending' AND machine_id = $1`, id)
	if err != nil {
		return nil, err
	}
	for _, table := range []string{"kills", "away", "grant_lists", "revoked_grants"} {
		if err := c.exec(`DELETE FROM `+table+` WHERE machine_id = $1`, id); err != nil {
			return nil, err
		}
	}
	if err := c.recordActOn(id, Record{Kind: "machine", Outcome: "revoked"}); err != nil {
		return nil, err
	}
	if err := c.log(EventMachine, id); err != nil { // while its owner is known
		return nil, err
	}
	return withdrawn, c.exec(`DELETE FROM machines WHERE id = $1`, id)
}
