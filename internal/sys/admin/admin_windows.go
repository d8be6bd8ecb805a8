// Package admin is for writing files that hold for every user of a machine.
package admin

import (
	"errors"
	"fmt"
	"strings"

	"golang.org/x/sys/windows"
)

// Act checks that this process is an administrator's.
func Act() error {
	if !windows.GetCurrentProcessToken().IsElevated() {
		return errors.New("needs a terminal that was started with Run as administrator")
	}
	return nil
}

// Owns checks that a path is in Program Files, where only an administrator can write.
func Owns(path string) error {
	dir, err := windows.KnownFolderPath(windows.FOLDERID_ProgramFiles, 0)
	if err == nil && !strings.HasPrefix(strings.ToLower(path), strings.ToLower(dir)+`\`) {
		return fmt.Errorf("%s is not in %s", path, dir)
	}
	return err
}
