package balance

import (
	"context"
	"math"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Demand is the traffic that loads count: what the hosts of each router send to
// each address. Without a Demand, every host sends 1 to every address.
type Demand struct {
	rows map[fabric.Address][]int64 // by router; an address to which nothing is sent has no row
}

func newDemand() *Demand { return &Demand{rows: map[fabric.Address][]int64{}} }

// add sends an amount to each address of dst.
func (d *Demand) add(f *fabric.Fabric, src, dst fabric.TerminalID, amount int64) {
	to := f.Terminals()[dst]
	for i := range to.Addresses() {
		address := to.Address + fabric.Address(i)
		if d.rows[address] == nil {
			d.rows[address] = make([]int64, len(f.Routers()))
		}
		d.rows[address][f.Terminals()[src].Router] += amount
	}
}

// DemandOf counts one path for each packet that r sends or that another causes. The packets must be those of tables.
func DemandOf(r *route.Design) *Demand {
	f := r.Fabric()
	d := newDemand()
	for src, h := range r.Packets(context.Background()) {
		d.add(f, src, h.Dest, 1)
	}

	// There is a packet for each address of a destination, and each was added to all of them.
	for address, row := range d.rows {
		addresses := int64(f.Terminals()[f.Owner(address)].Addresses())
		for router := range row {
			row[router] = share(row[router], addresses)
		}
	}
	return d
}

// Flow is an amount of traffic, which is spread over the addresses of its destination.
type Flow struct {
	Src, Dst fabric.TerminalID
	Weight   float64
}

// Weighted is the Demand of some flows, with the weight that 1 stands for there.
// Weights are rounded down to about nine digits of their sum.
func Weighted(f *fabric.Fabric, flows []Flow) (d *Demand, unit float64) {
	scale := decimalScale(flows)
	amounts := make([]int64, len(flows))
	var common int64
	for i, flow := range flows {
		each := flow.Weight * scale / float64(f.Terminals()[flow.Dst].Addresses())
		// A product that falls a hair short of a whole number counts as that number.
		amounts[i] = int64(math.Nextafter(each, math.Inf(1)))
		common = gcd(common, amounts[i])
	}

	// In the largest unit that fits, loads are small numbers, and a floor rounds up further.
	// But a share of a wide cable is no whole number of that unit.
	if common == 0 || f.IsWide() || f.Capacities().ByRate() {
		common = 1
	}
	d = newDemand()
	for i, flow := range flows {
		d.add(f, flow.Src, flow.Dst, amounts[i]/common)
	}
	return d, float64(common) / scale
}

// decimalScale is a power of ten that makes the flows' weights large enough
// to be rounded to whole numbers, and leaves their sum far from overflow.
func decimalScale(flows []Flow) float64 {
	const (
		leastSum  = 1 << 28
		mostSum   = 1 << 32
		mostScale = 1e300 // short of infinity
	)
	var total float64
	for _, flow := range flows {
		total += flow.Weight
	}

	scale := 1.0
	for total > 0 && total*scale < leastSum && scale < mostScale {
		scale *= 10
	}
	for total*scale > mostSum {
		scale /= 10
	}
	return scale
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// ByRouter sums the traffic between each two routers.
// A row has the source, the destination and the amount, and the rows are in order of destination.
func (d *Demand) ByRouter(f *fabric.Fabric) [][3]int64 {
	rows := [][3]int64{}
	for dst := range fabric.RouterID(len(f.Routers())) {
		for src, amount := range d.sentTo(f, dst) {
			if amount > 0 && src != int(dst) {
				rows = append(rows, [3]int64{int64(src), int64(dst), amount})
			}
		}
	}
	return rows
}

// sentTo sums, by source router, what goes to all addresses at dst.
func (d *Demand) sentTo(f *fabric.Fabric, dst fabric.RouterID) []int64 {
	sent := make([]int64, len(f.Routers()))
	for _, id := range f.Attached(dst) {
		t := f.Terminals()[id]
		for i := range t.Addresses() {
			for src, amount := range d.rows[t.Address+fabric.Address(i)] {
				sent[src] += amount
			}
		}
	}
	return sent
}
