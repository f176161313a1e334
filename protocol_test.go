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
func randomProtocol(rng *rand.Rand) lineProtocol {
	var p lineProtocol
	messages := 2 + rng.IntN(3)
	caused := make([]bool, messages)
	for m := range messages {
		p.class = append(p.class, rng.IntN(3))
		for src := range lineHosts {
			row := messageRow{message: m, src: src, dst: rng.IntN(lineHosts+1) - 1}
			if m == 0 && rng.IntN(2) == 0 && src > 0 {
				continue
			}
			for later := m + 1; later < messages; later++ {
				if rng.IntN(3) == 0 {
					row.causes = append(row.causes, later)
					caused[later] = true
				}
			}
			p.rows = append(p.rows, row)
		}
		if caused[m] && rng.IntN(2) == 0 {
			reply := messageRow{message: m, src: anyHost, dst: toSender, causes: p.rows[len(p.rows)-1].causes}
			p.rows = append(p.rows[:len(p.rows)-lineHosts], reply)
		}
	}
	return p
}

func (p lineProtocol) String() string {
	text := "message,src,dst,class,causes\n"
	host := func(h int) string {
		switch h {
		case anyHost:
			return "host-*"
		case toSender:
			return "sender"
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

// bufferWaits is the graph of which buffer waits for which.
type bufferWaits struct{ *simple.DirectedGraph }

const noBuffer = -1

// follow adds the waits of one packet that is sent while the buffer held is taken. It returns the last buffer.
func (w *bufferWaits) follow(src, dst, class, held int) int {
	if src == dst {
		return held
	}
	sendQueue := (lineHosts*lineHosts+src)*8 + class
	if held != noBuffer {
		w.SetEdge(w.NewEdge(simple.Node(held), simple.Node(sendQueue)))
	}
	held = sendQueue
	for here := src; ; {
		next := here + min(max(dst-here, -1), 1)
		buffer := (here*lineHosts+next)*8 + class // the receive queue, if here is next
		w.SetEdge(w.NewEdge(simple.Node(held), simple.Node(buffer)))
		if here == next {
			return buffer
		}
		held = buffer
		here = next
	}
}

// deadlocks is the oracle. It follows every chain from every row, and joins the buffers that it passes.
func (p lineProtocol) deadlocks() bool {
	waits := bufferWaits{DirectedGraph: simple.NewDirectedGraph()}
	var send func(row messageRow, at, sender, held int)
	send = func(row messageRow, at, sender, held int) {
		for dst := range lineHosts {
			isReply := row.dst == toSender && dst == sender
			if row.dst != dst && row.dst != anyHost && !isReply {
				continue
			}
			last := waits.follow(at, dst, p.class[row.message], held)
			for _, effect := range p.rows {
				if slices.Contains(row.causes, effect.message) && (effect.src == dst || effect.src == anyHost) {
					send(effect, dst, at, last)
				}
			}
		}
	}
	for _, row := range p.rows {
		if row.dst != toSender {
			send(row, row.src, anyHost, noBuffer)
		}
	}
	_, err := topo.Sort(waits)
	return err != nil
}

// fewestClasses tries every assignment.
func (p lineProtocol) fewestClasses() int {
	for classes := 1; ; classes++ {
		p.class = make([]int, len(p.class))
		last := len(p.class) - 1
		for p.class[last] < classes {
			if !p.deadlocks() {
				return classes
			}
			// Count up, with the classes as digits.
			p.class[0]++
			for m := 0; m < last && p.class[m] == classes; m++ {
				p.class[m] = 0
				p.class[m+1]++
			}
		}
	}
}

// verifyProtocol holds the verdict and the fewest classes to the oracle.
// It returns nil for a protocol that is refused because some of it, or all, is never sent.
func verifyProtocol(t *testing.T, seed uint64, p lineProtocol) *boomgate.Verification {
	t.Helper()
	paths := []string{fmt.Sprint("mesh:", lineHosts), testenv.File(t, "p.csv", p.String())}
	d, err := boomgate.Load(t.Context(), paths, boomgate.ReadOptions{Routing: "dor"})
	if err != nil {
		for _, refusal := range []string{"no message to these hosts causes it", "no flow joins"} {
			if strings.Contains(err.Error(), refusal) {
				return nil
			}
		}
		t.Fatal(err, p)
	}

	v, err := boomgate.Verify(t.Context(), d, verify.Options{Certificate: true, Classes: true})
	if err != nil || (v.Verdict == verify.Deadlock) != p.deadlocks() {
		t.Fatalf("seed %d: %v, %+v\n%v", seed, err, v, p)
	}
	if v.Classes == nil || len(v.Classes.Groups) != p.fewestClasses() {
		t.Fatalf("seed %d: the classes are %+v, want %d\n%v", seed, v.Classes, p.fewestClasses(), p)
	}
	return v
}

func TestProtocolsAgreeWithTheOracleAndTheSimulator(t *testing.T) {
	seen := map[verify.Verdict]int{}
	provoked := 0
	for seed := range uint64(300) {
		p := randomProtocol(rand.New(rand.NewPCG(seed, 3)))
		v := verifyProtocol(t, seed, p)
		if v == nil {
			continue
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
			attempt, err := provoke.Run(t.Context(), v.Design().Design, c)
			if err != nil {
				t.Fatal(err)
			}
			if attempt.Deadlocked {
				provoked++
			}
			continue
		}
		run := mustSimulate(t, c, v.Design())
		if run.Deadlocked || run.Dropped > 0 || run.Delivered < 500 {
			t.Fatalf("seed %d: %+v\n%v", seed, run.Result, p)
		}
	}
	if min(seen[verify.Deadlock], seen[verify.DeadlockFree]) < 50 || provoked < 22 {
		t.Errorf("%v, and %d of 25 provoked", seen, provoked)
	}
}
