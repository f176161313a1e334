package leantest

import (
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
)

func TestAnUncertainImageIsMalformed(t *testing.T) {
	t.Parallel()
	e := imagedDesigns["mesh"].export(t)
	const header = "// boomgate-image version 1 routers 6 words 36 bits 6\n"
	image := header + e.dump()
	allButLast := image[:len(image)-len("00\n")]
	for _, c := range []struct{ text, want string }{
		{text: "", want: ":1: the image holds no words"},
		{text: allButLast, want: ":36: the image has 35 of its 36 words"},
		{text: allButLast + "0", want: ":37: the last word is shorter"},
		{text: allButLast + "@0 00", want: "35 of its 36 words"},
		{text: allButLast + "0x\n", want: ":37: word 35 has an unknown digit"},
		{text: allButLast + "40\n", want: ":37: word 35 has more than the 6 bits"},
		{text: allButLast + "100\n", want: "more than the 6 bits"},
		{text: image + "00\n", want: ":38: the image goes past the 36 words"},
		{text: header + "@24 @0\n" + e.dump(), want: "goes past the 36 words"},
		{text: "@40 @0\n" + e.dump(), want: "word 36 is never written"},
		{text: header + "@1\n" + e.dump()[3:], want: ":3: word 0 is never written"},
		{text: image + "@1ffffff 00", want: ":38: address 33554431 is past the memory"},
		{text: image + "@100000000 00", want: "past the limit"},
		{text: image + "@0_0 00", want: ":38: an address has an underscore"},
		{text: image + "@ 0", want: "expected @ and a hex number"},
		{text: image + "@0 _0", want: "starts with an underscore"},
		{text: image + "@0 00,", want: `:38: expected a hex word, an @address or a comment, but found ","`},
		{text: image + "/ 0", want: `found "/"`},
		{text: image + "/* *\n/", want: ":38: this comment is never closed"},
		{text: "# note\n" + image, want: ":1: $readmemh would stop at #"},
		{text: "\ufeff" + image, want: "byte order mark"},
		{text: strings.ReplaceAll(image, "\n", "\r"), want: ":1: a comment ends in CR alone"},
		{text: image + header, want: ":38: a second image"},
		{text: strings.Replace(image, "version 1", "version 3", 1), want: "up to version 2"},
		{text: strings.Replace(image, "bits 6", "bits 6 mapped 1", 1), want: "where the ports of router 0 lead"},
		{text: image + "// router 0 check 0 neighbours - 1 1\n", want: "two ports for router 1"},
		{text: e.dump()[:6*len("00\n")], want: "6 of the 36 masks"},
		{text: e.dump() + "01\n", want: ":37: word 36 follows the masks"},
		{text: header + e.withBit(1, 0).dump(), want: ":3: router 0, word 1, bit 0 is set"},
		{text: header + e.withBit(1, 1).dump(), want: ":3: router 0, word 1, bit 1 is set"},
		{text: header + e.withBit(7, 1).dump(), want: ":9: router 1, word 7, bit 1 is set"},
		{text: e.withBit(1, 6).dump(), want: ":2: router 0, word 1, bit 6 is set"},
	} {
		e.check(t, c.text).want(t, malformed, c.want)
	}
}

func TestCommentsNeverOverrideWords(t *testing.T) {
	t.Parallel()
	e := imagedDesigns["static plan"].export(t)
	e.check(t, regexp.MustCompile(`(check|plan) \w+`).ReplaceAllString(e.image, "$1 0")).want(t, holds)
	// These credits of the last reservation are more than its buffer has.
	e.check(t, e.withBit(len(e.words)-2, 15).text()).want(t, doesNotHold, "too small for the OFC plan")
}

func TestThePlanOfAnImageMustBeWhole(t *testing.T) {
	t.Parallel()
	e := imagedDesigns["static plan"].export(t)
	last := len(e.words) - 1
	e.check(t, e.withBit(last, 0).text()).want(t, malformed, "count of its words")
	e.check(t, e.withBit(last-1, 40).text()).want(t, malformed, "without a working cable")
	e.check(t, e.withBit(last-1, 20).text()).want(t, malformed, "no illegal detour")
	for earlier := e.Routers*e.Routers + 1; earlier < last-1; earlier += 5 {
		e.words[last-1] = e.words[earlier]
		e.check(t, e.text()).want(t, malformed, "two words for one")
	}
	e.words = e.words[:e.Routers*e.Routers]
	e.check(t, e.dump()).want(t, doesNotHold, "the bundle has an OFC plan, and the image has none")
}

