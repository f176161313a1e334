package fib

import (
	"fmt"

	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// resolveObjects gives the routes that only name a next-hop object what that does.
func resolveObjects(sw *switchfile.Switch) {
	for i := range sw.Actions {
		action := &sw.Actions[i]
		if action.Object == 0 {
			continue
		}

		members := sw.Objects[action.Object].Members
		if members == nil {
			members = []uint32{action.Object}
		} else if why := sw.Objects[action.Object].Unknown; why != "" {
			action.Unknown = fmt.Sprintf("has the nhid %d, which %s", action.Object, why)
		}
		for _, number := range members {
			addObject(action, number, sw.Objects)
		}
	}
}

// addObject takes one that is no group, as groups do not nest.
func addObject(action *switchfile.Action, number uint32, objects map[uint32]switchfile.Object) {
	object, isListed := objects[number]
	switch {
	case !isListed || object.Members != nil:
		action.Unknown = fmt.Sprintf("has the nhid %d, whose next hops are not shown", number)
	case object.Unknown != "":
		action.Unknown = fmt.Sprintf("has the nhid %d, which %s", number, object.Unknown)
	case object.IsBlackhole:
		action.Type = switchfile.Blackhole
	default:
		action.Hops = append(action.Hops, object.Hop)
	}
}
