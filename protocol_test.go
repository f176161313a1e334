package boomgate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/analysis/provoke"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/sim"
	"github.com/boomgate/boomgate/verify"
)

const (
	lineHosts = 4
	anyHost   = -1
	toSender  = -2
)

// messageRow is from one host or any, on a line of routers.
type messageRow struct {
	message, src, dst int
	causes            []int
}

type lineProtocol struct {
	rows  []messageRow
	class []int
}

// randomProtocol lets a message cause only later ones, and gives each a row for every host.
func randomProtocol(rng *rand.Rand) (p lineProtocol) {
	messages := 2 + rng.IntN(3)
	caused := make([]bool, messages)
	for m := range messages {
		p.class = append(p.class, rng.IntN(3))
		for src := range lineHosts {
			row := messageRow{m, src, rng.IntN(lineHosts+1) - 1, nil}
			if m == 0 && rng.IntN(2) == 0 && src > 0 {
				continue
			}
			for later := m + 1; later < messages; later++ {
				if rng.IntN(3) == 0 {
					row.causes, caused[later] = append(row.causes, later), true
				}
			}
			p.rows = append(p.rows, row)
		}
		if caused[m] && rng.IntN(2) == 0 {
			p.rows = append(p.rows[:len(p.rows)-lineHosts], messageRow{m, anyHost, toSender, p.rows[len(p.rows)-1].causes})
		}
	}
	return p
}

func (p lineProtocol) String() string {
	text := "message,src,dst,class,causes\n"
	host := func(h int) string {
		if h < 0 {
			return map[int]string{anyHost: "host-*", toSender: "sender"}[h]
		}
		return fmt.Sprint("host-", h)
	}
	for _, row := range p.rows {
		text += fmt.Sprintf("m%d,%s,%s,c%d,", row.message, host(row.src), host(row.dst), p.class[row.message])
		for _, cause := range row.causes {
			text += fmt.Sprint(" m", cause)
		}
		text += "\n"
	}
	return text
}

// deadlocks is the oracle. It follows every chain from every row, and joins the buffers that it passes.
func (p lineProtocol) deadlocks() bool {
	g, selfLoop := simple.NewDirectedGraph(), false
	buffer := func(from, to, class int) int { return (from*lineHosts+to)*8 + class } // a queue if from is to
	var send func(row messageRow, at, sender, held int)
	send = func(row messageRow, at, sender, held int) {
		for dst := range lineHosts {
			if row.dst != dst && row.dst != anyHost && (row.dst != toSender || dst != sender) {
				continue
			}
			last := held
			for here := at; dst != at; {
				next := here + min(max(dst-here, -1), 1)
				b := buffer(here, next, p.class[row.message])
				selfLoop = selfLoop || last == b
				if last >= 0 && last != b {
					g.SetEdge(g.NewEdge(simple.Node(last), simple.Node(b)))
				}
				last = b
				if here == next {
					break
				}
				here = next
			}
			for _, effect := range p.rows {
				if slices.Contains(row.causes, effect.message) && (effect.src == dst || effect.src == anyHost) {
					send(effect, dst, at, last)
				}
			}
		}
	}
	for _, row := range p.rows {
		if row.dst != toSender {
			send(row, row.src, -1, -1)
		}
	}
	_, err := topo.Sort(g)
	return selfLoop || err != nil
}

// fewestClasses tries every assignment.
func (p lineProtocol) fewestClasses() int {
	for classes := 1; ; classes++ {
		for p.class = make([]int, len(p.class)); p.class[len(p.class)-1] < classes; {
			if !p.deadlocks() {
				return classes
			}
			m := 0
			for p.class[0]++; m+1 < len(p.class) && p.class[m] == classes; m++ {
				p.class[m], p.class[m+1] = 0, p.class[m+1]+1
			}
		}
	}
}

func TestProtocolsAgreeWithTheOracleAndTheSimulator(t *testing.T) {
	seen, provoked := map[verify.Verdict]int{}, 0
	for seed := range uint64(300) {
		p := randomProtocol(rand.New(rand.NewPCG(seed, 3)))
		d, err := boomgate.Load(t.Context(), []string{fmt.Sprint("mesh:", lineHosts), testenv.File(t, "p.csv", p.String())}, boomgate.ReadOptions{Routing: "dor"})
		if err != nil && (strings.Contains(err.Error(), "no message to these hosts causes it") || strings.Contains(err.Error(), "no flow joins")) {
			continue
		}
		if err != nil {
			t.Fatal(err, p)
		}
		v, err := boomgate.Verify(t.Context(), d, verify.Options{Certificate: true, Classes: true})
		if err != nil || (v.Verdict == verify.Deadlock) != p.deadlocks() || v.Classes == nil || len(v.Classes.Groups) != p.fewestClasses() {
			t.Fatalf("seed %d: %v, %+v\n%v", seed, err, v, p)
		}
		seen[v.Verdict]++
		if seen[v.Verdict] > 25 {
			continue
		}
		c := sim.Defaults()
		c.Load = 1
		c.Buffer = 2
		c.Packet = 1 + int(seed%4)
		c.LinkLatency = 1
		c.Warmup = 0
		c.Cycles = 2000
		if v.Verdict == verify.Deadlock {
			if attempt, err := provoke.Run(t.Context(), d.Design, c); err != nil {
				t.Fatal(err)
			} else if attempt.Deadlocked {
				provoked++
			}
		} else if run := mustSimulate(t, c, d); run.Deadlocked || run.Dropped > 0 || run.Delivered < 500 {
			t.Fatalf("seed %d: %+v\n%v", seed, run.Result, p)
		}
	}
	if min(seen[verify.Deadlock], seen[verify.DeadlockFree]) < 50 || provoked < 22 {
		t.Errorf("%v, and %d of 25 provoked", seen, provoked)
	}
}
