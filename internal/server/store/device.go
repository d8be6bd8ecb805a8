package store

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"strings"
	"time"
)

const (
	// InvitationLife is how long a sign-in token can be used.
	InvitationLife = 10 * time.Minute
	// deviceLife is how long a device stays signed in without being used.
	deviceLife = 90 * 24 * time.Hour
	// tokenLength gives 100 bits in what can still be typed on a phone.
	tokenLength = 20
)

// A Device is a browser in which a person is signed in.
type Device struct {
	ID           string        `json:"id"`
	Name         string        `json:"name"`
	CreatedAt    int64         `json:"createdAt"`
	SeenAt       int64         `json:"seenAt"`
	Push         bool          `json:"push"`
	Subscription *Subscription `json:"-"`
	Person       Person        `json:"person"`
	Team         bool          `json:"-"` // the server has more people than this one
}

// signedOn stands between a person and their device in a signature.
const signedOn = " on "

// Signature is the name under which what the device does is recorded. In a team
// it begins with the person's, which only an admin can change.
func (d Device) Signature() string {
	if d.Team {
		return d.Person.Name + signedOn + d.Name
	}
	return d.Name
}

// A Subscription is where a browser takes Web Push messages, and the keys to encrypt them to.
type Subscription struct {
	Endpoint string `json:"endpoint"`
	Keys     struct {
		Auth   string `json:"auth"`
		P256dh string `json:"p256dh"`
	} `json:"keys"`
}

const selectDevices = `SELECT d.id, d.name, d.created_at, seen_at, subscription, p.id, p.name, role, identity_hash IS NOT NULL,
	(SELECT COUNT(*) FROM people WHERE role <> '') > 1 FROM devices d JOIN people p ON p.id = person_id WHERE role <> '' AND seen_at > $1 `

func (s *Store) devicesSince() int64 { return s.now().Add(-deviceLife).UnixMilli() }

func (s *Store) scanDevice(rows *sql.Rows) (d Device, err error) {
	var sealed []byte
	err = rows.Scan(&d.ID, &d.Name, &d.CreatedAt, &d.SeenAt, &sealed, &d.Person.ID, &d.Person.Name, &d.Person.Role, &d.Person.Provider, &d.Team)
	if err == nil && sealed != nil {
		d.Push, err = true, s.unseal("device "+d.ID, sealed, &d.Subscription)
	}
	return d, err
}

// Invite returns a token that signs in one device of a person's, once.
func (s *Store) Invite(ctx context.Context, personID string) (string, error) {
	return s.InviteFrom(ctx, "", personID)
}

// InviteFrom is Invite for a device. Its token is void once that device is signed out.
func (s *Store) InviteFrom(ctx context.Context, deviceID, personID string) (string, error) {
	token := rand.Text()[:tokenLength]
	return token, s.write(ctx, func(c *change) error {
		if _, err := c.person(personID); err != nil {
			return err
		}
		return c.exec(`INSERT INTO invitations VALUES ($1, $2, $3, $4)`, hash(token), c.now+InvitationLife.Milliseconds(), deviceID, personID)
	})
}

// Spend uses up a person's own token, and signs nobody in. It leaves anyone else's as it is.
func (s *Store) Spend(ctx context.Context, token, personID string) error {
	return s.write(ctx, func(c *change) error {
		invited, err := c.spend(token)
		if err == nil && invited != personID {
			return invalid("that link is for someone else; sign this browser out first")
		}
		return err
	})
}

// spend returns whom a token is for. It forgives the slips of one that was typed.
func (c *change) spend(token string) (personID string, err error) {
	token = strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B").Replace(strings.ToUpper(strings.TrimSpace(token)))
	return one(c.ctx, c.tx, column[string], `DELETE FROM invitations WHERE token_hash = $1 AND expires_at > $2
		AND (COALESCE(made_by, '') = '' OR made_by IN (SELECT id FROM devices)) RETURNING person_id`, hash(token), c.now)
}

// SignIn spends a token on a new device, and returns the value of its cookie.
func (s *Store) SignIn(ctx context.Context, token, name string) (d Device, cookie string, err error) {
	err = s.write(ctx, func(c *change) error {
		if name, err = cleanName(name); err != nil {
			return err
		}
		personID, err := c.spend(token)
		if err == nil {
			d, cookie, err = s.addDevice(c, personID, name)
		}
		return err
	})
	return d, cookie, err
}

