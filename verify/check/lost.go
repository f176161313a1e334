package check

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// lost: a packet can reach the wrong terminal, or get to where it never arrives.
// If an OFC plan leaves some buffer no room for an ordinary packet, none has to be named.
func lost(_ context.Context, w *walker, c *Certificate) error {
	if len(c.Packets) == 0 && w.design.Plan != nil && buffersHaveRoom(w.design) != nil {
		return nil
	}
	if len(c.Packets) != 1 || c.Packets[0].Dest == fabric.NoTerminal {
		return reject("one lost packet is needed")
	}

	packet := c.Packets[0]
	end, err := w.follow(packet)
	if err != nil {
		return err
	}
	if some(w.moves(nil, end), position.isMisdelivered) || w.circlesForEver(packet.Path) {
		return nil
	}
	return w.neverArrives(packet, end)
}

// circlesForEver reports whether a path has come back to a buffer under a steady hash, which
// picks the same hops each time round. A path through a queue does not count, as its header changes there.
func (w *walker) circlesForEver(path []route.Buffer) bool {
	if w.design.Hashing != route.SteadilyHashed || len(path) == 0 {
		return false
	}
	last := len(path) - 1
	return slices.Contains(path[:last], path[last]) && !slices.ContainsFunc(path, w.buffers.IsQueue)
}

// neverArrives confirms that no way leads from the end of a packet's path to its destination.
func (w *walker) neverArrives(packet Packet, end position) error {
	walk := w.walkRoundTrips(func(p position, next []position) ([]position, error) {
		if p.hasArrived() && !p.isMisdelivered() {
			return nil, reject("the packet from terminal %d can reach terminal %d", packet.Source, p.header.Dest)
		}
		return next, nil
	})
	_, err := walk([]position{end})
	return err
}
