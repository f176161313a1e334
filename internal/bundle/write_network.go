package bundle

import (
	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

func (w *writer) network(n *Network) {
	w.line("network", n.Lanes)
	w.trait("hashed", n.Hashing == route.Hashed)
	w.trait("steady", n.Hashing == route.SteadilyHashed)
	w.trait("wormhole", n.OnlyWormhole)
	w.trait("no-bubbles", n.Fabric.Technology() != fabric.Custom)
	w.trait("queues", n.HasQueues)
	w.cables(n.Fabric)

	for _, way := range n.Ways {
		w.way(way)
	}
	for _, rule := range n.Rules {
		w.line("rule", int(rule.Way))
		w.entries(rule.Exceptions)
	}
	for _, h := range n.Headers {
		w.header(h)
	}
	w.batches("batch", n.Batches)
	w.batches("multicast", n.Multicasts)
	w.plan(n.Plan)
}

func (w *writer) trait(name string, holds bool) {
	if holds {
		w.text(name)
	}
}

func (w *writer) cables(f *fabric.Fabric) {
	for _, router := range f.Routers() {
		w.line("router")
		w.text(router.Name)
	}
	for _, c := range f.Channels() {
		w.line("channel", int(c.From), int(c.FromPort), int(c.To), int(c.ToPort))
	}
	for id, t := range f.Terminals() {
		w.line("terminal", int(t.Router), int(t.Port), int(f.FirstPort(fabric.TerminalID(id))))
		w.text(t.Name)
	}
}

func (w *writer) way(way Way) {
	w.line("way")
	add(w, way.Outputs...)
	if len(way.Opens) > 0 {
		w.line("opens")
		for _, outputs := range way.Opens {
			add(w, outputs[:]...)
		}
	}
}

func (w *writer) entries(entries []Entry) {
	for _, entry := range entries {
		add(w, entry.Key, entry.Value)
	}
}

func (w *writer) header(h Header) {
	if h.Dest == fabric.NoTerminal {
		w.line("group")
		add(w, uint32(h.Tag))
	} else {
		w.line("header", int(h.Dest))
		add(w, uint32(h.Tag))
		add(w, h.SendQueue, h.Flits)
	}

	if len(h.Senders) > 0 {
		w.line("from")
		for _, run := range h.Senders {
			add(w, run.First, run.Last)
		}
	}
	if len(h.Routes) > 0 {
		w.line("route")
		w.entries(h.Routes)
	}
	if len(h.Causes) > 0 {
		w.line("causes")
		add(w, h.Causes...)
	}
	if h.MayOvertake {
		w.line("overtakes")
	}
}

func (w *writer) batches(keyword string, batches []Batch) {
	for _, batch := range batches {
		w.line(keyword, int(batch.Sender))
		add(w, batch.Headers...)
	}
}
