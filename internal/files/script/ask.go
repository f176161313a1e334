package script

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// This file calls the script's functions tags and route, and checks what they return.

// askTags gives the tags in order, each once.
func (r *run) askTags(from *router) ([]int32, error) {
	answer, err := r.call(r.tags, from, r.dst)
	if err != nil {
		return nil, err
	}
	list, ok := answer.(starlark.Sequence)
	if !ok || list.Len() > maxTags {
		return nil, fmt.Errorf("tags returns a list of up to %d integers, not %s", maxTags, brief(answer))
	}

	var tags []int32
	for item := range starlark.Elements(list) {
		tag, err := starlark.AsInt32(item)
		if err != nil || tag == unread {
			return nil, fmt.Errorf("a tag is an integer that fits 31 bits, not %s", brief(item))
		}
		tags = append(tags, int32(tag))
	}
	slices.Sort(tags)
	return slices.Compact(tags), nil
}

// askRoute gives the hops of the packet in hand, each once.
func (r *run) askRoute(at *router) ([]route.Hop, error) {
	answer, err := r.call(r.route, at, r.dst, &r.packet)
	if err != nil {
		return nil, err
	}
	if one, ok := answer.(*hop); ok {
		answer = starlark.Tuple{one}
	}
	list, isList := answer.(starlark.Indexable)
	_, isText := answer.(starlark.String)
	if !isList || isText {
		return nil, fmt.Errorf("route returns a list of hops, which is empty to drop the packet, and not %s", brief(answer))
	}

	var hops []route.Hop
	for i := range list.Len() {
		item := list.Index(i)
		h, ok := item.(*hop)
		if !ok {
			return nil, fmt.Errorf("route returns a list of hops, as in [hop(router)], and this one holds %s", brief(item))
		}
		hops, err = r.appendHop(hops, at, h)
		if err != nil {
			return nil, lineError{line: h.line, error: err}
		}
	}
	return hops, nil
}

// appendHop passes over a hop that is there already, or whose cable has failed.
func (r *run) appendHop(hops []route.Hop, at *router, h *hop) ([]route.Hop, error) {
	c := r.channel(r.Fabric(), at, h.to)
	if c == fabric.NoChannel {
		if r.channel(r.net.whole, at, h.to) == fabric.NoChannel {
			return nil, fmt.Errorf("%v is no neighbour of %v", h.to, at)
		}
		r.assume("a hop of the script over a failed cable is no choice, and a packet that has no other is lost")
		return hops, nil
	}
	if h.lane < 0 || int(h.lane) >= r.lanes {
		return nil, fmt.Errorf("lane %d is out of range, as the script has lanes = %d", h.lane, r.lanes)
	}

	over := route.Over(c, fabric.Lane(h.lane))
	if slices.Contains(hops, over) {
		return hops, nil
	}
	return append(hops, over), nil
}

// channel is the first of f from one router to another, or NoChannel.
func (r *run) channel(f *fabric.Fabric, from, to *router) fabric.ChannelID {
	found := fabric.NoChannel
	first, end := f.Out(from.id)
	for c := first; c < end; c++ {
		if f.Channels()[c].To != to.id {
			continue
		}
		if found != fabric.NoChannel {
			r.assume("where several cables join two routers, the script's hop takes the lowest port")
			break
		}
		found = c
	}
	return found
}
