package floogen

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/traffic"
	"github.com/boomgate/boomgate/route"
)

// ByMessage gives each message its part of the Routes, which may have been carried to what is left of the network.
func (n *Network) ByMessage(routes *route.Design) traffic.Network {
	if !n.config.routing.algorithm.isMirrored() {
		return traffic.Routed(routes)
	}
	return mirrored{Design: routes, config: n.config}
}

// mirrored is routes with two headers for each pair: one for requests, and one for responses.
type mirrored struct {
	*route.Design
	config *config
}

// Routing implements traffic.Network. Only the name of a message tells which way it goes.
func (m mirrored) Routing(_ context.Context, message string, _ iter.Seq[traffic.Pair]) (*route.Design, error) {
	var names []string
	for _, ch := range m.config.channels() {
		if ch.message != strings.TrimSuffix(message, multicastSuffix) {
			names = append(names, ch.message)
			continue
		}
		only := oneTag{Routing: m.Design, tag: requestTag}
		if ch.response == "" {
			only.tag = responseTag
		}
		return m.WithRouting(only), nil
	}

	routing := m.config.routing
	return nil, routing.errorf("%s routes each AXI channel in its own way, so list the traffic as messages called %s",
		routing.algorithm, strings.Join(names, ", "))
}

// oneTag is a routing with only the headers that have a tag.
type oneTag struct {
	route.Routing
	tag int32
}

func (o oneTag) Headers(buf []route.Header, src, dst fabric.TerminalID) []route.Header {
	hasOtherTag := func(h route.Header) bool { return h.Tag != o.tag }
	return append(buf, slices.DeleteFunc(o.Routing.Headers(nil, src, dst), hasOtherTag)...)
}
