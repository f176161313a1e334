package kerneltest

import (
	"maps"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
)

// checkVerdict holds the whole program against the paths that the kernel's answers give.
func (l *lab) checkVerdict(folder string, kernel *traffic, counts *tally) {
	loaded, err := assemble.Loader{}.Load(l.t.Context(), []string{folder})
	if err != nil {
		l.t.Fatal(err)
	}
	result, err := verify.Routing(l.t.Context(), loaded.Routes, verify.Options{})
	if err != nil {
		l.t.Fatal(err)
	}
	counts.verdicts[result.Verdict]++

	if !kernel.allows(result.Verdict) {
		l.t.Fatalf("a false verdict: %s: %s; the kernel's is %s", result.Verdict, result.Reason, kernel.verdict())
	}
	if kernel.isInDoubt || !l.showsEverything() {
		return
	}
	counts.exact++
	if result.Verdict != kernel.verdict() {
		l.t.Fatalf("nothing is in doubt, but the verdict is %s: %s; the kernel's is %s",
			result.Verdict, result.Reason, kernel.verdict())
	}
	l.checkHops(loaded.Routes, kernel)
}

func (t *traffic) allows(verdict verify.Verdict) bool {
	switch verdict {
	case verify.DeadlockFree:
		return t.verdict() == verify.DeadlockFree
	case verify.Deadlock:
		return t.waits.hasCycle()
	case verify.Broken:
		return t.isLost
	}
	return true
}

// showsEverything reports whether the capture has the rules, and the members of any bridges.
func (p *plan) showsEverything() bool {
	hasBridge := func(c *cable) bool { return c.isBridged != [2]bool{} }
	lacksRules := func(f family) bool { return !slices.Contains(p.form.rules, f) }
	return !slices.ContainsFunc(p.families, lacksRules) && (p.form.hasLinks || !slices.ContainsFunc(p.cables, hasBridge))
}

// checkHops compares sets of trees, since it is the design's own affair which header stands for which addresses.
func (l *lab) checkHops(design *route.Design, kernel *traffic) {
	for _, ends := range l.pairs() {
		from := l.terminalOf(design.Fabric(), l.subnets[ends.from])
		to := l.terminalOf(design.Fabric(), l.subnets[ends.to])
		trees := map[string]bool{}
		for _, header := range design.Headers(nil, from, to) {
			w := designWalk{plan: l.plan, design: design, header: header, tree: tree{}}
			w.follow(servers, route.AtTerminal(from))
			trees[w.tree.String()] = true
		}
		if !maps.Equal(trees, kernel.trees[ends]) {
			l.t.Fatalf("from %v to %v, the design has the hops\n%q\nand the kernel\n%q",
				l.subnets[ends.from].prefix(), l.subnets[ends.to].prefix(),
				slices.Sorted(maps.Keys(trees)), slices.Sorted(maps.Keys(kernel.trees[ends])))
		}
	}
}

func (l *lab) terminalOf(f *fabric.Fabric, s subnet) fabric.TerminalID {
	id := slices.IndexFunc(f.Terminals(), func(t fabric.Terminal) bool { return t.Name == s.prefix().String() })
	if id < 0 {
		l.t.Fatalf("the design lacks the subnet %v", s.prefix())
	}
	return fabric.TerminalID(id)
}

// designWalk makes the tree of one header.
type designWalk struct {
	*plan
	design *route.Design
	header route.Header
	tree   tree
}

// switchAfter gives servers for a hop to a terminal, or to the router that stands for a subnet on several switches.
func (w *designWalk) switchAfter(h route.Hop) int {
	if h.Channel == fabric.NoChannel {
		return servers
	}
	return w.switchAt(h.Router(w.design.Fabric()))
}

func (w *designWalk) switchAt(router fabric.RouterID) int {
	name := w.design.Fabric().Routers()[router].Name
	if number := slices.IndexFunc(w.nodes, func(n *node) bool { return n.name() == name }); number >= 0 {
		return number
	}
	return servers
}

func (w *designWalk) follow(previous int, by route.Hop) {
	router := by.Router(w.design.Fabric())
	in := channel{from: previous, to: w.switchAt(router)}
	if w.tree[in] != nil {
		return
	}
	hops := w.design.Next(nil, router, by, w.header)
	if in.to != servers {
		w.tree[in] = w.nextOf(hops)
	}
	for _, h := range hops {
		if w.switchAfter(h) != servers {
			w.follow(in.to, h)
		}
	}
}

func (w *designWalk) nextOf(hops []route.Hop) []int {
	if len(hops) == 0 {
		return []int{lost}
	}
	var next []int
	for _, h := range hops {
		next = append(next, w.switchAfter(h))
	}
	slices.Sort(next)
	return slices.Compact(next)
}
