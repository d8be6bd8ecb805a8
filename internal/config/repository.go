package config

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"

	"agentgate/internal/sys/state"
)

// A Repository is a project's .gate.toml.
type Repository struct {
	Version int `toml:"version"`
	Policy

	project string
	text    []byte
}

// RepositoryPath returns where a project's policy is.
func RepositoryPath(project string) string { return filepath.Join(project, ".gate.toml") }

// LoadRepository reads a project's policy. Like Load, it returns what it could read even with an error.
func LoadRepository(project string) (Repository, error) {
	data, err := read(RepositoryPath(project))
	if data == nil {
		return Repository{}, err
	}
	r, err := parseOnce(data, parseRepository)
	if r.project, r.text = project, data; err != nil {
		r.Policy = r.withoutMisread(readRules(data))
		return r, fmt.Errorf("%s: %w", RepositoryPath(project), err)
	}
	return r, nil
}

func parseRepository(data []byte) (r Repository, err error) {
	err = decode(data, &r)
	return r, first([]error{err, checkVersion(r.Version), r.checkOwn(data)})
}

// loadRepositories reads the policy of each tree that has one. A copy of an earlier one counts once.
func loadRepositories(trees []string) (all []Repository, problem error) {
	for _, tree := range trees {
		r, err := LoadRepository(tree)
		if problem = cmp.Or(problem, err); r.text != nil {
			all = append(slices.DeleteFunc(all, func(earlier Repository) bool { return bytes.Equal(earlier.text, r.text) }), r)
		}
	}
	return all, problem
}

// Text returns the file's content, which is empty if there is none.
func (r Repository) Text() string { return string(r.text) }

// TrustPath returns the file that says which policy the person has trusted for a project.
func TrustPath(project string) string {
	return state.Path("trust", fmt.Sprintf("%x", sha256.Sum256([]byte(project))))
}

func (r Repository) seal() string { return fmt.Sprintf("gate-trust 1 %x\n", sha256.Sum256(r.text)) }

// seals returns what the person has trusted in this project, or in its repository's main tree.
func (r Repository) seals() (stored []string) {
	for _, tree := range Trees(r.project) {
		if seal, err := state.ReadFile(TrustPath(tree), 1<<10); err == nil {
			stored = append(stored, string(seal))
		}
	}
	return stored
}

// Trusted reports whether the person has trusted exactly this content in this project.
func (r Repository) Trusted() bool { return slices.Contains(r.seals(), r.seal()) }

// LostTrust reports whether the person has trusted other content, and not this.
func (r Repository) LostTrust() bool { return len(r.seals()) > 0 && !r.Trusted() }

// LostTrustNote tells the person why a repository's rules no longer let a call through.
const LostTrustNote = ".gate.toml has changed since it was trusted, so it only tightens until the person runs gate trust again."

// Trust lets the content that was read loosen the policy.
func (r Repository) Trust() error { return state.WriteFile(TrustPath(r.project), []byte(r.seal())) }
