// Package meshtest makes routings of small full meshes for tests, and damages them.
package meshtest

import (
	"testing"

	"github.com/boomgate/boomgate/route"
)

// Allowing is a whole mesh with the detours for which legal holds.
func Allowing(t *testing.T, routers int, legal func(src, via, dst int) bool) *route.Table {
	t.Helper()
	linked := func(a, b int) bool { return true }
	table, err := route.FromDetours(routers, nil, linked, func(buf []int, src, dst int) []int {
		for via := range routers {
			if via != src && via != dst && legal(src, via, dst) {
				buf = append(buf, via)
			}
		}
		return buf
	})
	if err != nil {
		t.Fatal(err)
	}
	return table
}
