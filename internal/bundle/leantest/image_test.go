package leantest

import (
	"fmt"
	"hash/crc32"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

const damagesPerImage = 20

// imaged is a design that has an image.
type imaged struct {
	draw source
	// portMap is the text of one.
	portMap string
}

var (
	staticPlan = &route.Hardware{Buffer: 128, Packet: 2, LinkLatency: 10}
	leasedPlan = &route.Hardware{Buffer: 48, Packet: 4, LinkLatency: 10, Leased: true}
	dor        = boomgate.ReadOptions{Routing: "dor"}

	damagedMesh = mesh.Spec{Routers: 9, FailedCables: []mesh.Cable{{A: 0, B: 1}}, FailedRouters: []int{4}}
)

var imagedDesigns = map[string]imaged{
	"mesh":         {draw: generated(mesh.Spec{Routers: 6}, nil)},
	"wide mesh":    {draw: generated(mesh.Spec{Routers: 67}, leasedPlan)},
	"damaged mesh": {draw: generated(damagedMesh, nil)},
	"mapped mesh":  {draw: generated(damagedMesh, staticPlan), portMap: shuffledPorts(9)},
	"static plan":  {draw: generated(mesh.Spec{Routers: 5}, staticPlan)},
	"leased plan":  {draw: generated(mesh.Spec{Routers: 4}, leasedPlan)},
	"own ports":    {draw: loaded(boomgate.ReadOptions{Routing: "brinr"}, "", "hyperx:5")},

	"hyperx":         {draw: loaded(boomgate.ReadOptions{Routing: "brinr", Hosts: 2}, "", "hyperx:3x4")},
	"dragonfly":      {draw: loaded(boomgate.ReadOptions{Routing: "brinr"}, "", "dragonfly:3,1")},
	"ties":           {draw: loaded(dor, "", "torus:4x4")},
	"spread lanes":   {draw: loaded(boomgate.ReadOptions{Routing: "dor", Lanes: 3}, "", "ring:6")},
	"mapped network": {draw: loaded(dor, "", "ring:3"), portMap: shuffledPorts(3)},
	"fat tree":       {draw: fixedSources["fat tree"]},
	"hashed":         {draw: fixedSources["hashed"]},
	"escape":         {draw: fixedSources["escape"]},
	"drain":          {draw: fixedSources["drain"]},
	"valiant":        {draw: fixedSources["valiant"]},
	"infiniband":     {draw: fixedSources["infiniband"]},
	"ports of hosts": {draw: loaded(boomgate.ReadOptions{}, "", "testdata/formats/lookup-v3.memh")},
}

func generated(spec mesh.Spec, ofc *route.Hardware) source {
	return func(t *testing.T, _ *rand.Rand) *boomgate.Verification {
		g := testenv.Must(boomgate.Generate(t.Context(), boomgate.GenerateOptions{Spec: spec, OFC: ofc}))
		return verified(t, g.Design(), "")
	}
}

// shuffledPorts is the port map of a full mesh. It leaves some ports free.
func shuffledPorts(routers int) string {
	r := rand.New(rand.NewPCG(1, 0))
	text := "router,port,neighbour\n"
	for router := range routers {
		for neighbour, port := range r.Perm(routers + 3)[:routers] {
			if neighbour != router {
				text += fmt.Sprintf("%d,%d,%d\n", router, port, neighbour)
			}
		}
	}
	return text
}

// exported is a design's bundle, and its image.
type exported struct {
	*boomgate.Verification
	memory
	folder, bundle, image string
	options               boomgate.ExportOptions
}

func (d imaged) export(t *testing.T) *exported {
	t.Helper()
	verifiedCheck(t)
	e := &exported{Verification: d.draw(t, nil), folder: t.TempDir()}
	e.options.Format = "memh"
	if d.portMap != "" {
		e.options.PortMap = testenv.FileIn(t, e.folder, "ports.csv", d.portMap)
	}
	e.bundle = filepath.Join(e.folder, "true.bundle")
	if err := e.SaveBundle(t.Context(), e.bundle, boomgate.BundleOptions{PortMap: e.options.PortMap}); err != nil {
		t.Fatal(err)
	}
	e.image = string(testenv.Must(os.ReadFile(e.save(t, "true.memh"))))
	e.memory = memoryOf(e.image)
	return e
}

func (e *exported) save(t *testing.T, name string) (path string) {
	t.Helper()
	path = e.folder + "/" + name
	if err := e.Save(t.Context(), path, e.options); err != nil {
		t.Fatal(err)
	}
	return path
}

// check gives verified-check the bundle, and this text as its image.
func (e *exported) check(t *testing.T, image string) answer {
	t.Helper()
	found := run(t, verifiedCheck(t, e.bundle, testenv.FileIn(t, e.folder, "given.memh", image)))
	if !oneAnswer.MatchString(found.text) {
		t.Fatalf("there is more than one answer: %s", found.text)
	}
	return found
}

func (e *exported) isMesh() bool { return strings.Contains(e.comments, "boomgate-image") }

// eachImage runs a test on every design. The design's name is the seed.
func eachImage(t *testing.T, test func(*testing.T, *rand.Rand, *exported)) {
	for name, design := range imagedDesigns {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE([]byte(name))), 0)), design.export(t))
		})
	}
}

