//go:build !linux

package main

import "os/exec"

// peakKB returns 0: memory is measured on Linux only.
func peakKB(*exec.Cmd) int { return 0 }
