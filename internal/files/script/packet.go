package script

import (
	"go.starlark.net/starlark"

	"github.com/boomgate/boomgate/fabric"
)

// fields is a set of the fields of a packet.
type fields uint8

const (
	laneField fields = 1 << iota
	cameFromField
	tagField
	hostField
	messageField
)

// packet notes what is read of it, since the answer then holds for all that differ only in the rest.
type packet struct {
	constant
	net     *network
	message starlark.String
	read    fields
	question
}

func (*packet) String() string { return "packet" }

func (*packet) Type() string { return "packet" }

func (*packet) AttrNames() []string { return []string{"came_from", "host", "lane", "message", "tag"} }

func (p *packet) Attr(name string) (starlark.Value, error) {
	switch name {
	case "lane":
		p.read |= laneField
		return starlark.MakeInt(int(p.lane)), nil
	case "came_from":
		p.read |= cameFromField
		return p.net.routerOrNone(p.cameFrom), nil
	case "tag":
		p.read |= tagField
		return starlark.MakeInt(int(p.tag)), nil
	case "host":
		p.read |= hostField
		return starlark.MakeInt(int(p.host)), nil
	case "message":
		p.read |= messageField
		return p.message, nil
	}
	return nil, nil
}

// question is a packet at a router, for a host of the destination in hand.
type question struct {
	at, cameFrom fabric.RouterID
	tag          int32
	lane         int32
	host         int32
}

// unread stands for a field that an answer does not depend on.
const unread = -1 << 31

// only is q without the fields that were not read, and so the key of an answer.
func (q question) only(read fields) question {
	if read&laneField == 0 {
		q.lane = unread
	}
	if read&cameFromField == 0 {
		q.cameFrom = unread
	}
	if read&tagField == 0 {
		q.tag = unread
	}
	if read&hostField == 0 {
		q.host = unread
	}
	return q
}
