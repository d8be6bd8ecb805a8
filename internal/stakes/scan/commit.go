package scan

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"agentgate/internal/effect"
	"agentgate/internal/sys/git"
	"agentgate/internal/sys/plaintext"
)

// Commit returns the file:line of each certain secret that a commit would add.
// A text file that is too large to scan is an error, since it may hold one.
func Commit(repo *git.Repo, op effect.GitOp) ([]string, error) {
	var result Result
	changes, err := stagedChanges(repo, "")
	if err == nil {
		err = addUnstaged(repo, op, changes)
	}
	if err == nil {
		err = result.changes(repo, changes)
	}
	if err != nil {
		return nil, err
	}
	var places []string
	for _, f := range result.Certain() {
		places = append(places, f.File+":"+strconv.Itoa(f.Line))
	}
	places = append(places, stagedLater(repo, op)...)
	if len(result.TooLarge) > 0 {
		err = fmt.Errorf("%s is over the %d MiB that are scanned for secrets", result.TooLarge[0], MaxFile>>20)
	}
	return slices.Compact(places), err
}

// stagedLater returns those of the files that the line itself writes a credential to which the commit takes in.
func stagedLater(repo *git.Repo, op effect.GitOp) (names []string) {
	specs := pathspecs(repo.Root, op.Paths)
	for _, name := range pathspecs(repo.Root, op.Secrets) {
		listed, _ := repo.Output("ls-files", "--", name)
		added := (len(specs) > 0 || op.Untracked && len(op.Paths) == 0) && covers(specs, name)
		if listed != "" && op.Tracked || added && (op.Ignored || !isIgnored(repo, name)) {
			names = append(names, name)
		}
	}
	return names
}

func isIgnored(repo *git.Repo, name string) bool {
	cmd := repo.Command("check-ignore", "--quiet", "--", "./"+name)
	cmd.Args = slices.DeleteFunc(cmd.Args, func(arg string) bool { return arg == "--literal-pathspecs" }) // which this command refuses
	return cmd.Run() == nil
}

// Staged scans the lines that an index file adds to the last commit. With no
// name, it is the repository's own.
func (r *Result) Staged(repo *git.Repo, index string) error {
	changes, err := stagedChanges(repo, index)
	if err != nil {
		return err
	}
	return r.changes(repo, changes)
}

// A change is a file that a commit would record. It is compared as whole blobs,
// not through git diff, which a repository's attributes can blind.
type change struct {
	before string // the last commit's blob, if it has one
	staged string // the index's blob, or "" if the work tree's file will be staged
}

func (r *Result) changes(repo *git.Repo, changes map[string]change) error {
	blobs := blobReader{repo: repo}
	defer blobs.close()
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		if err := r.change(&blobs, name, changes[name]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Result) change(blobs *blobReader, name string, c change) (err error) {
	var data []byte
	if c.staged != "" {
		data, err = blobs.read(c.staged)
	} else {
		data, err = workFile(filepath.Join(blobs.repo.Root, name))
	}
	if err != nil {
		return err
	}
	found, text := r.examine(name, data)
	if len(found) > 0 && c.before != "" {
		if data, err = blobs.read(c.before); err != nil {
			return err
		}
		found = onlyAdded(found, text, plaintext.Decode(data))
	}
	r.Findings = append(r.Findings, found...)
	return nil
}

// workFile returns a file, cut one byte past MaxFile. It returns nothing for a file that is gone, a link or a submodule.
func workFile(path string) ([]byte, error) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxFile+1))
}

// onlyAdded drops the findings on lines that the old text has too.
func onlyAdded(found []Finding, text, old string) []Finding {
	known := map[string]bool{}
	for line := range strings.Lines(old) {
		known[strings.TrimSpace(line)] = true
	}
	lines := strings.Split(text, "\n")
	return slices.DeleteFunc(found, func(f Finding) bool { return known[strings.TrimSpace(lines[f.Line-1])] })
}
