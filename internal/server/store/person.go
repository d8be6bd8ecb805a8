package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
)

// A Role is what a person may do. Each may do all that those before it may.
type Role string

// The roles.
const (
	NoRole   Role = "" // of someone who was removed
	Member   Role = "member"
	Approver Role = "approver"
	Admin    Role = "admin"
)

func (r Role) rank() int { return slices.Index([]Role{Member, Approver, Admin}, r) }

// AtLeast reports whether r may do all that least may.
func (r Role) AtLeast(least Role) bool { return r.rank() >= max(0, least.rank()) }

// Check refuses what is no role.
func (r Role) Check() error {
	if r.rank() < 0 {
		return invalid("a role is admin, approver or member")
	}
	return nil
}

// ErrLastAdmin is returned for a change that would leave no admin.
const ErrLastAdmin = InputError("this is the last admin; make someone else an admin first")

// A Person owns devices and machines.
type Person struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Role     Role   `json:"role"`
	Provider bool   `json:"provider"` // they sign in by OpenID Connect
}

const selectPeople = `SELECT id, name, role, identity_hash IS NOT NULL FROM people `

func scanPerson(rows *sql.Rows) (p Person, err error) {
	err = rows.Scan(&p.ID, &p.Name, &p.Role, &p.Provider)
	return p, err
}

// People lists people by name. Of those who were removed, it has the ones whom the provider could send back.
func (s *Store) People(ctx context.Context) ([]Person, error) {
	return all(ctx, s.reader, scanPerson, selectPeople+`WHERE role <> '' OR identity_hash IS NOT NULL ORDER BY LOWER(name), id`)
}

// FirstAdmin returns the admin who has been a person here the longest.
func (s *Store) FirstAdmin(ctx context.Context) (Person, error) {
	return one(ctx, s.reader, scanPerson, selectPeople+`WHERE role = 'admin' ORDER BY created_at, id LIMIT 1`)
}

// PersonNamed finds a person by their name, in any letter case.
func (s *Store) PersonNamed(ctx context.Context, name string) (Person, error) {
	return personNamed(ctx, s.reader, name)
}

// personNamed compares in Go, since the two databases fold letters differently.
func personNamed(ctx context.Context, db querier, name string) (Person, error) {
	people, err := all(ctx, db, scanPerson, selectPeople+`WHERE role <> ''`)
	i := slices.IndexFunc(people, func(p Person) bool { return strings.EqualFold(p.Name, strings.TrimSpace(name)) })
	if i < 0 {
		return Person{}, cmp.Or(err, ErrNotFound)
	}
	return people[i], nil
}

// person returns someone who has not been removed, so that nothing is given to one who was removed a moment ago.
func (c *change) person(id string) (Person, error) {
	return one(c.ctx, c.tx, scanPerson, selectPeople+`WHERE id = $1 AND role <> ''`, lookup(id))
}

// AddPerson adds someone who signs in by links.
func (s *Store) AddPerson(ctx context.Context, name string, role Role) (p Person, err error) {
	p = Person{ID: randomHex(6), Name: name, Role: role}
	err = s.write(ctx, func(c *change) error { return c.savePerson(&p) })
	return p, err
}

// ChangePerson sets a name, a role or both. A role lets someone who was removed back in, with nothing of what they had.
func (s *Store) ChangePerson(ctx context.Context, id, name string, role Role) (p Person, err error) {
	err = s.write(ctx, func(c *change) error {
		if p, err = one(c.ctx, c.tx, scanPerson, selectPeople+`WHERE id = $1`, lookup(id)); err != nil {
			return err
		}
		if p.Role == NoRole && name == "" { // their name may have been given away since
			if p.Name, err = c.freePersonName(p.Name); err != nil {
				return err
			}
		}
		p.Name, p.Role = cmp.Or(name, p.Name), cmp.Or(role, p.Role)
		return c.savePerson(&p)
	})
	return p, err
}

func (c *change) savePerson(p *Person) (err error) {
	if p.Name, err = cleanName(p.Name); err != nil {
		return err
	}
	if err := p.Role.Check(); err != nil {
		return err
	}
	switch other, err := personNamed(c.ctx, c.tx, p.Name); {
	case err == nil && other.ID != p.ID:
		return invalid("there is already someone named %q; choose another name", other.Name)
	case err != nil && !errors.Is(err, ErrNotFound):
		return err
	}
	if p.Role != Admin {
		if err := c.giveUpAdmin(p.ID); err != nil {
			return err
		}
	}
	err = c.exec(`INSERT INTO people VALUES ($1, $2, $3, NULL, $4) ON CONFLICT (id) DO UPDATE SET name = excluded.name, role = excluded.role`,
		p.ID, p.Name, string(p.Role), c.now)
	if err != nil {
		return err
	}
	if err := c.recordAct(Record{Kind: "person", Target: p.Name, Outcome: string(p.Role)}); err != nil {
		return err
	}
	return c.log(EventPerson, p.ID)
}

// giveUpAdmin needs another admin. It voids the export tokens that the person made, and their links for others, which would be a way back.
func (c *change) giveUpAdmin(id string) error {
	others, err := c.count(`SELECT COUNT(*) FROM people WHERE role = 'admin' AND id <> $1`, id)
	if err != nil || others == 0 {
		return cmp.Or(err, error(ErrLastAdmin))
	}
	if _, err := c.revokeTokens("maker_id", id); err != nil {
		return err
	}
	return c.exec(`DELETE FROM invitations WHERE person_id <> $1 AND made_by IN (SELECT id FROM devices WHERE person_id = $1)`, id)
}

func (c *change) freePersonName(name string) (string, error) {
	taken, err := all(c.ctx, c.tx, column[string], `SELECT name FROM people WHERE role <> ''`)
	return freeName(name, taken), err
}
