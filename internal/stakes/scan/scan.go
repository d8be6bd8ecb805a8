// Package scan looks for credentials in files, and in what a commit would add.
package scan

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agentgate/internal/sys/plaintext"
	"agentgate/redact"
)

const (
	// MaxFile is the size of the largest file that is scanned, in bytes.
	MaxFile = 16 << 20
	// allowMark on a line says that its secret is meant to be there.
	allowMark = "gate:allow"
)

// A Finding is a secret's place. It never holds the secret.
type Finding struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"` // in bytes, from 1
	Name    string `json:"name"`
	Certain bool   `json:"certain"`
}

// A Result is what a scan found.
type Result struct {
	Findings []Finding `json:"findings"`
	Files    int       `json:"files"`               // how many were scanned
	TooLarge []string  `json:"too_large,omitempty"` // those over MaxFile, which were not
}

// Certain returns the findings that are not guesses.
func (r *Result) Certain() []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return !f.Certain })
}

// Path scans a file, or every plain file below a folder outside .git.
func (r *Result) Path(root string) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return r.file(root)
	}
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return &fs.PathError{Op: "scan", Path: root, Err: err}
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			return r.file(filepath.Join(root, name))
		}
		return nil
	})
}

func (r *Result) file(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.Reader(path, file)
}

// Reader scans one file's content under the given name.
func (r *Result) Reader(name string, content io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(content, MaxFile+1))
	if err != nil {
		return err
	}
	found, _ := r.examine(name, data)
	r.Findings = append(r.Findings, found...)
	return nil
}

// examine counts a file, and returns the secrets in it and its text.
func (r *Result) examine(name string, data []byte) (found []Finding, text string) {
	if text = plaintext.Decode(data); text == "" || isBinary(text) {
		return nil, ""
	}
	if len(data) > MaxFile {
		r.TooLarge = append(r.TooLarge, name)
		return nil, ""
	}
	r.Files++
	matches, offset, number := redact.Find(text), 0, 0
	for line := range strings.Lines(text) {
		number++
		allowed := len(matches) > 0 && strings.Contains(line, allowMark)
		for ; len(matches) > 0 && matches[0].Start < offset+len(line); matches = matches[1:] {
			if m := matches[0]; !allowed {
				found = append(found, Finding{name, number, m.Start - offset + 1, m.Name, m.Certain})
			}
		}
		offset += len(line)
	}
	return found, text
}

// isBinary is git's test.
func isBinary(text string) bool { return strings.Contains(text[:min(len(text), 8000)], "\x00") }
