package store

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"agentgate/internal/config"
	"agentgate/internal/testkit/testhome"
	"agentgate/internal/testkit/testtree"
)

func open() *Store { return Open(config.Snapshot{}) }

func project(t testing.TB, files map[string]string) string {
	dir := filepath.Join(testhome.Empty(t), "app")
	testhome.Write(t, dir, files)
	return dir
}

// save stores some paths of dir as a call, after change has had its say.
func save(t *testing.T, s *Store, dir string, change func(*Writer, *Record), names ...string) Record {
	t.Helper()
	record, listing := NewCall("", dir, "rm"), Unbounded()
	for _, name := range names {
		testtree.Must(t, listing.AddTree(t.Context(), filepath.Join(dir, name)))
	}
	record.Entries = Sorted(listing.Entries)
	testtree.Must(t, s.Write(t.Context(), func(w *Writer) error {
		if testtree.Must(t, w.PutFiles(record.Entries)); change != nil {
			change(w, &record)
		}
		return w.PutRecord(record)
	}))
	s.Tidy(t.Context())
	return record
}

func routine(_ *Writer, r *Record) { r.Rank = Routine }

func calls() []Record {
	records, _ := open().Records(Calls)
	return records
}

func latest() Record { return calls()[len(calls())-1] }

func restore(record Record) error {
	_, err := open().Restore(context.Background(), Restoration{Record: record, As: "gate undo"})
	return err
}

func (s *Store) onDisk(t *testing.T) (size int64) {
	for _, description := range testtree.Read(t, s.dir) {
		if description[0] == '-' {
			size += int64(len(description)-len("-rw------- ")+4095) &^ 4095
		}
	}
	return size
}

func TestContentsOfEverySizeComeBack(t *testing.T) {
	files := map[string]string{}
	for _, size := range []int{0, 1, chunkSize - 1, chunkSize, chunkSize + 1, 3 * chunkSize} {
		files[fmt.Sprint("f/", size)] = strings.Repeat("0123456", size/7+1)[:size]
	}
	dir := project(t, files)
	want, record := testtree.Read(t, dir), save(t, open(), dir, nil, "f")
	testtree.Must(t, os.RemoveAll(dir+"/f"), restore(record))
	testtree.Same(t, testtree.Read(t, dir), want)
}

