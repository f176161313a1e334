package netfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/internal/textio"
)

func ns3Links(ends ...string) string {
	const rest = " 100Gbps 0.001ms 0\n"
	return strings.Join(ends, rest) + rest
}

var (
	ns3LineLinks = ns3Links("0 2", "2 3", "3 1")
	ns3Line      = "4 2 3\n2 3\n" + ns3LineLinks
	ns3Star      = "3 1 2\n0\n" + ns3Links("0 1", "0 2")
)

func TestNS3Topologies(t *testing.T) {
	const line = "22>31 31>22 0@21 1@32"
	for name, tc := range map[string]struct{ file, want string }{
		"HPCC":            {ns3Line, line},
		"early ns3-rdma":  {strings.ReplaceAll(ns3Line, "ms 0", "ms"), line},
		"PowerTCP":        {"4 2 2 3\n2 3 \n" + strings.ReplaceAll(ns3LineLinks, "100Gbps", "25000000000.0"), line},
		"Reverie":         {"4 2 2 3 25000000000 25000000000\n2 3\n" + ns3LineLinks, line},
		"an explanation":  {ns3Line + "\nFirst line: counts\n2 tiers\n...\n", line},
		"remarks":         {"# a line\n4 2 3 # counts\n2\n3\n" + ns3LineLinks, line},
		"spare hosts":     {ns3Star + ns3Links("0 3", "4 0"), "1@01 2@02"},
		"parallel cables": {"4 2 4\n2 3\n" + ns3LineLinks + ns3Links("3 2"), "22>31 23>33 31>22 33>23 0@21 1@32"},
		"SimAI": {
			"4 2 1 1 4 H100\n2 3\n" + ns3Links("0 2", "0 3", "1 2", "1 3"), "0/1@21 0/2@31 1/1@22 1/2@32",
		},
		"a GPU type of digits": {"3 2 1 0 2 4090\n0\n" + ns3Links("0 1", "0 2"), "1@01 2@02"},
	} {
		topology, err := netfile.ReadNS3("f", strings.NewReader(tc.file))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if got := wiring(topology); got != tc.want || topology.Technology() != fabric.Ethernet {
			t.Errorf("%s: got %s in %q, want %s in Ethernet", name, got, topology.Technology(), tc.want)
		}
		if !netfile.IsNS3([]byte(tc.file)) {
			t.Errorf("%s is not recognised", name)
		}
	}
}

func TestBadNS3TopologiesNameTheLine(t *testing.T) {
	for _, tc := range []struct{ file, want string }{
		{"4 2 3 1 1\n2 3\n" + ns3LineLinks, `f:1: "4 2 3 1 1" is none of`},
		{"2000000000 2 3\n2 3\n" + ns3LineLinks, "f:1: the count of nodes"},
		{"4 2000000000 3\n2 3\n" + ns3LineLinks, "f:1: the count of switches"},
		{"4 2 2000000000\n2 3\n" + ns3LineLinks, "f:1: the count of links"},
		{"4 2 2000000000 1 3 A100\n2 3\n" + ns3LineLinks, "f:1: the count of NVSwitches"},
		{"60000 2 3\n2 3\n" + ns3LineLinks, "f:1: more than the limit of 32768 hosts"},
		{"4 3 3\n1 2 3\n" + ns3LineLinks, "f:1: 4 nodes with 3 switches leave fewer than two hosts"},
		{"2 0 1\n" + ns3Links("0 1"), "f:1: no node is a switch"},
		{"5 2 3\n2 3\n" + ns3LineLinks, `f:1: the host "4" has no link`},

		{"4 2 3\n2\n", "f:2: the file ends after 1 of its 2 switches"},
		{"4 2 3\n2\n" + ns3LineLinks, "f:3: the links start after 1 of its 2 switches"},
		{"4 2 3\n2 3 1\n" + ns3LineLinks, "f:2: more switches are listed than the 2"},
		{"4 2 3\n2 2\n" + ns3LineLinks, "f:2: switch 2 is listed twice"},
		{"4 2 3\n2 4\n" + ns3LineLinks, "f:2: node"},

		{"4 2 4\n2 3\n" + ns3LineLinks, "f:5: the file ends after 3 of its 4 links"},
		{"4 2 4\n2 3\n" + ns3LineLinks + "First line: counts\n", `f:6: "First line: counts" stands after 3 of its 4`},
		{strings.TrimSuffix(ns3Line, " 0.001ms 0\n"), `f:5: "3 1 100Gbps" stands after 2 of its 3 links`},
		{strings.TrimSuffix(ns3Line, " 0\n"), "f:5: this link has 4 columns, and the first has 5"},
		{strings.Replace(ns3Line, "100Gbps", "fast", 1), "f:3:"},
		{"4 2 3\n2 3\n" + ns3Links("0 2", "2 4", "3 1"), "f:4: node"},
		{"4 2 3\n2 3\n" + ns3Links("0 2", "2 -1", "3 1"), "f:4: node"},
		{"4 2 3\n2 3\n" + ns3Links("0 2", "0 1", "3 1"), "f:4: the hosts 0 and 1 are linked"},
		{"3 1 65\n0\n" + ns3Links(slices.Repeat([]string{"0 1"}, 65)...), "f:67: host 1 has more than the limit"},

		{ns3Line + ns3Links("2 3"), "f:6: this row is beyond the 3 links"},
		{ns3Line + ns3Links("2 4"), "f:6: this row is beyond"},
		{ns3Line + "Spare:\n" + ns3Links("2 3"), "f:7: this row is beyond"},
		{ns3Line + "2", "f:6: this row is beyond"},
		{ns3Line + ns3Line, "f:6: this row is beyond"},
		{ns3Star + ns3Links("0 1"), "f:5: this row is beyond"},
		{ns3Star + ns3Links("1 3"), "f:5: this row is beyond"},
		{ns3Star + ns3Links("0 3", "3 4"), "f:6: this row is beyond"},
	} {
		_, err := netfile.ReadNS3("f", strings.NewReader(tc.file))
		wantError(t, tc.file, err, tc.want)
	}
}

func TestOtherNumbersAreNoNS3Topology(t *testing.T) {
	for _, file := range []string{
		"0 1\n1 2\n",
		"0 1 2\n1 2 3\n",
		"0 1 0.5\n1 2 0.5\n",
		"0 1 {'rate': '100Gbps'}\n1 2 {}\n",
		"0 1 2\n1 2 # 100Gbps 1us\n",
		"from to latency width\n0 1 2 2\n",
		"0 1 1 1\n1 0 0.5 1e3\n",
		strings.Repeat("0 1 2\n", textio.HeadSize/6),
	} {
		if netfile.IsNS3([]byte(file)) {
			t.Errorf("%.60q is taken for an ns-3 topology", file)
		}
	}
}

func TestNS3SwitchesMayFillTheHead(t *testing.T) {
	const switches = 20000
	head := fmt.Appendf(nil, "%d %d 2\n", switches+2, switches)
	for i := range switches {
		head = fmt.Appendf(head, "%d ", i)
	}
	if !netfile.IsNS3(head[:textio.HeadSize]) {
		t.Error("the file is not recognised")
	}
}
