package store

import (
	"context"
	"database/sql"
)

// A Token reads the export, and does nothing else.
type Token struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	By        string `json:"by"` // empty for the command line
	CreatedAt int64  `json:"createdAt"`
	SeenAt    int64  `json:"seenAt"` // 0 until it is first used
}

const selectTokens = `SELECT id, name, made_by, created_at, seen_at FROM export_tokens `

func scanToken(rows *sql.Rows) (t Token, err error) {
	err = rows.Scan(&t.ID, &t.Name, &t.By, &t.CreatedAt, &t.SeenAt)
	return t, err
}

// AddToken makes an export token, whose secret cannot be recovered later. One that an admin makes ends with their role.
func (s *Store) AddToken(ctx context.Context, name string) (t Token, secret string, err error) {
	if t.Name, err = cleanName(name); err != nil {
		return t, "", err
	}
	t.ID = randomHex(6)
	secret = "gx_" + t.ID + "." + randomHex(24)
	err = s.write(ctx, func(c *change) error {
		maker := c.actor().Person
		t.By, t.CreatedAt = maker.Name, c.now
		if maker.ID != "" { // they may have lost the role since their request was admitted
			if _, err := one(c.ctx, c.tx, scanPerson, selectPeople+`WHERE id = $1 AND role = 'admin'`, maker.ID); err != nil {
				return err
			}
		}
		made, err := c.affect(`INSERT INTO export_tokens VALUES ($1, $2, $3, $4, $5, $6, 0) ON CONFLICT (name) DO NOTHING`, t.ID, t.Name, hash(secret), maker.ID, t.By, c.now)
		if err != nil {
			return err
		}
		if made == 0 {
			return invalid("there is already a token named %q; choose another name, or revoke that one", t.Name)
		}
		return c.noteToken(t.ID, t.Name, "added")
	})
	return t, secret, err
}

func (c *change) noteToken(id, name, outcome string) error {
	if err := c.recordAct(Record{Kind: "token", Target: name, Outcome: outcome}); err != nil {
		return err
	}
	return c.log(EventToken, id)
}

// TokenBySecret returns the token that has a secret, and notes that it was used.
func (s *Store) TokenBySecret(ctx context.Context, secret string) (Token, error) {
	t, err := one(ctx, s.reader, scanToken, selectTokens+`WHERE token_hash = $1`, hash(secret))
	if err != nil || s.fresh(t.SeenAt) {
		return t, err
	}
	return t, s.write(ctx, func(c *change) error {
		return c.exec(`UPDATE export_tokens SET seen_at = $1 WHERE id = $2`, c.now, t.ID)
	})
}

// Tokens lists the export tokens by name.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	return all(ctx, s.reader, scanToken, selectTokens+`ORDER BY name`)
}

// RevokeToken ends an export token.
func (s *Store) RevokeToken(ctx context.Context, id string) error {
	return s.write(ctx, func(c *change) error {
		revoked, err := c.revokeTokens("id", lookup(id))
		if err == nil && revoked == 0 {
			return ErrNotFound
		}
		return err
	})
}

func (c *change) revokeTokens(column, value string) (int, error) {
	tokens, err := all(c.ctx, c.tx, scanToken, `DELETE FROM export_tokens WHERE `+column+` = $1 RETURNING id, name, made_by, created_at, seen_at`, value)
	for i := 0; err == nil && i < len(tokens); i++ {
		err = c.noteToken(tokens[i].ID, tokens[i].Name, "revoked")
	}
	return len(tokens), err
}
