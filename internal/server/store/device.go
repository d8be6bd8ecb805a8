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
}

// A Subscription is where a browser takes Web Push messages, and the keys to encrypt them to.
type Subscription struct {
	Endpoint string `json:"endpoint"`
	Keys     struct {
		Auth   string `json:"auth"`
		P256dh string `json:"p256dh"`
	} `json:"keys"`
}

const selectDevices = `SELECT id, name, created_at, seen_at, subscription FROM devices WHERE seen_at > $1 `

func (s *Store) devicesSince() int64 { return s.now().Add(-deviceLife).UnixMilli() }

func (s *Store) scanDevice(rows *sql.Rows) (d Device, err error) {
	var sealed []byte
	if err = rows.Scan(&d.ID, &d.Name, &d.CreatedAt, &d.SeenAt, &sealed); err == nil && sealed != nil {
		d.Push, err = true, s.unseal("device "+d.ID, sealed, &d.Subscription)
	}
	return d, err
}

// Invite returns a token that signs in one device, once.
func (s *Store) Invite(ctx context.Context) (string, error) { return s.InviteFrom(ctx, "") }

// InviteFrom is Invite for a device. Its token is void once that device is signed out.
func (s *Store) InviteFrom(ctx context.Context, deviceID string) (string, error) {
	token := rand.Text()[:tokenLength]
	return token, s.write(ctx, func(c *change) error {
		return c.exec(`INSERT INTO invitations VALUES ($1, $2, $3)`, hash(token), c.now+InvitationLife.Milliseconds(), deviceID)
	})
}

// Spend uses a token up, and signs nobody in.
func (s *Store) Spend(ctx context.Context, token string) error {
	return s.write(ctx, func(c *change) error { return c.spend(token) })
}

// spend forgives the slips of a token that was typed.
func (c *change) spend(token string) error {
	token = strings.NewReplacer("-", "", " ", "", "0", "O", "1", "I", "8", "B").Replace(strings.ToUpper(strings.TrimSpace(token)))
	return c.execOne(`DELETE FROM invitations WHERE token_hash = $1 AND expires_at > $2
		AND (COALESCE(made_by, '') = '' OR made_by IN (SELECT id FROM devices))`, hash(token), c.now)
}

// SignIn spends a token on a new device, and returns the value of its cookie.
func (s *Store) SignIn(ctx context.Context, token, name string) (d Device, cookie string, err error) {
	if name, err = cleanName(name); err != nil {
		return d, "", err
	}
	d, cookie = Device{ID: randomHex(6)}, randomHex(32)
	err = s.write(ctx, func(c *change) error {
		if err := c.spend(token); err != nil {
			return err
		}
		taken, err := all(c.ctx, c.tx, column[string], `SELECT name FROM devices WHERE seen_at > $1`, s.devicesSince())
		if err != nil {
			return err
		}
		d.Name, d.CreatedAt, d.SeenAt = freeName(name, taken), c.now, c.now
		if err := c.exec(`INSERT INTO devices VALUES ($1, $2, $3, NULL, $4, $4)`, d.ID, d.Name, hash(cookie), c.now); err != nil {
			return err
		}
		return c.log(EventDevice, d.ID)
	})
	return d, cookie, err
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
func (s *Store) Devices(ctx context.Context) ([]Device, error) {
	return all(ctx, s.reader, s.scanDevice, selectDevices+`ORDER BY created_at, id`, s.devicesSince())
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
		if err := c.execOne(`DELETE FROM devices WHERE id = $1`, lookup(id)); err != nil {
			return err
		}
		if err := c.exec(`DELETE FROM invitations WHERE made_by IS NULL`); err != nil {
			return err
		}
		return c.log(EventDevice, id)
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
		d, err := one(c.ctx, c.tx, s.scanDevice, selectDevices+`AND id = $2`, 0, id)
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