func TestAnImageMayHaveBuffersOfAnotherSize(t *testing.T) {
	t.Parallel()
	e := imagedDesigns["leased plan"].export(t)
	text := string(testenv.Must(os.ReadFile(e.bundle)))
	e.bundle = testenv.File(t, "buffer.bundle", strings.Replace(text, "\nmethod", "\nbuffer 2 1 28\nmethod", 1))
	e.check(t, e.image).want(t, doesNotHold, "other packets, buffers or flow control")

	last := len(e.words) - 1
	e.words = append(e.words[:last],
		new(big.Int).SetUint64(0xb0fb_0002_0001_001c), new(big.Int).SetUint64(0xb0fe<<48+4))
	e.check(t, e.dump()).want(t, holds)
	// The cap grows from 24 to 25, and a packet has 4 flits.
	e.check(t, e.withBit(last-1, 32).dump()).want(t, doesNotHold, "channel 2→1", "too small")
}

func TestAnImageMustBeOfTheBundlesDesign(t *testing.T) {
	t.Parallel()
	five := mesh.Spec{Routers: 5}
	larger := &route.Hardware{Buffer: 256, Packet: 2, LinkLatency: 10}
	plain := imaged{draw: generated(five, nil)}
	ring := func(lanes int) imaged {
		return imaged{draw: loaded(boomgate.ReadOptions{Routing: "dor", Lanes: lanes}, "", "ring:5")}
	}
	hyperX := func(ofc string) imaged {
		return imaged{draw: loaded(boomgate.ReadOptions{Routing: "brinr", OFC: ofc}, "", "hyperx:3x3")}
	}
	of := imagedDesigns
	for _, c := range []struct {
		bundle, image imaged
		want          string
	}{
		{bundle: plain, image: of["mesh"], want: "the image has 6 routers, and the bundle 5"},
		{bundle: plain, image: ring(2), want: "the bundle is of a full mesh's table"},
		{bundle: plain, image: of["static plan"], want: "the image has an OFC plan"},
		{bundle: of["static plan"], image: plain, want: "the bundle has an OFC plan"},
		{bundle: of["static plan"], image: imaged{draw: generated(five, larger)}, want: "other packets, buffers"},
		{bundle: imaged{draw: plain.draw, portMap: shuffledPorts(5)}, image: plain, want: "different ports"},
		{bundle: plain, image: imaged{draw: plain.draw, portMap: shuffledPorts(5)}, want: "different ports"},
		{bundle: imaged{draw: generated(mesh.Spec{Routers: 9}, nil)}, image: of["damaged mesh"], want: "channel 0→1"},
		{bundle: imaged{draw: of["mapped network"].draw}, image: of["mapped network"], want: "other cables, ports"},
		{bundle: ring(2), image: ring(4), want: "the image has 4 lanes"},
		{bundle: hyperX(""), image: hyperX("leased"), want: "the image has an OFC plan"},
		{bundle: hyperX("leased"), image: hyperX(""), want: "the bundle has an OFC plan"},
	} {
		c.bundle.export(t).check(t, c.image.export(t).image).want(t, doesNotHold, c.want)
	}

	e := of["drain"].export(t)
	e.check(t, strings.Replace(e.image, `"hashed": false`, `"hashed": true`, 1)).want(t, doesNotHold, "hash")
}

