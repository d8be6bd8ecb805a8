package config

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
	"time"

	"agentgate/internal/sys/state"
	release "agentgate/internal/sys/version"
)

// Parsing thousands of rules takes longer than all the rest of a call. So what a large
// file was found to mean is kept in the state folder, under a hash of its content.
const (
	worthKeeping = 4 << 10
	keptFor      = 30 * 24 * time.Hour
)

// settings is what every kind of settings file is read into.
type settings[T any] interface {
	*T
	policy() *Policy
}

func (p *Policy) policy() *Policy { return p }

// parseOnce is parse, unless this release has already found the same data to be valid.
func parseOnce[T any, S settings[T]](data []byte, parse func([]byte) (T, error)) (T, error) {
	if len(data) < worthKeeping {
		return parse(data)
	}
	var kept T
	path := state.Path("parsed", fmt.Sprintf("%T-%x-%x", kept, release.String(), sha256.Sum256(data)))
	if packed, err := state.ReadFile(path, 4*maxSize); err == nil && unpack(packed, S(&kept)) {
		return kept, nil
	}
	value, err := parse(data)
	if err == nil {
		state.Prune(filepath.Dir(path), keptFor)
		_ = state.WriteFile(path, pack[T, S](value)) // without it, the next call parses again
	}
	return value, err
}

// pack writes the fields of each rule, each ended by a NUL, and then all else as JSON, which is too slow for the rules.
func pack[T any, S settings[T]](value T) (packed []byte) {
	policy := S(&value).policy()
	for _, rule := range policy.Rules {
		for _, field := range rule.fields() {
			if strings.Contains(*field, "\x00") {
				return nil
			}
			packed = append(append(packed, *field...), 0)
		}
	}
	policy.Rules = nil
	rest, _ := json.Marshal(remainder{crc32.ChecksumIEEE(packed), value}) // it holds only what TOML can
	return append(packed, rest...)
}

type remainder struct {
	Sum      uint32 // of the rules, against a file that a power cut has damaged
	Settings any
}

func unpack[T any, S settings[T]](packed []byte, into S) bool {
	end := bytes.LastIndexByte(packed, 0) + 1
	rest := remainder{Settings: into}
	into.policy().packed = string(packed[:end])
	return json.Unmarshal(packed[end:], &rest) == nil && rest.Sum == crc32.ChecksumIEEE(packed[:end])
}

// allRules yields the rules, whether they were parsed or unpacked.
func (p Policy) allRules(yield func(Rule) bool) {
	for _, rule := range p.Rules {
		if !yield(rule) {
			return
		}
	}
	for packed := p.packed; packed != ""; {
		var rule Rule
		for _, field := range rule.fields() {
			if rest, isEmpty := strings.CutPrefix(packed, "\x00"); isEmpty { // as most are, and this is quicker than a search
				packed = rest
			} else {
				*field, packed, _ = strings.Cut(packed, "\x00")
			}
		}
		if !yield(rule) {
			return
		}
	}
}
