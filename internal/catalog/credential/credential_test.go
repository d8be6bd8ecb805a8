package credential

import (
	"slices"
	"strings"
	"testing"
)

func TestTheTableIsWellFormed(t *testing.T) {
	for line := range strings.Lines(table) {
		if _, entry, ok := strings.Cut(line, " "); ok && line[0] != '#' {
			if err := Entry(entry).Check(); err != nil {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
	for _, wrong := range []Entry{"login -p", "login =>", "=> p", "=> $0", "=> $x"} {
		if wrong.Check() == nil {
			t.Errorf("%q is accepted", wrong)
		}
	}
}

func TestAProgramGetsItsOwnLinesAndNoOthers(t *testing.T) {
	want := map[string][]Entry{}
	for line := range strings.Lines(table) {
		if names, entry, ok := strings.Cut(strings.TrimSpace(line), " "); ok && names != "#" {
			for name := range strings.SplitSeq(names, "|") {
				want[name] = append(want[name], Entry(entry))
			}
		}
	}
	for _, word := range append(strings.FieldsFunc(table, func(r rune) bool { return r <= ' ' || r == '|' }), "", "sql", "mysql|mysqldump", "\n") {
		if got := For(word); !slices.Equal(got, want[word]) {
			t.Errorf("%q: got %q, want %q", word, got, want[word])
		}
	}
}

func TestPlaces(t *testing.T) {
	for _, c := range []struct {
		entry      Entry
		args, want string
	}{
		{"=> -p", "-p a1 -pB2 -p=c3 -port 22 -p --quiet", "B2 c3 a1"},
		{"=> -p+", "-p shop -pabc", "abc"},
		{"=> -u:", "-su me:a1 -u me", "a1"},
		{"=> /p", "/P:a1 /p b2", "a1 b2"},
		{"login => -p", "run -p 80", ""},
		{"set -b => !-C $2", "-nb set -C 10 me a1 more", "a1"},
		{"=> $1../", "me/a1@db @dir/run.sql file=dir/x", "a1"},
		{"=> -p ...", "-p a1 ssh -p 22", "a1"},
		{"=> ^pass: $last=", "-in pass:a1 name=b2", "a1 b2"},
	} {
		args := strings.Fields(c.args)
		var got []string
		for _, place := range c.entry.Places(args) {
			value := args[place.Arg][place.From:]
			if start, end, ok := place.Part.Of(value); ok {
				got = append(got, value[start:end])
			}
		}
		if !slices.Equal(got, strings.Fields(c.want)) {
			t.Errorf("%s in %s: got %q, want %s", c.entry, c.args, got, c.want)
		}
	}
}

// Redaction cuts the arguments where an entry says, and a person may write any entry.
func FuzzPlacesLieInTheArguments(f *testing.F) {
	f.Add("set -b => !-C $2 -u: stdin", "-nb set -C 10 me a1 -u me:b2")
	f.Add("=> ^pass: $last= /p $1../ -p+ ...", "-pa1 /P:b2 pass:c3 me/d4@db")
	f.Fuzz(func(t *testing.T, entry, line string) {
		if Entry(entry).Check() != nil {
			return
		}
		args := strings.Split(line, " ")
		for _, place := range Entry(entry).Places(args) {
			if place.Arg == Stdin {
				continue
			}
			if place.Arg < 0 || place.Arg >= len(args) || place.From < 0 || place.From > len(args[place.Arg]) {
				t.Fatalf("%+v is outside %q", place, args)
			}
			value := args[place.Arg][place.From:]
			if start, end, ok := place.Part.Of(value); ok && (start > end || end > len(value)) {
				t.Errorf("%d to %d is outside %q", start, end, value)
			}
		}
	})
}
