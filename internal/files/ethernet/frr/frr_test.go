package frr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/ethernet/frr"
	"github.com/boomgate/boomgate/internal/files/ethernet/show/showtest"
	"github.com/boomgate/boomgate/internal/files/ethernet/switchfile"
)

// The places in the list of formats.
const (
	asText = iota
	asJSON
)

func readAs(t testing.TB, format int, text string) (*switchfile.Switch, error) {
	sw := switchfile.New("leaf", &switchfile.Prefixes{})
	return sw, showtest.ReadAs(t, frr.Formats()[format], sw, text)
}

func TestOtherFilesAreNotClaimed(t *testing.T) {
	for _, text := range []string{
		"", "a b\nb c\n", "[]", `{"nodes":{}}`, "B 10.0.0.0/24\n", sample("kernel.json"),
		"10.0.0.0/24 via 10.1.0.1 dev swp1 proto bgp\n",
		"Codes: C - connected, S - static, K - kernel,\n",
		"C   10.0.0.0/24 is directly connected, Ethernet1\n",
		`{"10.0.0.0/24":[{"owner":"storage","protocol":"tcp"}]}`,
		`{"vrfId":0,"routes":{"10.0.0.0/24":[{"valid":true,"distance":20,"nexthops":[]}]}}`,
	} {
		if claims := showtest.Claims(frr.Formats(), text); len(claims) > 0 {
			t.Errorf("%s claims %.80q", claims[0].Kind, text)
		}
	}
}

func TestLinksOfOtherFilesAreKept(t *testing.T) {
	sw := switchfile.New("leaf", &switchfile.Prefixes{})
	sw.Links["bond1"] = switchfile.Link{Kind: switchfile.Bond, IsDown: true}
	err := showtest.ReadAs(t, frr.Formats()[asText], sw, "VRF red:\nC>* 10.0.0.0/24 is directly connected, bond1\n")
	if err != nil {
		t.Fatal(err)
	}
	showtest.Want(t, showtest.Links(sw), "bond1 bond master red down\nred vrf table red")
}

// BenchmarkLargeFiles shows that the time for a route does not grow with their number.
func BenchmarkLargeFiles(b *testing.B) {
	lines := []string{
		"B>* fd00:%x:%x::/64 [20/0] via fe80::1, swp1, weight 1, 00:00:01\n" +
			strings.Repeat("  * via fe80::2, swp2, weight 1, 00:00:01\n", 3),
		`{"fd00:%x:%x::/64":[{` + forwards + `,"nexthops":[{` + strings.Repeat(upward+"},{", 3) + upward + "}]}]}\n",
	}
	for format, line := range lines {
		for _, routes := range []int{20_000, 200_000} {
			var text strings.Builder
			for i := range routes {
				fmt.Fprintf(&text, line, i>>16, uint16(i))
			}
			b.Run(fmt.Sprint(frr.Formats()[format].Kind, "/", routes), func(b *testing.B) {
				b.SetBytes(int64(text.Len()))
				for b.Loop() {
					if sw, err := readAs(b, format, text.String()); len(sw.Routes) != routes {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func fuzz(f *testing.F, readings []reading, saved string) {
	seeds := []string{sample(saved)}
	for _, reading := range readings {
		seeds = append(seeds, reading.file+"\n")
	}
	showtest.Fuzz(f, frr.Formats(), seeds...)
}

func FuzzText(f *testing.F) { fuzz(f, textReadings, "route.txt") }

func FuzzJSON(f *testing.F) { fuzz(f, jsonReadings, "route.json") }
