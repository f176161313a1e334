// Package leantest holds the checker that is proved in Lean, verified-check, against the one in Go.
// It has only tests. They build the program with lake, and skip if that is not installed.
package leantest
