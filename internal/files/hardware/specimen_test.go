package hardware

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/mesh"
	"github.com/boomgate/boomgate/numbering"
	"github.com/boomgate/boomgate/route"
)

// specimen is a table, with its ports kept apart from the code under test.
type specimen struct {
	table *route.Table
	ports *PortMap
	far   [][]int // by router and port
}

const leasedRouters = 10

// newSpecimen makes a plain mesh, or one with failures, shuffled ports and a plan, which has leases at one size.
func newSpecimen(t testing.TB, n int, plain bool) specimen {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	spec := mesh.Spec{Routers: n}
	ranks := testenv.Must(numbering.Build(t.Context(), enum.SRINR, n, 1))
	if !plain {
		spec.FailedCables = []mesh.Cable{{A: 0, B: 2}}
		spec.FailedRouters = []int{n - 2}
		ranks = testenv.Must(numbering.Generate(t.Context(), spec, numbering.Options{Scheme: enum.SRINR}))
	}
	s := specimen{table: testenv.Must(route.FromNumbering(ranks, spec.FailedRouters))}
	rows := "router,port,neighbour\n"
	for r := range n {
		far := random.Perm(n + 2)
		if plain {
			slices.Sort(far)
		}
		for port, to := range far {
			if to == r || to >= n {
				far[port] = none
			} else {
				rows += fmt.Sprintf("%d,%d,%d\n", r, port, to)
			}
		}
		s.far = append(s.far, far)
	}
	if plain {
		return s
	}
	s.ports = testenv.Must(ReadPortMap("ports", strings.NewReader(rows)))
	s.table = testenv.Must(s.table.WithPlan(randomPlan(s.table, random)))
	return s
}

// randomPlan reserves credits for some illegal detours, or at one size has leases.
func randomPlan(table *route.Table, random *rand.Rand) *route.Plan {
	n := table.Routers()
	plan := &route.Plan{
		Packet:      2,
		Buffer:      500,
		FlowControl: route.CutThrough,
		Buffers:     []route.ChannelBuffer{{From: 1, To: 0, Flits: 700}},
	}
	if n == leasedRouters {
		plan.Lease = route.Lease{Cap: 250, Window: 24, Idle: 26}
		return plan
	}
	for i := range n * n * n {
		src := i / n / n
		via := i / n % n
		dst := i % n
		isDetour := src != dst && table.Linked(src, via) && table.Linked(via, dst)
		if isDetour && !table.Legal(src, via, dst) && random.IntN(n) < 4 {
			plan.Reservations = append(plan.Reservations, route.Reservation{
				Src:     uint16(src),
				Via:     uint16(via),
				Dst:     uint16(dst),
				Credits: uint16(2 + random.IntN(9)),
			})
		}
	}
	return plan
}

func (s specimen) layout() *Layout { return testenv.Must(NewLayout(s.table, s.ports)) }

func written(write func(io.Writer) error) string {
	var text bytes.Buffer
	testenv.Must(0, write(&text))
	return text.String()
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}

// entries lists, for every router, destination and port: direct, detour, CRI and CRL.
func (s specimen) entries(ports int) string {
	cri, taken := map[[3]int]int{}, map[[2]int]int{}
	plan := s.table.Plan()
	for i := 0; plan != nil && i < len(plan.Reservations); i++ {
		d := plan.Reservations[i].Detour()
		credits := int(plan.Reservations[i].Credits)
		cri[[3]int{d.Src, d.Via, d.Dst}] = credits
		taken[[2]int{d.Via, d.Dst}] += credits
	}
	var text strings.Builder
	for src, far := range s.far {
		for dst := range s.far {
			for _, via := range far[:ports] {
				works := via != none && s.table.Linked(src, via)
				crl := 0
				if works && plan != nil {
					crl = plan.BufferOf(src, via) - taken[[2]int{src, via}]
				}
				direct := works && via == dst
				detour := works && s.table.Legal(src, via, dst)
				fmt.Fprintln(&text, bit(direct), bit(detour), cri[[3]int{src, via, dst}], crl)
			}
		}
	}
	return text.String()
}

// source is a module or a header whose names start with "my".
func source(write func(io.Writer, string) error) string {
	return written(func(w io.Writer) error { return write(w, "my") })
}

// runIn writes the files into a scratch folder and runs the commands there. It gives the last output.
func runIn(t *testing.T, files map[string]string, commands ...string) (folder, output string, err error) {
	folder = t.TempDir()
	for name, text := range files {
		testenv.Must(0, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666))
	}
	for i := 0; i < len(commands) && err == nil; i++ {
		words := strings.Fields(commands[i])
		if !strings.HasPrefix(words[0], "./") {
			words[0] = testenv.Program(t, words[0])
		}
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir = folder
		var text []byte
		text, err = cmd.CombinedOutput()
		output = string(text)
	}
	return folder, output, err
}

func eachSpecimen(t *testing.T, largest int, test func(*testing.T, specimen)) {
	for n, plain := range map[int]bool{2: true, leasedRouters: false, 8: true, largest: false} {
		t.Run(fmt.Sprint(n), func(t *testing.T) { test(t, newSpecimen(t, n, plain)) })
	}
}
