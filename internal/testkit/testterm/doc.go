// Package testterm gives a test a terminal, on Linux.
package testterm
