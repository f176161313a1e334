package balance

import (
	"context"
	"errors"
	"fmt"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/opensm"
	"github.com/boomgate/boomgate/route"
)

// ErrNoRoutes says that the search found no deadlock-free tables. That happens
// only where cables carry one direction, and does not prove that there are none.
var ErrNoRoutes = errors.New("no deadlock-free destination-based tables were found")

// Options says what Balanced may use.
type Options struct {
	// Lanes is the most lanes to use; 0 means 1. Each entry has a lane, so a packet may
	// change lanes on its way. Several are used only if that lowers the highest load.
	Lanes int
	// Internal counts the routers' own endpoints as senders and receivers.
	// They get entries either way.
	Internal bool
	Seed     uint64
	// Demand, if set, is the traffic whose load is lowered. The tables serve all pairs either way.
	Demand *Demand
	// Multicast, if set, has trees with which tables on one lane should close no cycle.
	Multicast *opensm.Trees
	// Quick takes the better of up*/down* and dimension order, with no search for ranks.
	Quick bool
}

// The work is counted, not timed, so that results do not depend on the machine.
const (
	// mostTurns bounds the arrays that have a number for each turn, at 256 MiB each.
	mostTurns = 1 << 25

	// A pass over all targets looks at targets×channels, and that size decides how much search there is time for.
	smallPass  = 1 << 19       // below this, there is time to start afresh
	mediumPass = largePass / 4 // above this, the search skips one lane if it may use two, and keeps its first floor
	largePass  = 1 << 24       // above this, every phase makes fewer passes

	// mostStarts is how often a small fabric is searched afresh.
	mostStarts = 4
)

const (
	// Up*/down* counts as nearly minimal if it adds one hop in this many to the shortest paths.
	hopsPerDetour = 50
	// Annealing stops within one path in this many of the floor: the last few are not worth the time.
	pathsPerExcess = 256
)

// UpDown computes plain up*/down* tables on one lane: no packet turns from a
// channel away from root onto one toward it. Among ways of equal length it takes
// the least loaded port. A negative root means the most central of the routers
// with most hosts. Of the options only Internal and Demand matter.
func UpDown(ctx context.Context, f *fabric.Fabric, root fabric.RouterID, opt Options) (*route.Forwarding, error) {
	n, err := newNetwork(f, opt.Internal, 1, opt.Demand)
	if err != nil {
		return nil, err
	}
	if int(root) >= n.routers {
		return nil, fmt.Errorf("there is no router %d to be the root", root)
	}
	if root < 0 {
		root = fabric.RouterID(n.defaultRoot())
	}

	s := newSearch(ctx, n, 0)
	s.startFromUpDown(n, int32(root), keepRanks)
	return s.result()
}

// Balanced computes tables whose busiest channel carries few of the paths
// between all hosts. It is never worse at that than UpDown from the default root.
// Hosts that no cables join get no entries for each other.
func Balanced(ctx context.Context, f *fabric.Fabric, opt Options) (*route.Forwarding, error) {
	if opt.Lanes < 0 || opt.Lanes > fabric.MaxLanes {
		return nil, fmt.Errorf("a routing has 1 to %d lanes, not %d", fabric.MaxLanes, opt.Lanes)
	}
	n, err := newNetwork(f, opt.Internal, 1, opt.Demand)
	if err != nil {
		return nil, err
	}
	if err := n.pinMulticast(ctx, opt); err != nil {
		return nil, err
	}
	root := n.defaultRoot()
	floors := n.newFloorSearch()
	s := newSearch(ctx, n, opt.Seed)
	s.loadFloor = floors.best.load

	s.tryFixedRanks(n, root, floors.shortestHops)
	if opt.Quick {
		return s.result()
	}

	// A tree of shortest paths goes only up and then down, as seen from its own root.
	if !n.keepsPinnedForward(n.upDown(root)) {
		root = int32(opt.Multicast.Root)
	}
	s.searchRanks(n, root, opt.Lanes)
	if s.best == nil || s.best.turns > mostTurns {
		return s.result()
	}

	// Annealing is slow, and so is kept for those who ask for more than the default.
	wantsLeastLoad := opt.Lanes > 1 || opt.Demand != nil
	if wantsLeastLoad && !s.done() {
		if s.passSize() < mediumPass {
			s.loadFloor = floors.raise(ctx, s.best.maxLoad()).load
		}
		s.anneal(s.loadFloor + s.loadFloor/pathsPerExcess)
	}

	s.shortenPaths()
	return s.result()
}

// pinMulticast is for tables on one lane, since no others can be loaded into a subnet.
func (n *network) pinMulticast(ctx context.Context, opt Options) error {
	if opt.Multicast == nil || opt.Lanes > 1 || n.turns > mostTurns {
		return nil
	}
	return n.pinGroups(ctx, []*route.Forwarding{opt.Multicast.Tables})
}

// tryFixedRanks tries the two classic routings, which need no search for ranks.
func (s *search) tryFixedRanks(n *network, root int32, shortestHops int64) {
	// Where up*/down* allows nearly all shortest paths, as on a fat tree, its ranks are hard to beat.
	s.startFromUpDown(n, root, keepRanks)
	nearlyMinimal := sum(s.load) <= shortestHops+shortestHops/hopsPerDetour
	if nearlyMinimal && !s.done() {
		s.lowerPeakLoad()
	}

	if s.done() || n.turns > mostTurns {
		return
	}
	acyclic := s.startFromLowestPorts()
	if acyclic {
		s.lowerPeakLoad()
	}
}

// searchRanks searches for ranks and routes together, on twice as many lanes each time, until the floor is met.
func (s *search) searchRanks(n *network, root int32, mostLanes int) {
	fits := func(lanes int) bool { return n.turns*lanes*lanes <= mostTurns }
	lanes := 1
	if mostLanes > 1 && s.passSize() > mediumPass && fits(2) {
		lanes = 2
	}

	for fits(lanes) && !s.done() {
		withLanes, err := newNetwork(n.fabric, n.internal, lanes, n.demand)
		if err != nil {
			return // too many channels; the best so far stands
		}
		withLanes.pinned = n.pinned // there are none under several lanes
		withLanes.trunk = n.trunk
		s.searchRanksOn(withLanes, root)
		if lanes >= mostLanes {
			return
		}
		lanes = min(2*lanes, mostLanes)
	}
}

// searchRanksOn searches on all the lanes of n.
func (s *search) searchRanksOn(n *network, root int32) {
	starts := 1
	if n.lanes == 1 {
		timeFor := smallPass / max(1, s.passSize())
		starts = min(max(1, timeFor), mostStarts)
	}

	for range starts {
		if s.done() {
			return
		}
		s.startFromUpDown(n, root, moveRanks)
		s.adaptRanks()
		s.removeBackwardTurns()
		s.lowerPeakLoad()
	}
}