func (s *Store) addDevice(c *change, personID, name string) (d Device, cookie string, err error) {
	taken, err := all(c.ctx, c.tx, column[string], `SELECT name FROM devices WHERE seen_at > $1 AND person_id = $2`, s.devicesSince(), personID)
	if err != nil {
		return d, "", err
	}
	id, cookie := randomHex(6), randomHex(32)
	if err := c.exec(`INSERT INTO devices VALUES ($1, $2, $3, NULL, $4, $4, $5)`, id, freeName(name, taken), hash(cookie), c.now, personID); err != nil {
		return d, "", err
	}
	if d, err = one(c.ctx, c.tx, s.scanDevice, selectDevices+`AND d.id = $2`, 0, id); err != nil {
		return d, "", err
	}
	if err := c.record(Record{Kind: "device", Person: d.Person.Name, Target: d.Name, Outcome: "added"}); err != nil {
		return d, "", err
	}
	return d, cookie, c.log(EventDevice, id)
}

// DeviceByCookie returns the device that holds a cookie, and notes that it was seen.
func (s *Store) DeviceByCookie(ctx context.Context, cookie string) (Device, error) {
	d, err := one(ctx, s.reader, s.scanDevice, selectDevices+`AND cookie_hash = $2`, s.devicesSince(), hash(cookie))
	if err != nil || s.fresh(d.SeenAt) {
		return d, err
	}
	return d, s.write(ctx, func(c *change) error {
		return c.exec(`UPDATE devices SET seen_at = $1 WHERE id = $2`, c.now, d.ID)
	})
}

// Devices lists the devices that are signed in, oldest first.
func (s *Store) Devices(ctx context.Context, reach Reach) ([]Device, error) {
	return all(ctx, s.reader, s.scanDevice, selectDevices+`AND`+reach.where("person_id", 2)+`ORDER BY d.created_at, d.id`, s.devicesSince(), string(reach))
}

// Device returns a device that is signed in.
func (s *Store) Device(ctx context.Context, id string) (Device, error) {
	return one(ctx, s.reader, s.scanDevice, selectDevices+`AND d.id = $2`, s.devicesSince(), lookup(id))
}

// answerers selects the devices, seen since $1, on which the questions of person $2 show.
const answerers = `FROM devices d JOIN people p ON p.id = d.person_id WHERE seen_at > $1 AND (p.id = $2 OR role IN ('approver', 'admin'))`

// Listeners reports whether a machine's questions show on any device, and whether any of those takes pushes.
func (s *Store) Listeners(ctx context.Context, m Machine) (paired, rings bool, err error) {
	_, err = one(ctx, s.reader, func(rows *sql.Rows) (any, error) { return nil, rows.Scan(&paired, &rings) },
		`SELECT COUNT(*) > 0, COUNT(subscription) > 0 `+answerers, s.devicesSince(), m.PersonID)
	return paired, rings, err
}

// RenameDevice changes the name under which a device's later answers are recorded.
func (s *Store) RenameDevice(ctx context.Context, id, name string) error {
	name, err := cleanName(name)
	if err != nil {
		return err
	}
	return s.changeDevice(ctx, `UPDATE devices SET name = $2 WHERE id = $1`, id, name)
}

// RevokeDevice signs a device out. That voids its tokens, and those whose maker is not known.
func (s *Store) RevokeDevice(ctx context.Context, id string) error {
	return s.write(ctx, func(c *change) error {
		d, err := one(c.ctx, c.tx, s.scanDevice, selectDevices+`AND d.id = $2`, 0, lookup(id))
		if err != nil {
			return err
		}
		if err := c.recordAct(Record{Kind: "device", Target: d.Name, Outcome: "revoked", Owner: d.Person.Name}); err != nil {
			return err
		}
		if err := c.log(EventDevice, lookup(id)); err != nil { // while its owner is known
			return err
		}
		if err := c.execOne(`DELETE FROM devices WHERE id = $1`, lookup(id)); err != nil {
			return err
		}
		return c.exec(`DELETE FROM invitations WHERE made_by IS NULL`)
	})
}

// Subscribe sets where a device takes pushes. With nil it takes none.
func (s *Store) Subscribe(ctx context.Context, id string, sub *Subscription) error {
	var sealed any
	if sub != nil {
		sealed = s.seal("device "+id, sub)
	}
	return s.changeDevice(ctx, `UPDATE devices SET subscription = $2 WHERE id = $1`, id, sealed)
}

// DropSubscription forgets an endpoint that has gone, unless the device has since given another.
func (s *Store) DropSubscription(ctx context.Context, id, endpoint string) error {
	return s.write(ctx, func(c *change) error {
		d, err := one(c.ctx, c.tx, s.scanDevice, selectDevices+`AND d.id = $2`, 0, id)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
		if !d.Push || d.Subscription.Endpoint != endpoint {
			return nil
		}
		if err := c.exec(`UPDATE devices SET subscription = NULL WHERE id = $1`, id); err != nil {
			return err
		}
		return c.log(EventDevice, id)
	})
}

func (s *Store) changeDevice(ctx context.Context, query, id string, args ...any) error {
	return s.write(ctx, func(c *change) error {
		if err := c.execOne(query, append([]any{lookup(id)}, args...)...); err != nil {
			return err
		}
		return c.log(EventDevice, id)
	})
}
