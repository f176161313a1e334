package balance

import (
	"context"
	"math"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Demand is the traffic that loads count: what the hosts of each router send to
// each address. Without a Demand, every host sends 1 to every address.
type Demand struct{ rows map[fabric.Address][]int64 }

func newDemand() *Demand { return &Demand{map[fabric.Address][]int64{}} }

// to is by router. It is nil if nothing is sent to the address.
func (d *Demand) to(a fabric.Address) []int64 {
	if d == nil {
		return nil
	}
	return d.rows[a]
}

// add sends an amount to each address of dst.
func (d *Demand) add(f *fabric.Fabric, src, dst fabric.TerminalID, amount int64) {
	to := f.Terminals()[dst]
	for a := to.Address; a < to.Address+fabric.Address(to.Addresses()); a++ {
		if d.rows[a] == nil {
			d.rows[a] = make([]int64, len(f.Routers()))
		}
		d.rows[a][f.Terminals()[src].Router] += amount
	}
}

// DemandOf counts one path for each packet that r sends or that another causes. The packets must be those of tables.
func DemandOf(r *route.Design) *Demand {
	f, d := r.Fabric(), newDemand()
	for src, h := range r.Packets(context.Background()) {
		d.add(f, src, h.Dest, 1)
	}
	// Each packet went to every address of its destination, and there was one for each.
	for a, row := range d.rows {
		for r := range row {
			row[r] = share(row[r], int64(f.Terminals()[f.Owner(a)].Addresses()))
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
	var total float64
	for _, flow := range flows {
		total += flow.Weight
	}
	scale := 1.0
	for total > 0 && total*scale < 1<<28 && scale < 1e300 {
		scale *= 10
	}
	for total*scale > 1<<32 {
		scale /= 10
	}
	amount := func(flow Flow) int64 {
		return int64(math.Nextafter(flow.Weight*scale/float64(f.Terminals()[flow.Dst].Addresses()), math.Inf(1)))
	}
	// In the largest unit that fits, loads are small numbers, and a floor rounds up further.
	var common int64
	for _, flow := range flows {
		for rest := amount(flow); rest != 0; {
			common, rest = rest, common%rest
		}
	}
	d = newDemand()
	if common == 0 || f.IsWide() {
		common = 1 // a share of a wide cable is no whole number
	}
	for _, flow := range flows {
		d.add(f, flow.Src, flow.Dst, amount(flow)/common)
	}
	return d, float64(common) / scale
}

// ByRouter lists, in order, the source router, the destination router and the amount of all traffic between two routers.
func (d *Demand) ByRouter(f *fabric.Fabric) [][3]int64 {
	rows := [][3]int64{}
	for dst := range fabric.RouterID(len(f.Routers())) {
		sent := make([]int64, len(f.Routers()))
		for _, id := range f.Attached(dst) {
			for t, i := f.Terminals()[id], 0; i < t.Addresses(); i++ {
				for src, amount := range d.rows[t.Address+fabric.Address(i)] {
					sent[src] += amount
				}
			}
		}
		for src, amount := range sent {
			if amount > 0 && src != int(dst) {
				rows = append(rows, [3]int64{int64(src), int64(dst), amount})
			}
		}
	}
	return rows
}
