package workspace

import (
	"crypto/sha1" //nolint:gosec // git names its objects by it
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// maxHashed is the size of the largest file that is compared with what git has. A larger one counts as changed.
const maxHashed = 1 << 30

// digest returns the sum of what h holds and the plain file at p, or "".
func (w *Workspace) digest(h hash.Hash, p string) string {
	if info := w.lstat(p); info == nil || !info.Mode().IsRegular() || info.Size() > maxHashed || w.ctx.Err() != nil {
		return ""
	}
	file, err := os.Open(p)
	if err != nil {
		return ""
	}
	defer file.Close()
	if _, err := io.Copy(h, file); err != nil {
		return ""
	}
	return hex.EncodeToString(h.Sum(nil))
}

// holdsObject reports whether the file at p, which exists, has just the content of one of git's objects.
func (w *Workspace) holdsObject(p, object string) bool {
	h := sha256.New()
	if len(object) == 2*sha1.Size {
		h = sha1.New() //nolint:gosec // as above
	}
	fmt.Fprintf(h, "blob %d\x00", w.lstat(p).Size())
	return w.digest(h, p) == object
}

// withoutStored drops the files that Git LFS has in its store. Gate's git runs
// no filter, so to it such a file looks changed once it has been touched.
func (r *repo) withoutStored(changes []change) []change {
	_, common := r.Dirs()
	store := filepath.ToSlash(common) + "/lfs/objects"
	if r.space.lstat(store) == nil {
		return changes
	}
	return slices.DeleteFunc(changes, func(c change) bool {
		if c.code != " M" {
			return false
		}
		sum := r.space.digest(sha256.New(), c.path)
		return sum != "" && r.space.lstat(store+"/"+sum[:2]+"/"+sum[2:4]+"/"+sum) != nil
	})
}