func TestATrueImageHolds(t *testing.T) {
	eachImage(t, func(t *testing.T, r *rand.Rand, e *exported) {
		verdict, _, _ := strings.Cut(run(t, verifiedCheck(t, e.bundle)).text, "\n")
		e.check(t, e.image).want(t, holds, verdict)
		e.check(t, strings.TrimSpace(strings.ReplaceAll(e.image, "\n", "\r\n"))).want(t, holds, verdict)
		e.check(t, e.comments+e.scrambled(r)).want(t, holds, verdict)
		run(t, verifiedCheck(t, e.bundle, e.save(t, "images/"))).want(t, holds, verdict)

		path := e.save(t, "again.memh")
		fromImage := verified(t, testenv.Must(boomgate.Load(t.Context(), []string{path}, boomgate.ReadOptions{})), "")
		run(t, verifiedCheck(t, saveBundle(t, fromImage), path)).want(t, holds)

		if !e.isMesh() {
			e.check(t, e.dump()).want(t, malformed, "(//:) are missing")
			return
		}
		zero := e.hex(new(big.Int)) + "\n"
		for _, dump := range []string{e.dump(), e.dump() + zero + zero + "xx\nzz\n", e.scrambled(r)} {
			e.check(t, dump).want(t, holds, verdict)
		}
	})
}

func TestAnImageOfZerosDoesNotHold(t *testing.T) {
	eachImage(t, func(t *testing.T, _ *rand.Rand, e *exported) {
		routing := e.words
		if e.isMesh() {
			routing = e.words[:e.Routers*e.Routers]
		}
		for address := range routing {
			if marksFailures := e.isMesh() && address%(e.Routers+1) == 0; !marksFailures {
				routing[address] = new(big.Int)
			}
		}
		e.check(t, e.text()).want(t, doesNotHold)
	})
}

func TestADamagedImageHoldsOnlyIfItIsSafe(t *testing.T) {
	verifiedCheck(t)
	counts := new(tally)
	t.Run("on", func(t *testing.T) {
		eachImage(t, func(t *testing.T, r *rand.Rand, e *exported) {
			for range damagesPerImage * *rounds {
				code := e.agreedCode(t, r, e.damaged(r))
				counts.Lock()
				counts.ofDamaged[code]++
				counts.Unlock()
			}
		})
	})
	t.Logf("damaged images by exit code: %v", counts.ofDamaged)
	if slices.Min(counts.ofDamaged[:notProved]) < len(imagedDesigns) {
		t.Errorf("some exit code is rare among damaged images: %v", counts.ofDamaged)
	}
}

// agreedCode is that of verified-check, however the words are written. It must square with the verifier's verdict.
func (e *exported) agreedCode(t *testing.T, r *rand.Rand, m memory) int {
	t.Helper()
	inLean := e.check(t, m.text())
	e.check(t, m.comments+m.scrambled(r)).want(t, inLean.code)
	if e.isMesh() {
		e.check(t, m.dump()).want(t, inLean.code)
	}

	path := testenv.FileIn(t, e.folder, "damaged.memh", m.text())
	design, err := boomgate.Load(t.Context(), []string{path}, boomgate.ReadOptions{})
	var inGo *boomgate.Verification
	if err == nil {
		inGo, err = boomgate.Verify(t.Context(), design, verify.Options{})
	}
	isSafe := err == nil && inGo.Verdict == verify.DeadlockFree
	switch {
	case inLean.code == holds && !isSafe:
		t.Fatalf("the image holds, and is not deadlock-free (%v):\n%s", err, m.text())
	case inLean.code == holds && e.isMesh() && int(inGo.MinPerNode) < int(e.MinPerNode):
		t.Fatalf("the image holds, with %v detours in place of %v:\n%s", inGo.MinPerNode, e.MinPerNode, m.text())
	case inLean.code == malformed && isSafe && !strings.Contains(inLean.text, "flow control"):
		// Only the Go reader takes any number but 0 for wormhole.
		t.Fatalf("the image is deadlock-free, and %s%s", inLean.text, m.text())
	}
	return inLean.code
}
