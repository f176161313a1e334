package infiniband

import (
	"bytes"
	"cmp"

	"github.com/boomgate/boomgate/fabric"
)

// A rate bears on no verdict, so one that cannot be read is unknown, and never fails a scan.

// speedNames has FDR10 before FDR, with which it starts.
var speedNames = [...]struct {
	name  string
	speed fabric.Speed
}{
	{name: "sdr", speed: fabric.SDR},
	{name: "ddr", speed: fabric.DDR},
	{name: "qdr", speed: fabric.QDR},
	{name: "fdr10", speed: fabric.FDR10},
	{name: "fdr", speed: fabric.FDR},
	{name: "edr", speed: fabric.EDR},
	{name: "hdr", speed: fabric.HDR},
	{name: "ndr", speed: fabric.NDR},
	{name: "xdr", speed: fabric.XDR},
}

// rateIn reads "4xNDR", "4x QDR" or "4X 25.78125 Gbps" at the start of text.
func rateIn(text []byte) fabric.Rate {
	s := scan{rest: text}
	width := s.linkWidth()
	return fabric.Rate{Width: width, Speed: s.linkSpeed()}
}

// subnetRateIn reads "PHY=4x LOG=ACT SPD=2.5".
func subnetRateIn(text []byte) fabric.Rate {
	var rate fabric.Rate
	s := scan{rest: text}
	if s.seek("phy=") {
		rate.Width = s.linkWidth()
	}
	if s.seek("spd=") {
		rate.Speed = s.linkSpeed()
	}
	return rate
}

func (s *scan) linkWidth() uint8 {
	width := s.decimal()
	s.rest = bytes.TrimLeft(s.rest, "?")
	if !s.take("x") {
		return 0
	}
	switch width {
	case 1, 2, 4, 8, 12:
		return uint8(width)
	}
	return 0
}

// linkSpeed reads a generation's name, or the Gb/s of one physical lane, which some tools round.
func (s *scan) linkSpeed() fabric.Speed {
	s.blanks()
	if len(s.rest) == 0 {
		return 0
	}
	if isDigit(s.rest[0]) {
		speed := speedOfGbps(s.decimalDigits())
		if speed == fabric.QDR && s.seek("(fdr10") {
			return fabric.FDR10
		}
		return speed
	}
	first := lower(s.rest[0])
	for _, known := range &speedNames {
		if known.name[0] == first && s.take(known.name) {
			return known.speed
		}
	}
	return 0
}

func speedOfGbps(whole int) fabric.Speed {
	switch whole {
	case 2:
		return fabric.SDR
	case 5:
		return fabric.DDR
	case 10:
		return fabric.QDR
	case 14:
		return fabric.FDR
	case 25:
		return fabric.EDR
	case 50, 53:
		return fabric.HDR
	case 100, 106:
		return fabric.NDR
	case 200, 212:
		return fabric.XDR
	}
	return 0
}

// reconciled is the rate of a cable that two lines or files give differently. A tool that is older than a cable
// understates its speed, so the faster counts. No tool misstates a width, so there the cable has trained anew,
// and the narrower counts.
func reconciled(a, b fabric.Rate) fabric.Rate {
	if a.Width > b.Width {
		a, b = b, a
	}
	if a.Width != 0 && a.Width != b.Width {
		return fabric.Rate{Width: a.Width, Speed: cmp.Or(a.Speed, b.Speed)}
	}
	return fabric.Rate{Width: b.Width, Speed: max(a.Speed, b.Speed)}
}

// noteRate keeps the rate of the cable in a port. A host's is kept by its switch.
func (s *station) noteRate(port int, rate fabric.Rate) {
	if s.typ != switchNode || rate == (fabric.Rate{}) {
		return
	}
	if port >= len(s.rates) {
		s.rates = append(s.rates, make([]fabric.Rate, max(port, s.ports)+1-len(s.rates))...)
	}
	s.rates[port] = reconciled(s.rates[port], rate)
}
