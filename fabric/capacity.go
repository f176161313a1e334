package fabric

import (
	"cmp"
	"slices"
)

// Capacities say how much the channels carry, in proportion to each other.
// A load is counted for a channel of the capacity Unit: one flit a cycle, or the Usual rate.
type Capacities struct {
	Of   []int64 // by ChannelID
	Unit int64
	// Usual is the commonest rate if the cables between routers have several, and the capacities are then in Gb/s.
	// Otherwise it is zero, and they are in flits.
	Usual Rate
}

// ByRate reports whether the cables have several rates.
func (c Capacities) ByRate() bool { return c.Usual != Rate{} }

// Load is what so many paths on a channel amount to, rounded up.
func (c Capacities) Load(id ChannelID, paths int64) int64 {
	return (paths*c.Unit + c.Of[id] - 1) / c.Of[id]
}

// Capacities go by the rates of the cables if those differ, and else by their widths.
func (f *Fabric) Capacities() Capacities {
	c := Capacities{Of: make([]int64, len(f.channels)), Unit: 1}
	if rates := f.mixedRates(); rates != nil {
		c.Usual = commonest(rates, compareRates)
		c.Unit = int64(c.Usual.Gbps())
		for id, rate := range rates {
			c.Of[id] = int64(rate.Gbps())
		}
		return c
	}
	for id, channel := range f.channels {
		c.Of[id] = int64(channel.Flits())
	}
	return c
}

// mixedRates gives each channel a whole rate. It is nil unless they carry different amounts.
func (f *Fabric) mixedRates() []Rate {
	if !f.hasSeveralRates() {
		return nil
	}
	rates := make([]Rate, len(f.channels))
	for id, c := range f.channels {
		rates[id] = f.Rate(c.From, c.FromPort)
	}
	guess := likelyRate(rates)
	for id, rate := range rates {
		rates[id] = rate.or(guess)
	}
	if !slices.ContainsFunc(rates, func(r Rate) bool { return r.Gbps() != rates[0].Gbps() }) {
		return nil
	}
	return rates
}

// or is r with its unknown parts taken from other.
func (r Rate) or(other Rate) Rate {
	if r.Speed > XDR {
		r.Speed = 0
	}
	return Rate{Width: cmp.Or(r.Width, other.Width), Speed: cmp.Or(r.Speed, other.Speed)}
}

// likelyRate is a whole rate that stands in for what is unknown of some rates, and makes no such cable stand out.
func likelyRate(rates []Rate) Rate {
	widths := make([]uint8, len(rates))
	signalling := make([]Speed, len(rates))
	for i, r := range rates {
		widths[i] = r.Width
		signalling[i] = r.or(Rate{}).Speed
	}
	return Rate{Width: max(1, likely(widths)), Speed: max(SDR, likely(signalling))}
}

// likely is the commonest value. If that is the unknown 0, the tool was too old
// for most cables, and the few that it knew are the slow ones. So it is then the highest.
func likely[T uint8 | Speed](values []T) T {
	if len(values) == 0 {
		return 0
	}
	return cmp.Or(commonest(values, cmp.Compare[T]), slices.Max(values))
}

// commonest prefers the higher of two values that are equally common.
func commonest[T comparable](values []T, compare func(a, b T) int) T {
	counts := map[T]int{}
	var best T
	for _, v := range values {
		counts[v]++
		if cmp.Or(cmp.Compare(counts[v], counts[best]), compare(v, best)) > 0 {
			best = v
		}
	}
	return best
}
