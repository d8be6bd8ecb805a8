package store

import (
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"agentgate/internal/sys/seal"
	"agentgate/internal/sys/state"
)

// An object is a content, sealed in chunks so that memory does not grow with
// its size. Its name is a keyed hash of all of it, which shows a chunk that is
// missing or out of place, and lets nobody without the key confirm a guess.
//
// An object of format 1 is not sealed, and its name is its plain SHA-256.
const (
	chunkSize    = 256 << 10
	sealOverhead = 28  // a nonce and a tag
	sealedMark   = "s" // what the name of a sealed object starts with
)

var errDamaged = errors.New("missing or damaged")

// sealedSize counts a last chunk that is shorter than the others, and may be empty.
func sealedSize(size int64) int64 { return size + (size/chunkSize+1)*sealOverhead }

type keys struct {
	cipher cipher.AEAD
	naming []byte
}

func keyPath() string { return state.KeyPath("snapshots") }

func loadKeys() (*keys, error) {
	key, err := seal.Key(keyPath())
	if err != nil {
		return nil, err
	}
	derive := func(purpose string) []byte {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(purpose))
		return mac.Sum(nil)
	}
	aead, err := seal.New(derive("sealing"))
	return &keys{aead, derive("naming")}, err
}

// A Namer works out the name of the object that would hold what is written to it.
type Namer struct {
	hash.Hash
	mark string
}

// Name returns the name for all that has been written.
func (n Namer) Name() string { return n.mark + hex.EncodeToString(n.Sum(nil)) }

func (k *keys) namer() Namer { return Namer{hmac.New(sha256.New, k.naming), sealedMark} }

// Namer returns a Namer for the names that the store gives today.
func (s *Store) Namer() (Namer, error) { return s.namerLike(sealedMark) }

func (s *Store) namerLike(object string) (Namer, error) {
	if !strings.HasPrefix(object, sealedMark) {
		return Namer{Hash: sha256.New()}, nil
	}
	keys, err := s.keys()
	if err != nil {
		return Namer{}, err
	}
	return keys.namer(), nil
}

func isObject(name string) bool { return isHash(strings.TrimPrefix(name, sealedMark)) }

func isHash(text string) bool { return len(text) >= 40 && strings.Trim(text, "0123456789abcdef") == "" }

// put stores all that r gives in a folder of the store. A content of one chunk that is there already costs no write.
func (w *Writer) put(folder string, r io.Reader) (object string, size int64, err error) {
	if w.buffer == nil {
		w.buffer, w.namer = make([]byte, 2*chunkSize+sealOverhead), w.keys.namer()
	}
	plain, sealed, namer := w.buffer[:chunkSize], w.buffer[chunkSize:chunkSize], w.namer
	namer.Reset()
	dir, err := w.folder(folder)
	if err != nil {
		return "", 0, err
	}
	spare := spare{dir: dir}
	defer spare.discard()
	for {
		n, err := fill(plain, r)
		if err = errors.Join(err, w.ctx.Err()); err != nil {
			return "", 0, err
		}
		namer.Write(plain[:n])
		size += int64(n)
		isLast := n < chunkSize
		if isLast {
			object = namer.Name()
			info, err := dir.Lstat(object)
			if err == nil && info.Size() == sealedSize(size) {
				return object, size, nil
			}
			if err != nil && spare.file == nil {
				spare.createAs(object)
			}
		}
		if err := w.spend(OnDisk(size) - spare.counted); err != nil {
			return "", 0, err
		}
		spare.counted = OnDisk(size)
		if err := spare.write(w.keys.cipher.Seal(sealed, nil, plain[:n], nil)); err != nil {
			return "", 0, err
		}
		if isLast {
			return object, size, spare.publish(object)
		}
	}
}

// fill is io.ReadFull, to which the end of r is no error.
func fill(buffer []byte, r io.Reader) (int, error) {
	n, err := io.ReadFull(r, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return n, err
}

// A spare is an object that is being written. Pruning deletes one that a kill left.
type spare struct {
	dir     *os.Root
	name    string
	file    *os.File
	final   bool // it has the object's own name already
	counted int64
}

const creating = os.O_WRONLY | os.O_CREATE | os.O_EXCL | syscall.O_NONBLOCK // or else Go sets and clears that flag, in four system calls

// createAs saves an object of one chunk its renaming, which costs as much as writing it.
// Until it is whole it is too short, so any other writer stores the object anew.
func (s *spare) createAs(object string) {
	if file, err := s.dir.OpenFile(object, creating, 0o600); err == nil {
		s.file, s.final = file, true
	}
}

func (s *spare) write(chunk []byte) (err error) {
	if s.file == nil {
		s.name = "new-" + newID() + newID()
		if s.file, err = s.dir.OpenFile(s.name, creating, 0o600); err != nil {
			return err
		}
	}
	_, err = s.file.Write(chunk)
	return err
}

func (s *spare) publish(name string) error {
	err := s.file.Close()
	if err == nil && !s.final {
		err = s.dir.Rename(s.name, name)
	}
	if err == nil {
		s.file = nil
	}
	return err
}

// discard leaves an object's own name to pruning, since another writer may have put a whole one there.
func (s *spare) discard() {
	if s.file == nil {
		return
	}
	if s.file.Close(); !s.final {
		_ = s.dir.Remove(s.name)
	}
}

// Copy writes an entry's saved content to w, and fails if it is not what was saved.
func (s *Store) Copy(w io.Writer, entry Entry) error {
	err := s.get(w, objects, entry.Object)
	if errors.Is(err, errDamaged) {
		return fmt.Errorf("the saved copy of %s is %w in %s", entry.Path, err, s.dir)
	}
	return err
}

func (s *Store) get(w io.Writer, folder, object string) error {
	namer, err := s.namerLike(object)
	if err != nil {
		return err
	}
	file, size, err := openPlain(s.Path(folder, object))
	if errors.Is(err, fs.ErrNotExist) {
		return errDamaged
	} else if err != nil {
		return err
	}
	defer file.Close()
	if w = io.MultiWriter(namer, w); namer.mark == "" {
		_, err = io.Copy(w, file)
	} else {
		err = s.unseal(w, file, size)
	}
	if err == nil && namer.Name() != object {
		return errDamaged
	}
	return err
}

func (s *Store) unseal(w io.Writer, sealed io.Reader, size int64) error {
	keys, err := s.keys()
	if err != nil {
		return err
	}
	chunk := make([]byte, min(size, chunkSize+sealOverhead))
	for {
		n, err := fill(chunk, sealed)
		if n == 0 || err != nil {
			return err
		}
		plain, err := keys.cipher.Open(chunk[:0], nil, chunk[:n], nil)
		if err != nil {
			return errDamaged
		}
		if _, err := w.Write(plain); err != nil {
			return err
		}
	}
}
