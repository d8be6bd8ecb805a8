package jsonedit

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
)

func parse(t *testing.T, text string) *Document {
	t.Helper()
	doc, err := Parse([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return doc
}

func TestAppendFollowsTheLayoutAndRemoveUndoesIt(t *testing.T) {
	for before, after := range map[string]string{
		"{}\n":                           "{\n  \"k\": [\n    7\n  ]\n}\n",
		`{"a":1}`:                        `{"a":1,"k": [7]}`,
		`{ "a": 1 }`:                     `{ "a": 1,"k": [7] }`,
		"{\n\t\"a\": 1\n}":               "{\n\t\"a\": 1,\n\t\"k\": [\n\t\t7\n\t]\n}",
		"{\r\n \"a\": 1\r\n}\r\n":        "{\r\n \"a\": 1,\r\n \"k\": [\r\n  7\r\n ]\r\n}\r\n",
		"{\n \"a\": 1 // why\n} // end":  "{\n \"a\": 1, // why\n \"k\": [\n  7\n ]\n} // end",
		"{\n \"a\": 1, // why\n}":        "{\n \"a\": 1, // why\n \"k\": [\n  7\n ],\n}",
		"{\n  // none yet\n}":            "{\n  // none yet\n  \"k\": [\n    7\n  ]\n}",
		"{\n \"a\": 1\n\n /* last */\n}": "{\n \"a\": 1,\n\n /* last */\n \"k\": [\n  7\n ]\n}",
	} {
		doc := parse(t, before)
		if err := doc.Append(7, "k"); err != nil || string(doc.Bytes()) != after {
			t.Errorf("%q became %q, %v; want %q", before, doc.Bytes(), err, after)
		}
		if err := doc.Remove("k"); err != nil || string(doc.Bytes()) != before {
			t.Errorf("%q came back as %q, %v", before, doc.Bytes(), err)
		}
	}
}

func TestRemoveKeepsTheCommentsBeside(t *testing.T) {
	doc := parse(t, "{\n // first\n \"a\": 1, // about a\n \"b\": 2\n}")
	if err := doc.Remove("a"); err != nil || string(doc.Bytes()) != "{\n // first\n  // about a\n \"b\": 2\n}" {
		t.Errorf("got %q, %v", doc.Bytes(), err)
	}
}

func TestTheLastOfTwoKeysCounts(t *testing.T) {
	doc := parse(t, `{"k":[1],"k":[2]}`)
	if err := doc.Append(3, "k"); err != nil || string(doc.Bytes()) != `{"k":[1],"k":[2,3]}` {
		t.Errorf("got %q, %v", doc.Bytes(), err)
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"a\": }": "line 2", "[]": "does not hold a JSON object", "{\x00}\x00": "UTF-8",
		`{"a":null}`: `"a" is not an object`, `{"a":{"b":"x"}}`: `"a.b" is not a list`,
	} {
		doc, err := Parse([]byte(text))
		if err == nil {
			err = doc.Append(1, "a", "b")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSyntaxBeyondJSON(t *testing.T) {
	for text, want := range map[string][2]bool{
		`{"url":"http://x/*"}`: {}, `{"a":[1] /**/}`: {true, false}, `{"a":[1,]}`: {false, true}, "{\"a\":1 ,\n}//": {true, true},
	} {
		doc := parse(t, text)
		if got := [2]bool{doc.HasComment(), doc.HasTrailingComma()}; got != want {
			t.Errorf("%q: comment and comma are %v, want %v", text, got, want)
		}
	}
}

// FuzzEdit checks that an addition to any document lands, and that its removal leaves the same values.
func FuzzEdit(f *testing.F) {
	for _, seed := range []string{"", `{"k":[]}`, "{\"k\":[1 /*a*/ , // b\n]}", "{//\n}", "\ufeff{\"a\":{\r\n},}", "{\"k\":[ // c \r\n 1]}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		doc, err := Parse([]byte(text))
		if err != nil {
			return
		}
		list, isList := doc.Get("k").([]any)
		had, before := doc.Has("k"), doc.Get()
		if had && !isList {
			return
		}
		path := []string{"k", strconv.Itoa(len(list))}
		if err := doc.Append("new", "k"); err != nil || doc.Get(path...) != "new" {
			t.Fatalf("got %q, %v", doc.Bytes(), err)
		}
		if !had {
			path = path[:1]
		}
		if err := doc.Remove(path...); err != nil || !reflect.DeepEqual(doc.Get(), before) {
			t.Fatalf("came back as %q, %v", doc.Bytes(), err)
		}
	})
}
