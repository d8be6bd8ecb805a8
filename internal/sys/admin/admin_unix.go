//go:build unix

// Package admin is for writing files that hold for every user of a machine.
package admin

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Act checks that this process is an administrator's, and has it make files that every user can read.
func Act() error {
	if os.Geteuid() != 0 {
		return errors.New("needs root; run it with sudo")
	}
	syscall.Umask(0o022)
	return nil
}

// Owns checks that only an administrator can change what a path leads to.
func Owns(path string) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	for _, p := range []string{path, resolved} {
		for ; p != filepath.Dir(p); p = filepath.Dir(p) {
			if info, err := os.Stat(p); err != nil {
				return err
			} else if othersCanChange(info) {
				return fmt.Errorf("%s is not root's alone to change", p)
			}
		}
	}
	return nil
}

func othersCanChange(info fs.FileInfo) bool {
	const nobody = 65534 // which is how root's files look from inside a user namespace
	owner, mode := info.Sys().(*syscall.Stat_t), info.Mode()
	if owner.Uid != 0 && owner.Uid != nobody {
		return true
	}
	byGroup := mode&0o020 != 0 && owner.Gid != 0
	return (byGroup || mode&0o002 != 0) && mode&fs.ModeSticky == 0
}
