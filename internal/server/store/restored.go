package store

import "context"

// noteRestore stops the database from claiming what was true only when its copy was made.
func (s *Store) noteRestore(ctx context.Context) error {
	return s.write(ctx, func(c *change) error {
		// A machine may since have heard that a kill was lifted, so it must confirm each again.
		if err := c.exec(`UPDATE machines SET kills_heard = 0`); err != nil {
			return err
		}
		// Collectors have read records that are now lost. The clock is past their cursors, so they miss no new one.
		last, err := c.count(lastRecord)
		if err != nil {
			return err
		}
		return c.recordAfter(max(last, c.now), []Record{{Kind: "database", Outcome: "restored"}})
	})
}
