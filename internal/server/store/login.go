package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"math/big"
	"strings"
	"time"
)

const (
	// LoginLife is how long a machine's code can be confirmed.
	LoginLife = 10 * time.Minute
	// maxLogins bounds what callers with no key can make the server store.
	maxLogins = 200
	// codeLetters spell no word, and none is mistaken for a digit.
	codeLetters = "BCDFGHJKLMNPQRSTVWXZ"
	codeLength  = 8
)

// ErrCrowded is returned while too many machines wait to be confirmed.
var ErrCrowded = errors.New("too many machines are waiting to be connected; try again in a few minutes")

// A Login is a machine that waits for a person to confirm its code.
type Login struct {
	Name      string `json:"name"`    // as the machine gave it
	Address   string `json:"address"` // where its request came from
	CreatedAt int64  `json:"createdAt"`
	ExpiresAt int64  `json:"expiresAt"`

	machineID string
	keyHash   []byte
}

const selectLogins = `SELECT name, address, created_at, expires_at, machine_id, key_hash FROM logins WHERE expires_at > $1 `

func scanLogin(rows *sql.Rows) (l Login, err error) {
	err = rows.Scan(&l.Name, &l.Address, &l.CreatedAt, &l.ExpiresAt, &l.machineID, &l.keyHash)
	return l, err
}

func newCode() string {
	var code strings.Builder
	for i := range codeLength {
		if i == codeLength/2 {
			code.WriteByte('-')
		}
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(codeLetters)))) // never fails
		code.WriteByte(codeLetters[n.Int64()])
	}
	return code.String()
}

func codeHash(typed string) []byte {
	return hash(strings.Join(strings.Fields(strings.ReplaceAll(strings.ToUpper(typed), "-", " ")), ""))
}

// StartLogin makes a key that works only once a person has confirmed the code.
// The machine thus holds its key from the start, and the server never stores it.
func (s *Store) StartLogin(ctx context.Context, name, address string) (code, key string, err error) {
	if name, err = cleanName(name); err != nil {
		return "", "", err
	}
	id, key := newKey()
	code = newCode()
	return code, key, s.write(ctx, func(c *change) error {
		if err := c.exec(`DELETE FROM logins WHERE expires_at <= $1`, c.now); err != nil {
			return err
		}
		waiting, err := c.count(`SELECT COUNT(*) FROM logins`)
		if err != nil {
			return err
		}
		if waiting >= maxLogins {
			return ErrCrowded
		}
		return c.exec(`INSERT INTO logins VALUES ($1, $2, $3, $4, $5, $6, $7)`, codeHash(code), hash(key), id, name, address, c.now, c.now+LoginLife.Milliseconds())
	})
}

// LoginByCode returns the machine that waits with a code.
func (s *Store) LoginByCode(ctx context.Context, code string) (Login, error) {
	return one(ctx, s.reader, scanLogin, selectLogins+`AND code_hash = $2`, s.now().UnixMilli(), codeHash(code))
}

// LoginByKey returns the machine that waits with a key.
func (s *Store) LoginByKey(ctx context.Context, key string) (Login, error) {
	return one(ctx, s.reader, scanLogin, selectLogins+`AND key_hash = $2`, s.now().UnixMilli(), hash(key))
}

// ConfirmLogin spends a code on a person's new machine. With no name, it takes the one that the machine gave.
func (s *Store) ConfirmLogin(ctx context.Context, personID, code, name string) (m Machine, err error) {
	err = s.write(ctx, func(c *change) error {
		login, err := c.takeLogin(code)
		if err != nil {
			return err
		}
		wanted, err := cleanName(cmp.Or(name, login.Name))
		if err != nil {
			return err
		}
		taken, err := all(c.ctx, c.tx, column[string], `SELECT name FROM machines`)
		if err != nil {
			return err
		}
		m = Machine{ID: login.machineID, Name: freeName(wanted, taken), CreatedAt: c.now, PersonID: personID}
		return c.insertMachine(&m, login.keyHash)
	})
	return m, err
}

// RefuseLogin spends a code on nothing.
func (s *Store) RefuseLogin(ctx context.Context, code string) error {
	return s.write(ctx, func(c *change) error {
		login, err := c.takeLogin(code)
		if err != nil {
			return err
		}
		return c.log(EventMachine, login.machineID)
	})
}

func (c *change) takeLogin(code string) (Login, error) {
	login, err := one(c.ctx, c.tx, scanLogin, selectLogins+`AND code_hash = $2`, c.now, codeHash(code))
	if err != nil {
		return login, err
	}
	return login, c.exec(`DELETE FROM logins WHERE code_hash = $1`, codeHash(code))
}
