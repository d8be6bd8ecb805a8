package ledger

import "os"

// openNoFollow refuses a link.
func openNoFollow(path string, flag int) (*os.File, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errNotPlain(path)
	}
	return os.OpenFile(path, flag, 0o600)
}
