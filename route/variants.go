package route

import (
	"slices"

	"github.com/boomgate/boomgate/fabric"
)

// WithoutVariants is d as hardware that sends none of the headers of [Traits.IsVariant].
// That is less traffic under the same hops, so a proof of d holds for it.
func (d *Design) WithoutVariants() *Design {
	if d.IsVariant == nil {
		return d
	}
	return d.WithRouting(usualHeaders{Routing: d.Routing, isVariant: d.IsVariant})
}

type usualHeaders struct {
	Routing
	isVariant func(Header) bool
}

func (u usualHeaders) Headers(buf []Header, src, dst fabric.TerminalID) []Header {
	all := u.Routing.Headers(buf, src, dst)
	usual := slices.DeleteFunc(all[len(buf):], u.isVariant)
	return all[:len(buf)+len(usual)]
}