func TestAFolderIsReadByTheNumbersInItsNames(t *testing.T) {
	t.Parallel()
	e := imaged{draw: generated(mesh.Spec{Routers: 12}, nil)}.export(t)
	folder := e.save(t, "images/")
	rename := func(from, to string) {
		if err := os.Rename(filepath.Join(folder, from+".memh"), filepath.Join(folder, to+".memh")); err != nil {
			t.Fatal(err)
		}
	}
	want := func(code int, text string) {
		t.Helper()
		run(t, verifiedCheck(t, e.bundle, folder)).want(t, code, text)
	}

	rename("router09", "router9") // as text, that comes after router11
	want(holds, "assumes  port p of every router leads to router p")
	rename("router11", "router99")
	want(malformed, "the image of router 11 is missing")
	rename("router99", "router010")
	want(malformed, "router 10 has two images")
	rename("router10", "router11")
	want(malformed, "by its name router 10 would load this image of another")
}

func TestAnImageUnderTrafficIsProvedOnlyIfItIsTheRouting(t *testing.T) {
	t.Parallel()
	under := func(opt boomgate.ReadOptions, network, flows string) source {
		design := testenv.Must(boomgate.Load(t.Context(), []string{network, testenv.File(t, "flows.csv", flows)}, opt))
		return func(t *testing.T, _ *rand.Rand) *boomgate.Verification { return verified(t, design, "") }
	}
	const (
		flows   = "src,dst\nsw-0,sw-2\nsw-1,sw-3\nsw-3,sw-0\n"
		classes = "src,dst,class\nsw-0,sw-2,a\nsw-1,sw-3,b\n"
		replies = "src,dst,class,reply\nsw-0,sw-2,a,a\n"
	)
	leased := boomgate.ReadOptions{Routing: "brinr", OFC: "leased"}
	for _, c := range []struct {
		draw source
		code int
		want string
	}{
		{draw: under(dor, "mesh:4", flows), code: holds},
		{draw: under(dor, "mesh:4", replies), code: holds},
		{draw: under(dor, "ring:4", flows), code: notProved, want: "other tags"},
		{draw: under(dor, "mesh:4", classes), code: notProved, want: "one class"},
		{draw: under(boomgate.ReadOptions{Routing: "brinr"}, "hyperx:4", flows), code: notProved, want: "no table"},
		{draw: fixedSources["messages"], code: notProved, want: "one class"},
		{draw: loaded(leased, "", "hyperx:3x3"), code: notProved, want: "loans"},
	} {
		e := imaged{draw: c.draw}.export(t)
		e.check(t, e.image).want(t, c.code, c.want)
	}
}

func TestTheShapeOfAnImageMustFitItsWords(t *testing.T) {
	t.Parallel()
	e := imagedDesigns["ports of hosts"].export(t)
	for _, c := range []struct{ old, new, want string }{
		{old: `"addresses":[0,1,2]`, new: `"addresses":[0,1,3]`, want: "does not fit the network"},
		{old: `"fields":[3]`, new: `"fields":[4]`, want: "each router has 4 of 3 bits"},
		{old: `"classes":1`, new: `"classes":1,"classes":2`, want: `"classes" twice`},
		{old: `"masks":false`, new: `"masks":0`, want: `no valid "masks"`},
		{old: `"masks":false`, new: `"masks":` + strings.Repeat("[", 1000), want: "nested too deeply"},
		{old: `"hashed": false,`, new: `"hashed": false`, want: "expected } in the JSON"},
	} {
		e.check(t, strings.Replace(e.image, c.old, c.new, 1)).want(t, malformed, c.want)
	}
	e.check(t, strings.Replace(e.image, `"addresses":[0,1,2]`, `"addresses":[2,1,0]`, 1)).want(t, doesNotHold)
}

func TestAFolderNeedsEachRoutersOwnImage(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"static plan", "spread lanes"} {
		e := imagedDesigns[name].export(t)
		folder := e.save(t, "images/")
		first := string(testenv.Must(os.ReadFile(folder + "router0.memh")))
		e.check(t, first).want(t, malformed, "give a folder with those of all")

		testenv.FileIn(t, folder, "router1.memh", first)
		run(t, verifiedCheck(t, e.bundle, folder)).want(t, malformed, "router1.memh", "image of another")
		if err := os.Remove(folder + "router1.memh"); err != nil {
			t.Fatal(err)
		}
		run(t, verifiedCheck(t, e.bundle, folder)).want(t, malformed, "the image of router 1 is missing")
	}
}
