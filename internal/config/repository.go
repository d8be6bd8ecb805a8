package config

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"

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
	var r Repository
	err = decode(data, &r)
	r.project, r.text = project, data
	if err = first([]error{err, checkVersion(r.Version), r.check(data)}); err != nil {
		r.Policy = r.withoutMisread(readRules(data))
		return r, fmt.Errorf("%s: %w", RepositoryPath(project), err)
	}
	return r, nil
}

// Text returns the file's content, which is empty if there is none.
func (r Repository) Text() string { return string(r.text) }

// TrustPath returns the file that says which policy the person has trusted for a project.
func TrustPath(project string) string {
	return state.Path("trust", fmt.Sprintf("%x", sha256.Sum256([]byte(project))))
}

func (r Repository) seal() string { return fmt.Sprintf("gate-trust 1 %x\n", sha256.Sum256(r.text)) }

// Trusted reports whether the person has trusted exactly this content in this project.
func (r Repository) Trusted() bool {
	if r.text == nil {
		return false
	}
	stored, _ := state.ReadFile(TrustPath(r.project), 1<<10)
	return string(stored) == r.seal()
}

// Trust lets the content that was read loosen the policy.
func (r Repository) Trust() error { return state.WriteFile(TrustPath(r.project), []byte(r.seal())) }
