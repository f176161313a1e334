package fabric

import (
	"cmp"
	"strconv"
)

// Speed is a generation of InfiniBand's signalling. The zero value is unknown, and a higher one is faster.
type Speed uint8

// The speeds.
const (
	SDR Speed = iota + 1
	DDR
	QDR
	FDR10
	FDR
	EDR
	HDR
	NDR
	XDR
)

// speeds has what one physical lane carries once the line code is taken off, in Mb/s.
var speeds = [...]struct {
	name     string
	megabits int
}{
	SDR:   {name: "SDR", megabits: 2_000},
	DDR:   {name: "DDR", megabits: 4_000},
	QDR:   {name: "QDR", megabits: 8_000},
	FDR10: {name: "FDR10", megabits: 10_000},
	FDR:   {name: "FDR", megabits: 13_636},
	EDR:   {name: "EDR", megabits: 25_000},
	HDR:   {name: "HDR", megabits: 50_000},
	NDR:   {name: "NDR", megabits: 100_000},
	XDR:   {name: "XDR", megabits: 200_000},
}

// Rate is what a cable has trained at, such as 4xNDR. A part that is unknown is 0.
type Rate struct {
	Width uint8 // physical lanes
	Speed Speed
}

// Gbps is the data rate, to the nearest Gb/s. It is 0 if a part is unknown.
func (r Rate) Gbps() int {
	if r.Speed > XDR {
		return 0
	}
	return (int(r.Width)*speeds[r.Speed].megabits + 500) / 1000
}

// String spells r as ibnetdiscover does, with question marks for what is unknown.
func (r Rate) String() string {
	width, speed := "?", "???"
	if r.Width > 0 {
		width = strconv.Itoa(int(r.Width))
	}
	if SDR <= r.Speed && r.Speed <= XDR {
		speed = speeds[r.Speed].name
	}
	return width + "x" + speed
}

// compareRates orders by data rate, and of two equal ones puts the narrower first.
func compareRates(a, b Rate) int {
	return cmp.Or(cmp.Compare(a.Gbps(), b.Gbps()), cmp.Compare(a.Width, b.Width), cmp.Compare(a.Speed, b.Speed))
}

// WithRates is f with the rates of its cables, by router and port. It takes them over.
// They bear on loads alone: no verdict, simulation or written file depends on them.
func (f *Fabric) WithRates(rates [][]Rate) *Fabric {
	with := *f
	with.rates = rates
	return &with
}

// Rate is that of the cable in a port, be it to a router or to a host.
func (f *Fabric) Rate(r RouterID, p Port) Rate {
	if int(r) >= len(f.rates) || int(p) >= len(f.rates[r]) {
		return Rate{}
	}
	return f.rates[r][p]
}
