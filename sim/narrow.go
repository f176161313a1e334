package sim

import (
	"context"
	"errors"
	"slices"
)

// sends reports whether a routing that lists its pairs has one from src to dst.
func (n *network) sends(src, dst int32) bool {
	return src != dst && len(n.listed.Headers(nil, n.outside[src], n.outside[dst])) > 0
}

// narrow keeps the targets that the routing lists. Under a pattern a source still
// offers the whole load, to those that are left. A matrix keeps its weights.
func (n *network) narrow(ctx context.Context, all [][]target, wholeLoad bool) error {
	senders := 0
	silenced := 0
	dropped := false
	for src, targets := range all {
		if err := ctx.Err(); err != nil {
			return err
		}
		var kept []target
		var before, total uint64
		for _, t := range targets {
			// Shares are finer here, so that those of single terminals do not round to nothing.
			each := (t.upTo - before) << 20 / uint64(t.count)
			for dst := t.first; dst < t.first+t.count && each > 0; dst++ {
				if !n.sends(int32(src), dst) {
					dropped = true
					continue
				}
				total += each
				if dst == t.first || len(kept) == 0 || kept[len(kept)-1].first+kept[len(kept)-1].count != dst {
					kept = append(kept, target{span: span{first: dst}})
				}
				kept[len(kept)-1].count++
				kept[len(kept)-1].upTo = total
			}
			before = t.upTo
		}
		for i := range kept {
			if wholeLoad {
				kept[i].upTo = uint64(float64(kept[i].upTo) / float64(total) * wholeShare)
			} else {
				kept[i].upTo = (kept[i].upTo + 1<<19) >> 20
			}
		}
		all[src] = slices.Clip(kept)
		if kept != nil {
			senders++
		} else if targets != nil {
			silenced++
		}
	}
	switch {
	case senders == 0:
		return errors.New("the traffic joins none of the pairs that the flows or the routes list")
	case !wholeLoad && dropped:
		n.notef("rows of the matrix are not sent where the flows or the routes list no such pair")
	case wholeLoad && silenced > 0:
		n.notef("only listed pairs send: %d hosts offer the whole load, and %d have no listed destination under this traffic", senders, silenced)
	case wholeLoad:
		n.notef("only listed pairs send, and each host offers the whole load to its listed destinations")
	}
	return nil
}
