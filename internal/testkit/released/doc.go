// Package released has only tests. They hold Gate to what its last release
// stored and exported, which is kept in testdata/released.
package released
