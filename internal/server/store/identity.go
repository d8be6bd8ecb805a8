package store

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
	"unicode"
)

// SignInLife is how long a person has at the provider.
const SignInLife = 10 * time.Minute

// The reasons for which someone whom the provider knows is not let in.
var (
	ErrNoRole  = errors.New("the provider gives this person no role")
	ErrRemoved = errors.New("an admin has removed this person")
)

// An Identity is what an OpenID provider says of a person.
type Identity struct {
	Issuer, Subject string
	Name            string
	Role            Role
}

func (who Identity) hash() []byte { return hash(who.Issuer + "\x00" + who.Subject) }

// shownName makes a usable name of whatever the provider gave.
func (who Identity) shownName() string {
	name := []rune(strings.Join(strings.FieldsFunc(who.Name, func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) }), " "))
	return cmp.Or(strings.TrimSpace(string(name[:min(len(name), maxName)])), "Unnamed person")
}

// StartSignIn notes that a browser has gone to the provider with this state.
func (s *Store) StartSignIn(ctx context.Context, state string) error {
	return s.write(ctx, func(c *change) error {
		return c.exec(`INSERT INTO sign_ins VALUES ($1, $2)`, hash(state), c.now+SignInLife.Milliseconds())
	})
}

// EndSignIn takes a state once, on any server, and only in time.
func (s *Store) EndSignIn(ctx context.Context, state string) error {
	return s.write(ctx, func(c *change) error {
		return c.execOne(`DELETE FROM sign_ins WHERE state_hash = $1 AND expires_at > $2`, hash(state), c.now)
	})
}

// SignInAs adds a device for someone whom the provider has identified, and gives them the role that it says.
// Someone who no longer has any is signed out of their other devices.
func (s *Store) SignInAs(ctx context.Context, who Identity, deviceName string) (d Device, cookie string, err error) {
	if deviceName, err = cleanName(deviceName); err != nil {
		return d, "", err
	}
	err = s.write(ctx, func(c *change) error {
		p, err := one(c.ctx, c.tx, scanPerson, selectPeople+`WHERE identity_hash = $1`, who.hash())
		switch {
		case errors.Is(err, ErrNotFound):
			p, err = c.addIdentified(who)
		case err != nil:
		case p.Role == NoRole:
			err = ErrRemoved
		case who.Role == NoRole:
			return c.signOutEverywhere(p)
		case who.Role != p.Role:
			p.Role = who.Role
			if err = c.savePerson(&p); errors.Is(err, ErrLastAdmin) {
				err = nil // they stay one
			}
		}
		if err == nil {
			d, cookie, err = s.addDevice(c, p.ID, deviceName)
		}
		return err
	})
	if err == nil && who.Role == NoRole {
		err = ErrNoRole
	}
	return d, cookie, err
}

// addIdentified never takes someone for a person of the same name, since people choose their own at many providers.
func (c *change) addIdentified(who Identity) (p Person, err error) {
	if who.Role == NoRole {
		return p, ErrNoRole
	}
	p = Person{ID: randomHex(6), Role: who.Role}
	if p.Name, err = c.freePersonName(who.shownName()); err != nil {
		return p, err
	}
	if err := c.savePerson(&p); err != nil {
		return p, err
	}
	return p, c.exec(`UPDATE people SET identity_hash = $2 WHERE id = $1`, p.ID, who.hash())
}
