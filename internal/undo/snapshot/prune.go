package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// onDisk rounds a file's size up to whole blocks, so that many small files count for what they take.
func onDisk(size int64) int64 { return (size/4096 + 1) * 4096 }

// account adds what was written to the tally in the lock file. Only when the
// store is full, or once a day, does a call pay for reading all of it.
func (s *Store) account(tally *os.File) {
	var used, pruned int64
	_, _ = fmt.Fscan(tally, &used, &pruned) // without a tally, pruning makes one
	used, s.added = used+s.added, 0
	if used > s.maxBytes || time.Since(time.Unix(pruned, 0)) > 24*time.Hour {
		used, pruned = s.prune(), time.Now().Unix()
	}
	_, _ = tally.WriteAt(fmt.Appendf(nil, "%20d %20d\n", used, pruned), 0)
}

// A unit is kept or dropped whole: one call's record, or all of a run's.
type unit struct {
	path    string
	time    time.Time
	size    int64
	objects []string
	opaque  bool // a record cannot be read, so it may need any object
}

// prune keeps the newest units that fit, deletes the rest with the content
// that only they needed, and returns the size of what is left.
func (s *Store) prune() (used int64) {
	sizes, needed := s.objectSizes(), map[string]bool{}
	full, opaque := false, false
	for i, unit := range s.units() {
		size := unit.size
		for _, object := range unit.objects {
			if !needed[object] {
				size += sizes[object]
			}
		}
		// Leaving a quarter free spares the next calls from pruning again.
		full = full || i > 0 && used+size > s.maxBytes/4*3
		if full || time.Since(unit.time) > s.maxAge {
			_ = s.remove(unit.path) // the next pruning tries again
			continue
		}
		used, opaque = used+size, opaque || unit.opaque
		for _, object := range unit.objects {
			needed[object] = true
		}
	}
	for object := range sizes {
		if !needed[object] && !opaque {
			_ = s.remove(s.objectPath(object))
		}
	}
	return used
}

func (s *Store) objectSizes() map[string]int64 {
	sizes := map[string]int64{}
	files, _ := os.ReadDir(s.objectPath(""))
	for _, file := range files {
		if info, err := file.Info(); err == nil {
			sizes[file.Name()] = onDisk(info.Size())
		}
	}
	return sizes
}

// units lists the store's units, newest first.
func (s *Store) units() (units []unit) {
	calls, _ := recordPaths(filepath.Join(s.dir, "calls"))
	for _, path := range calls {
		units = append(units, readUnit(path, []string{path}))
	}
	for _, dir := range s.runDirs() {
		notes, _ := recordPaths(dir)
		units = append(units, readUnit(dir, notes))
	}
	slices.SortFunc(units, func(a, b unit) int { return b.time.Compare(a.time) })
	return units
}

func readUnit(path string, records []string) unit {
	u := unit{path: path}
	for _, path := range records {
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		record, err := readRecord(path)
		if err != nil {
			u.opaque, record.Time = true, info.ModTime()
		}
		if u.size += onDisk(info.Size()); record.Time.After(u.time) {
			u.time = record.Time
		}
		for _, entry := range record.Entries {
			u.objects = append(u.objects, entry.Object)
		}
		for _, ref := range record.Refs {
			u.objects = append(u.objects, ref.Pack)
		}
	}
	slices.Sort(u.objects)
	u.objects = slices.Compact(u.objects)
	return u
}