func TestChunksCutOffOrSwappedAreNoticed(t *testing.T) {
	const sealed = chunkSize + sealOverhead
	for name, spoil := range map[string]func([]byte) []byte{
		"cut":     func(data []byte) []byte { return data[:sealed] },
		"swapped": func(data []byte) []byte { return slices.Concat(data[sealed:2*sealed], data[:sealed], data[2*sealed:]) },
		"flipped": func(data []byte) []byte { data[100] ^= 1; return data },
	} {
		dir := project(t, map[string]string{"a": strings.Repeat("0123456", chunkSize/3)})
		entry := save(t, open(), dir, nil, "a").Entries[0]
		data, err := os.ReadFile(open().Path(objects, entry.Object))
		testtree.Must(t, err, os.WriteFile(open().Path(objects, entry.Object), spoil(data), 0o600))
		if err := open().Copy(new(bytes.Buffer), entry); err == nil || !strings.Contains(err.Error(), "missing or damaged") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestStoreKeepsItsCapAndItsAge(t *testing.T) {
	dir := project(t, nil)
	s := Open(config.Snapshot{MaxMB: 1})
	for i := range 30 {
		name := fmt.Sprint("file", i)
		testhome.Write(t, dir, map[string]string{name: strings.Repeat(name, 20<<10)})
		if save(t, s, dir, nil, name); s.onDisk(t) > 1<<20 {
			t.Fatalf("after %d calls the store has %d bytes", i+1, s.onDisk(t))
		}
		testtree.Must(t, os.Remove(filepath.Join(dir, name)))
	}
	whole := slices.DeleteFunc(calls(), func(r Record) bool { return r.Pruned })
	if len(whole) < 4 || len(calls()) != len(whole)+1 {
		t.Errorf("%d of %d records are whole", len(whole), len(calls()))
	}
	for _, record := range whole {
		testtree.Must(t, restore(record))
	}
	s.maxAge = 0
	testtree.Must(t, os.Truncate(s.Path(tallyFile), 0))
	if s.Tidy(t.Context()); len(s.Names(objects))+len(calls()) != 0 {
		t.Errorf("%v and %d records outlive their age", s.Names(objects), len(calls()))
	}
}

func TestWhatWasAskedAboutOutlivesRoutineCalls(t *testing.T) {
	dir := project(t, map[string]string{"notes/a": "small"})
	other, s := filepath.Join(filepath.Dir(dir), "other"), Open(config.Snapshot{MaxMB: 1})
	asked := save(t, s, dir, nil, "notes")
	testhome.Write(t, dir, map[string]string{"large": strings.Repeat("x", 400<<10)})
	save(t, s, dir, routine, "large")
	for i := range 6 {
		testhome.Write(t, other, map[string]string{"dump": strings.Repeat(fmt.Sprint(i), 300<<10)})
		save(t, s, other, routine, "dump")
	}
	here := slices.DeleteFunc(calls(), func(r Record) bool { return r.Project != dir })
	if len(here) != 2 || here[0].ID != asked.ID || !here[1].Pruned {
		t.Fatalf("want the asked call, and a note that a later one was pruned: %+v", here)
	}
	testtree.Must(t, restore(latest()), os.RemoveAll(dir+"/notes"), restore(here[0]))
	if !Exists(dir + "/notes/a") {
		t.Error("the small snapshot is lost")
	}
}

func TestWhatAnAbandonedSaverWroteIsCountedAndDeleted(t *testing.T) {
	dir := project(t, nil)
	s := Open(config.Snapshot{MaxMB: 1})
	save(t, s, dir, nil)
	for i := range 8 {
		testtree.Must(t, s.Write(t.Context(), func(w *Writer) error {
			_, _, err := w.put(objects, strings.NewReader(strings.Repeat(fmt.Sprint(i), 300<<10)))
			return err
		}))
		if s.Tidy(t.Context()); s.onDisk(t) > 1<<20 {
			t.Fatalf("after %d savers the store has %d bytes", i+1, s.onDisk(t))
		}
	}
}

func TestPruningSparesWhatAWriterHasNotYetRecorded(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	record := save(t, open(), dir, func(*Writer, *Record) {
		testtree.Must(t, os.Truncate(open().Path(tallyFile), 0))
		open().Tidy(t.Context())
	}, "a")
	testtree.Must(t, os.Remove(dir+"/a"), restore(record))
}

func TestFailedRestoreChangesNothing(t *testing.T) {
	for name, spoil := range map[string]func(dir string, record *Record){
		"missing or damaged": func(_ string, record *Record) {
			testtree.Must(t, os.WriteFile(open().Path(objects, record.Entries[1].Object), []byte("rot"), 0o600))
		},
		"is now a link": func(dir string, _ *Record) {
			testtree.Must(t, os.RemoveAll(dir+"/z"), os.Symlink(filepath.Dir(dir), dir+"/z"))
		},
		"unpack-objects": func(dir string, record *Record) { // fails after the files are in place
			record.Refs = []Ref{{Repo: dir, Name: "refs/heads/x", Commit: strings.Repeat("1", 40), Pack: record.Entries[0].Object}}
		},
		"git is at work": func(dir string, record *Record) {
			testhome.Git(t, dir, "init", "add a")
			testhome.Write(t, dir, map[string]string{".git/index.lock": "git's own"})
			record.Checkouts = []Checkout{{Root: dir, Staged: []Staged{{Path: "a"}}}}
		},
	} {
		dir := project(t, map[string]string{"a": "1", "z/b": "2"})
		record := save(t, open(), dir, nil, "a", "z/b")
		testhome.Write(t, dir, map[string]string{"a": "newer", "z/b": "newer"})
		spoil(dir, &record)
		want, hadLock := testtree.Read(t, dir), Exists(dir+"/.git/index.lock")
		if err := restore(record); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("error = %v, want %q", err, name)
		}
		if testtree.Same(t, testtree.Read(t, dir), want); len(calls()) != 1 || Exists(dir+"/.git/index.lock") != hadLock {
			t.Errorf("%s: %d records are left, or git's lock has changed", name, len(calls()))
		}
	}
}

func TestANewerRecordKeepsItsPlaceAndDamagedOnesArePassedOver(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	record, s := save(t, open(), dir, nil, "a"), open()
	testhome.Write(t, s.dir, map[string]string{record.Name: `{"version":3}`, "calls/empty.json": "", "calls/._x.json": "\x00\x05", tallyFile: ""})
	records, damaged := s.Records(Calls)
	if len(records) != 1 || !strings.Contains(records[0].Failure, "a newer Gate") || len(damaged) != 1 {
		t.Errorf("records = %+v, damaged = %v", records, damaged)
	}
	if s.Tidy(t.Context()); len(s.Names(objects)) != 1 {
		t.Error("the newer record's content is gone")
	}
}

func TestALostKeyIsNamed(t *testing.T) {
	dir := project(t, map[string]string{"a": "1"})
	save(t, open(), dir, nil, "a")
	testtree.Must(t, os.Remove(keyPath()))
	if _, damaged := open().Records(Calls); len(damaged) != 1 || !strings.Contains(damaged[0].Error(), keyPath()) {
		t.Errorf("damaged = %v", damaged)
	}
}

// A context that is asked whether it has ended between any two steps of a copy, and so can write at those moments.
type meddling struct {
	context.Context
	meddle func()
}

func (m meddling) Err() error {
	m.meddle()
	return nil
}

func TestADatabaseThatIsBeingWrittenIsNotCalledWhole(t *testing.T) {
	page := func(n int) string { return fmt.Sprintf("%4096d", n) }
	for _, c := range []struct {
		name, written string
		files         []string
		saved         bool
	}{
		{"the database", "app.db", []string{"app.db"}, false},
		{"its log", "app.db-wal", []string{"app.db", "app.db-wal"}, false},
		{"a journal that appears", "app.db-journal", []string{"app.db"}, false},
		{"a server's table", "pg/base/1/1259", []string{"pg/PG_VERSION", "pg/base/1/1259", "pg/pg_wal/0001"}, false},
		{"only the readers' cache", "app.db-shm", []string{"app.db", "app.db-shm"}, true},
	} {
		dir, writes := project(t, map[string]string{"other": "1"}), 0
		entries := []Entry{}
		for _, name := range append(c.files, "other") {
			testhome.Write(t, dir, map[string]string{name: page(0)})
			entry, err := Stat(filepath.Join(dir, name))
			testtree.Must(t, err)
			entries = append(entries, entry)
		}
		ctx := meddling{t.Context(), func() {
			writes++
			testhome.Write(t, dir, map[string]string{c.written: page(writes)})
			testtree.Must(t, os.Chtimes(filepath.Join(dir, c.written), time.Time{}, time.Unix(int64(writes), 1)))
		}}
		testtree.Must(t, open().Write(ctx, func(w *Writer) error { w.PutWhatFits(entries); return nil }))
		for i, entry := range entries {
			if want := c.saved || i == len(c.files); (entry.Object != "") != want || (entry.Omitted == BeingWritten) == want {
				t.Errorf("while %s is written: %+v", c.name, entry)
			}
		}
	}
}

func FuzzParseRecord(f *testing.F) {
	f.Add(`{"version":1,"entries":[{"path":"/a/\\xff","kind":"link","target":"b"}]}`)
	f.Add(`{"version":1,"entries":[{"path":"/a/../b","kind":"absent"}]}`)
	f.Add(`{"version":1,"entries":[{"path":"/a","kind":"file","object":"../../keys/ledger"}]}`)
	f.Add(`{"version":2,"lists":["../../keys/ledger"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if unescape(escape(text)) != text {
			t.Errorf("%q does not survive escaping", text)
		}
		record, _ := parseRecord([]byte(text))
		for _, entry := range record.Entries {
			if strings.Contains(entry.Path+"/", "/../") {
				t.Errorf("accepted %+v", entry)
			}
		}
		for _, name := range needs(record) {
			if strings.Contains(name, "..") {
				t.Errorf("accepted the object %q", name)
			}
		}
	})
}

func TestAnObjectThatWasCutShortIsStoredAnew(t *testing.T) {
	dir := project(t, map[string]string{"f": "work"})
	object := open().Path(objects, save(t, open(), dir, nil, "f").Entries[0].Object)
	testtree.Must(t, os.Truncate(object, 0)) // as a kill leaves it
	want, record := testtree.Read(t, dir), save(t, open(), dir, nil, "f")
	testtree.Must(t, os.Remove(dir+"/f"), restore(record))
	if got := testtree.Read(t, dir); got[dir+"/f"] != want[dir+"/f"] {
		t.Errorf("got %q, want %q", got, want)
	}
}
