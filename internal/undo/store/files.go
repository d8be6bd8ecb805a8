package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A unit is files that make sense only as they were at one moment: one file,
// a database with its journal, or the data folder of a database server.
type unit []*Entry

var errBeingWritten = errors.New("it is being written; stop the program that writes it")

// journalSuffixes are what SQLite and DuckDB add to a database's name for the files that complete it.
func journalSuffixes() []string { return []string{"-wal", "-journal", ".wal"} }

// sharedMemory is the suffix of SQLite's cache, which even readers change and which it rebuilds.
const sharedMemory = "-shm"

// UnitNamer returns a function that gives the paths of one unit the same name. It finds servers' folders among entries.
func UnitNamer(entries []Entry) func(path string) string {
	var servers []string
	for _, entry := range entries {
		switch filepath.Base(entry.Path) {
		case "PG_VERSION", "ibdata1", "WiredTiger":
			servers = append(servers, filepath.Dir(entry.Path))
		default:
			if number, ok := strings.CutPrefix(filepath.Base(entry.Path), "MANIFEST-"); ok && strings.Trim(number, "0123456789") == "" {
				servers = append(servers, filepath.Dir(entry.Path)) // LevelDB and its kin
			}
		}
	}
	slices.Sort(servers) // the outermost first
	return func(path string) string {
		if i := slices.IndexFunc(servers, func(dir string) bool { return Within(dir, path) }); i >= 0 {
			return servers[i]
		}
		for _, suffix := range append(journalSuffixes(), sharedMemory) {
			if database, ok := strings.CutSuffix(path, suffix); ok {
				return database
			}
		}
		return path
	}
}

// units groups the files among entries that the store is to hold, smallest first.
func units(entries []Entry) (all []unit) {
	nameOf, places := UnitNamer(entries), map[string]int{}
	for i, entry := range entries {
		if entry.Kind != File || entry.Blob != "" || entry.Omitted != "" {
			continue
		}
		name := nameOf(entry.Path)
		if _, known := places[name]; !known {
			places[name], all = len(all), append(all, nil)
		}
		all[places[name]] = append(all[places[name]], &entries[i])
	}
	slices.SortStableFunc(all, func(a, b unit) int { return cmp.Compare(a.onDisk(), b.onDisk()) })
	return all
}

// onDisk returns how much of the store the unit takes.
func (u unit) onDisk() (size int64) {
	for _, entry := range u {
		size += OnDisk(entry.Size)
	}
	return size
}

// omit marks the whole unit as not saved.
func (u unit) omit(why Omission) {
	for _, entry := range u {
		entry.Object, entry.Omitted = "", why
	}
}

// PutFiles stores the content of each file entry that lacks its Object, and stops at the first that it cannot.
func (w *Writer) PutFiles(entries []Entry) error {
	for _, unit := range units(entries) {
		if err := w.putUnit(unit); err != nil {
			return err
		}
	}
	return nil
}

// PutWhatFits stores the smallest files first, which are the likeliest to be work,
// for as long as there is room and time. It marks each of the others with the reason.
func (w *Writer) PutWhatFits(entries []Entry) {
	room := w.Room()
	for _, unit := range units(entries) {
		if room -= unit.onDisk(); room < 0 {
			unit.omit(TooLarge)
			continue
		}
		switch err := w.putUnit(unit); {
		case err == nil:
		case w.ctx.Err() != nil:
			unit.omit(TooSlow)
		case errors.Is(err, errBeingWritten):
			unit.omit(BeingWritten)
		default:
			unit.omit(Unreadable)
		}
	}
}

// putUnit copies until none of the unit's files has changed from before the copy to after it.
func (w *Writer) putUnit(unit unit) error {
	if !slices.ContainsFunc(unit, func(e *Entry) bool { return e.Object == "" }) {
		return nil
	}
	// A database is whole pages. Any other file that grows is a log, and a copy of its start is sound.
	paged := len(unit) > 1 || unit[0].Size > 0 && unit[0].Size%512 == 0
	for range 3 {
		err := w.copyUnit(unit, paged)
		if w.ctx.Err() != nil {
			return w.ctx.Err()
		}
		if unit.restat(paged) {
			continue
		}
		if err != nil || !paged || !unit.lacksJournal() {
			return err
		}
	}
	return fmt.Errorf("%s: %w", unit[0].Path, errBeingWritten)
}

func (w *Writer) copyUnit(unit unit, paged bool) error {
	for _, entry := range unit {
		if entry.Kind != File || entry.Object != "" {
			continue
		}
		if paged { // so that a write during the copy is sure to show in the stamp
			time.Sleep(min(time.Until(entry.Stamp.Settled()), 20*time.Millisecond))
		}
		if err := w.ctx.Err(); err != nil {
			return err
		}
		file, _, err := openPlain(entry.Path)
		if err != nil {
			return err
		}
		object, size, err := w.put(objects, io.LimitReader(file, entry.Size))
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
		entry.Object, entry.Size = object, size
	}
	return nil
}

// restat describes anew, without its Object, each file that has changed, and reports whether there was one.
func (u unit) restat(paged bool) (changed bool) {
	for _, entry := range u {
		now, err := Stat(entry.Path)
		same := now.Kind == entry.Kind && now.Stamp == entry.Stamp && now.Size == entry.Size
		grown := !paged && now.Kind == File && now.Size > entry.Size && now.Stamp.Inode == entry.Stamp.Inode
		copied := entry.Object != "" && (grown || strings.HasSuffix(entry.Path, sharedMemory))
		if err != nil || same || copied {
			continue
		}
		if now.IfGone = entry.IfGone; now.Kind == Special {
			now.Kind = Absent
		}
		*entry, changed = now, true
	}
	return changed
}

// lacksJournal reports whether a database has a journal that is no part of the unit.
func (u unit) lacksJournal() bool {
	database := slices.MinFunc(u, func(a, b *Entry) int { return len(a.Path) - len(b.Path) }).Path
	return slices.ContainsFunc(journalSuffixes(), func(suffix string) bool {
		return Exists(database+suffix) && !slices.ContainsFunc(u, func(e *Entry) bool { return e.Path == database+suffix })
	})
}
