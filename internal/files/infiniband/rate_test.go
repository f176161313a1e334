package infiniband

import (
	"strings"
	"testing"
)

// Each layout has one cable between two switches, with RATE in place of its rate.
var ratedLayouts = map[Kind]string{
	NetDiscover: `Switch 2 "S-000000000000000a" # "a" base port 0 lid 1 lmc 0
[1] "S-000000000000000b"[1] # "b 1xDDR" lid 2 RATE
Switch 2 "S-000000000000000b" # "b 1xDDR" base port 0 lid 2 lmc 0
[1] "S-000000000000000a"[1] # "a" lid 1 RATE
`,
	PortList: `SW 1 1 0x000000000000000a RATE - SW 2 1 0x000000000000000b ( 'a' - 'b' )
SW 2 1 0x000000000000000b RATE - SW 1 1 0x000000000000000a ( 'b' - 'a' )
`,
	LinkInfo: `Switch: 0x000000000000000a a:
 1 1[  ] ==( RATE Active/  LinkUp)==> 2 1[  ] "b" ( Could be 14.0625 Gbps)
Switch: 0x000000000000000b b:
 2 1[  ] ==( RATE Active/  LinkUp)==> 1 1[  ] "a" ( )
`,
	SubnetList: listedSwitch("a") + listedSwitch("b") + "RATE\n" + listedSwitch("b") + listedSwitch("a") + "RATE\n",
}

func listedSwitch(digit string) string {
	const group = "{ SW Ports:02 SystemGUID:# NodeGUID:# PortGUID:# VenID:000000 DevID:0000 Rev:00 {#} LID:# PN:01 } "
	return strings.ReplaceAll(group, "#", digit)
}

func ratedTopology(t *testing.T, kind Kind, rate string) *topology {
	t.Helper()
	read, err := readTopology(kind, "file", strings.NewReader(strings.ReplaceAll(ratedLayouts[kind], "RATE", rate)))
	if err != nil {
		t.Fatalf("%s with %q: %v", kind, rate, err)
	}
	return read
}

func rateOfTheCable(read *topology) string {
	if rates := read.stations[0xa].rates; rates != nil {
		return rates[1].String()
	}
	return "none"
}

func TestEveryLayoutGivesRates(t *testing.T) {
	for kind, rates := range map[Kind]map[string]string{
		NetDiscover: {
			"4xNDR": "4xNDR", "12xXDR": "12xXDR", "2xHDR": "2xHDR", "4xFDR10": "4xFDR10", "8xFDR": "8xFDR",
			"1xDDR s=2 w=1 v=4": "1xDDR", "4x???": "4x???", "??xEDR": "?xEDR", "3xZDR": "none", "": "none",
		},
		PortList: {"4x QDR": "4xQDR", "12x SDR": "12xSDR", "4x FDR10": "4xFDR10", "4x ???": "4x???"},
		LinkInfo: {
			"4X           2.5 Gbps": "4xSDR", "1X 5.0 Gbps": "1xDDR", "4X 10.0 Gbps": "4xQDR",
			"4X 10.0 Gbps (FDR10)": "4xFDR10", "4X 14.0625 Gbps": "4xFDR", "4X 25.78125 Gbps": "4xEDR",
			"2X 53.125 Gbps": "2xHDR", "4X 106.25 Gbps": "4xNDR", "4X 212.5 Gbps": "4xXDR",
			"4X undefined (0)": "4x???", "": "none",
		},
		SubnetList: {
			"PHY=4x LOG=ACT SPD=2.5": "4xSDR", "PHY=12x LOG=ACT SPD=10": "12xQDR", "PHY=4x LOG=ACT SPD=25": "4xEDR",
			"PHY=4x LOG=ACT SPD=FDR10": "4xFDR10", "PHY=4x LOG=ACT SPD=100": "4xNDR", "PHY=4x LOG=ACT SPD=??": "4x???",
			"PHY=?? LOG=ACT SPD=50": "?xHDR", "": "none",
		},
	} {
		for text, want := range rates {
			if got := rateOfTheCable(ratedTopology(t, kind, text)); got != want {
				t.Errorf("%s with %q: got %s, want %s", kind, text, got, want)
			}
		}
	}
}

func TestFilesMayDifferInRates(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{a: "4xNDR", b: "4x???", want: "4xNDR"},
		{a: "4xEDR", b: "4xQDR", want: "4xEDR"},
		{a: "4xNDR", b: "1xSDR", want: "1xSDR"},
		{a: "??xHDR", b: "2xQDR", want: "2xHDR"},
		{a: "", b: "4xDDR", want: "4xDDR"},
	} {
		for _, rates := range [][2]string{{c.a, c.b}, {c.b, c.a}} {
			whole := ratedTopology(t, NetDiscover, rates[0])
			err := whole.merge(ratedTopology(t, PortList, rates[1]))
			if got := rateOfTheCable(whole); err != nil || got != c.want {
				t.Errorf("%q: got %s, %v; want %s", rates, got, err, c.want)
			}
		}
	}
}
