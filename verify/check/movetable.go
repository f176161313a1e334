package check

import (
	"context"
	"slices"

	"github.com/boomgate/boomgate/route"
)

// moveTable is all that an exhaustion needs to know of a small design. Headers are numbered as they are met.
type moveTable struct {
	headers int32
	// entering has, by buffer, the headers that a source can put into it.
	entering [smallSetSize]smallSet
	// moving has the headers that can move from one buffer to another.
	moving [smallSetSize][smallSetSize]smallSet
	// waits lists, by buffer, the ways in which the head of a worm can be blocked there.
	waits [smallSetSize][]wait
}

// wait says that packets with these headers have just these buffers to choose from.
type wait struct{ headers, buffers smallSet }

// tabulateMoves also confirms that every packet can arrive, wherever it has got to.
func tabulateMoves(ctx context.Context, w *walker) (*moveTable, error) {
	if w.buffers.Count() > smallSetSize {
		return nil, errTooLarge
	}

	t := new(moveTable)
	err := w.eachHeader(ctx, func(starts []position) ([]position, error) { return nil, t.addHeader(w, starts) })
	if err != nil {
		return nil, err
	}
	if t.headers == 0 {
		return nil, errNoTraffic
	}
	return t, nil
}

// addHeader records the moves of the packets of one header.
func (t *moveTable) addHeader(w *walker, starts []position) error {
	if t.headers == smallSetSize {
		return errTooLarge
	}
	header := t.headers
	t.headers++
	errLost := reject("a packet for terminal %d does not arrive, or is multicast", starts[0].header.Dest)

	// From an exit, a packet can leave for its terminal. In the other buffers it may have to wait.
	var exits, others smallSet
	_, err := w.walk(starts, func(p position, next []position) ([]position, error) {
		if p.isMulticast() || canBeLost(p, next) {
			return nil, errLost
		}

		ahead := buffersAmong(w, next)
		from, inBuffer := w.bufferOf(p)
		switch {
		case !inBuffer:
			t.addEntries(header, ahead)
		case some(next, position.hasArrived):
			t.addMoves(header, from, ahead)
			exits = exits.with(from)
		default:
			t.addMoves(header, from, ahead)
			t.addWait(header, from, ahead)
			others = others.with(from)
		}
		return next, nil
	})
	if err != nil {
		return err
	}

	if !t.allLeadTo(header, others, exits) {
		return errLost
	}
	return nil
}

func buffersAmong(w *walker, moves []position) smallSet {
	var buffers smallSet
	for _, q := range moves {
		if b, inBuffer := w.bufferOf(q); inBuffer {
			buffers = buffers.with(b)
		}
	}
	return buffers
}

func (t *moveTable) addEntries(header int32, into smallSet) {
	for to := range into.members {
		t.entering[to] = t.entering[to].with(header)
	}
}

func (t *moveTable) addMoves(header int32, from route.Buffer, into smallSet) {
	for to := range into.members {
		t.moving[from][to] = t.moving[from][to].with(header)
	}
}

func (t *moveTable) addWait(header int32, in route.Buffer, awaited smallSet) {
	i := slices.IndexFunc(t.waits[in], func(w wait) bool { return w.buffers == awaited })
	if i < 0 {
		t.waits[in] = append(t.waits[in], wait{headers: setOf(header), buffers: awaited})
		return
	}
	t.waits[in][i].headers = t.waits[in][i].headers.with(header)
}

// allLeadTo reports whether packets of a header have a way from each of some buffers to one of the exits.
func (t *moveTable) allLeadTo(header int32, buffers, exits smallSet) bool {
	leading := exits
	for {
		known := leading
		for from := range buffers.minus(known).members {
			for to := range known.members {
				if t.moving[from][to].has(header) {
					leading = leading.with(from)
				}
			}
		}
		if leading == known {
			return buffers.isWithin(leading)
		}
	}
}
