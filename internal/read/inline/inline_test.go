package inline

import (
	"errors"
	"os"
	"strings"
	"testing"
)

type example struct {
	language   Language
	code, want string
}

// examples reads testdata/examples.txt. A line "== name" picks the language;
// each example is its code, then "--> " and what it does.
func examples(t testing.TB) (all []example) {
	data, err := os.ReadFile("testdata/examples.txt")
	if err != nil {
		t.Fatal(err)
	}
	languages := map[string]Language{"python": Python, "javascript": JavaScript, "ruby": Ruby, "perl": Perl, "php": PHP, "awk": Awk}
	var next example
	for line := range strings.Lines(string(data)) {
		if name, ok := strings.CutPrefix(line, "== "); ok {
			next.language = languages[strings.TrimSpace(name)]
			continue
		}
		code, want, done := strings.Cut(line, "-->")
		if next.code += code; done {
			next.want = strings.TrimSpace(want)
			all, next = append(all, next), example{language: next.language}
		}
	}
	return all
}

func follow(p Program) (string, error) {
	var sys recorder
	err := Read(p, &sys)
	return strings.Join(sys.events, "; "), err
}

func TestExamples(t *testing.T) {
	for _, e := range examples(t) {
		for _, code := range []string{e.code, strings.ReplaceAll(e.code, "\n", "\r\n")} {
			if got, err := follow(Program{Language: e.language, Code: code, Args: []string{"arg"}}); got != e.want || err != nil {
				t.Errorf("%s\n got %q, %v\nwant %q", code, got, err, e.want)
				break
			}
		}
	}
}

func TestPlainLeavesOutUncalledFunctions(t *testing.T) {
	code := "import os\ndef unused():\n  os.remove('a')\ndef main():\n  os.remove('b')\nif __name__ == '__main__':\n  main()\n"
	for plain, want := range map[bool]string{true: "rm b", false: "rm b; rm a"} {
		if got, _ := follow(Program{Code: code, Plain: plain}); got != want {
			t.Errorf("plain %v: got %q, want %q", plain, got, want)
		}
	}
}

func TestBounds(t *testing.T) {
	for _, code := range []string{strings.Repeat("(", 1000), strings.Repeat("not ", 1000) + "a", "s = 'exec(s)'; exec(s)"} {
		if _, err := follow(Program{Code: code}); !errors.Is(err, ErrTooComplex) {
			t.Errorf("%.20s…: got %v", code, err)
		}
	}
	// What grows without end is given up, and what follows it is still seen.
	for _, code := range []string{
		"a = 'xx'\n" + strings.Repeat("a = a + a\n", 100),
		"a = [1,2,3,4,5,6,7,8]\n" + strings.Repeat("for b in a: ", 30) + "pass\n",
		"def f(): f()\nf()\n",
	} {
		if got, err := follow(Program{Code: code + "os.remove('a')"}); got != "rm a" || err != nil {
			t.Errorf("%.20s…: got %q, %v", code, got, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range examples(f) {
		f.Add(e.code)
	}
	f.Fuzz(func(t *testing.T, code string) {
		for language := Python; language <= Awk; language++ {
			_, _ = follow(Program{Language: language, Code: code})
		}
		quoted := "x = '" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`).Replace(code) + "'"
		for _, language := range []Language{Python, JavaScript, Ruby} {
			if got, _ := follow(Program{Language: language, Code: quoted}); got != "" {
				t.Errorf("the string in %q is not taken as data: %s", quoted, got)
			}
		}
	})
}

// BenchmarkRead shows the cost per byte of programs that repeat one awkward piece.
func BenchmarkRead(b *testing.B) {
	for _, piece := range []string{"x = f(a, 'b')\n", "a.b", "'a' + ", "a, ", "for ", "<<A ", "def f ", "x => ", "[1] + ", "a[", "\\"} {
		code := strings.Repeat(piece, 1<<16/len(piece))
		b.Run(piece, func(b *testing.B) {
			b.SetBytes(int64(len(code)) * int64(Awk+1))
			for b.Loop() {
				for language := Python; language <= Awk; language++ {
					_, _ = follow(Program{Language: language, Code: code})
				}
			}
		})
	}
}
