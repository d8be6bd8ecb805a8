// Package seal encrypts what Gate keeps on disk, with AES-256-GCM.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agentgate/internal/sys/state"
)

// KeySize is the length of a key file.
const KeySize = 32

// Key reads the key in path, generating it first if there is none. It refuses
// a link, in the file's place or its folder's.
func Key(path string) ([]byte, error) {
	if err := state.MakeDir(filepath.Dir(path)); err != nil {
		return nil, err
	}
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		key := make([]byte, KeySize)
		_, _ = rand.Read(key) // never fails
		if err := state.CreateFile(path, key); !errors.Is(err, fs.ErrExist) {
			return key, err
		}
		info, err = os.Lstat(path) // another process won the race
	}
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() != KeySize {
		return nil, fmt.Errorf("%s is not a plain file of %d bytes; restore the key from a backup", path, KeySize)
	}
	return state.ReadFile(path, KeySize)
}

// New returns a cipher that picks each nonce itself: pass nil for it.
func New(key []byte) (cipher.AEAD, error) {
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
