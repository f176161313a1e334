// Package teratest builds TERA for tests: with its escape and without.
package teratest

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/routing/ruled"
	"github.com/boomgate/boomgate/internal/routing/tera"
	"github.com/boomgate/boomgate/route"
)

// New is TERA on fabric.FullMesh(routers, terminalsEach).
func New(routers, terminalsEach int) (route.Routing, error) {
	return onFullMesh(routers, terminalsEach, true)
}

// WithoutEscape is New with only the direct link after the first hop. It can
// deadlock, which makes it a test of whatever proves TERA.
func WithoutEscape(routers, terminalsEach int) (route.Routing, error) {
	return onFullMesh(routers, terminalsEach, false)
}

// noEscape is the rule of WithoutEscape.
type noEscape struct{ tera.Square }

func (r noEscape) Next(buf []int32, at, dst int32, atSource bool) []int32 {
	if !atSource {
		return append(buf, dst)
	}
	return r.Square.Next(buf, at, dst, atSource)
}

func onFullMesh(routers, terminalsEach int, escape bool) (route.Routing, error) {
	if err := limits.CheckMesh(routers); err != nil {
		return nil, err
	}
	f, err := fabric.FullMesh(routers, terminalsEach)
	if err != nil {
		return nil, err
	}
	if escape {
		return ruled.New(f, tera.NewSquare(routers))
	}
	return ruled.New(f, noEscape{tera.NewSquare(routers)})
}
