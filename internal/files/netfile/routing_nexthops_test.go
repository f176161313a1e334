package netfile

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/routing/topology"
	"github.com/boomgate/boomgate/route"
)

// lookUp tries every key in turn, the most specific first.
func lookUp(f *fabric.Fabric, rows map[match]nextHopRow, from route.Hop, dst fabric.TerminalID) []output {
	at := from.Router(f)
	inputs := []int32{int32(from.InPort(f)), anyInput}
	if from.Channel == fabric.NoChannel {
		inputs = slices.Insert(inputs, 1, anyHost)
	}
	for _, dest := range placesOf(f, dst) {
		if dest == everywhere && f.Terminals()[dst].Router == at {
			return deliver
		}
		for _, in := range inputs {
			for _, lane := range []int8{int8(from.Lane), anyLane} {
				if row, ok := rows[match{at, dest, in, lane}]; ok {
					return row.outputs
				}
			}
		}
	}
	return nil
}

func TestIndexedRowsAgreeWithPlainLookups(t *testing.T) {
	built, err := topology.Build("ring:20", topology.Options{Hosts: 2})
	if err != nil {
		t.Fatal(err)
	}
	f := built.Fabric
	var hops []route.Hop
	for c := range f.Channels() {
		hops = append(hops, route.Over(fabric.ChannelID(c), 0), route.Over(fabric.ChannelID(c), 1),
			route.AtTerminal(fabric.TerminalID(c%len(f.Hosts()))))
	}
	for seed := range uint64(24) {
		rng := rand.New(rand.NewPCG(seed, 0))
		table := &nextHops{fabric: f, rows: map[match]nextHopRow{}, lanes: 1, byInput: seed%2 == 1}
		for range 2 << (seed / 2) {
			key := match{fabric.RouterID(rng.IntN(len(f.Routers()))),
				placesOf(f, fabric.TerminalID(rng.IntN(len(f.Hosts()))))[rng.IntN(3)], anyInput, anyLane}
			if table.byInput {
				key.in, key.lane = rng.Int32N(7)+anyHost, int8(rng.IntN(3))+anyLane
			}
			table.rows[key] = nextHopRow{outputs: []output{{port: fabric.Port(rng.IntN(5))}}[:min(rng.IntN(8), 1)]}
		}
		rows := maps.Clone(table.rows)
		tables := route.ForwardingOf(table.simplified())
		isTables := tables != nil
		if isTables == table.byInput {
			t.Fatalf("seed %d: forwarding tables: %v", seed, isTables)
		}
		for _, from := range hops {
			for i, host := range f.Hosts() {
				at, dst := from.Router(f), fabric.TerminalID(i)
				want, port := lookUp(f, rows, from, dst), fabric.NoPort
				if len(want) > 0 {
					port = table.portFor(at, want[0], dst)
				}
				got := table.outputs(at, from, dst)
				if !slices.Equal(got, want) || isTables && tables.Port(at, host.Address) != port {
					t.Fatalf("seed %d: from %v to %d: %v, want %v", seed, from, dst, got, want)
				}
			}
		}
	}
}
