package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify"
)

// stepsShown is more than shown, as half a cycle explains nothing.
const stepsShown = 64

// evidence prints what stands behind a verdict, for those parts that r has.
func (p *printer) evidence(r *verify.Result) {
	p.lostTraffic(r)
	p.counterexample(r)
	p.rings(r.Rings)
	p.messageClasses(r)
	p.fixes(r)
}

func (p *printer) lostTraffic(r *verify.Result) {
	if len(r.Faults) == 0 {
		return
	}
	p.heading("Lost traffic, by the entry at fault:")
	for _, f := range first(r.Faults, shown) {
		kind := strings.ReplaceAll(string(f.Kind), "-", " ")
		p.line("  %s: %s; %s, such as from %s", kind, entryText(f.Entry), words.Count(f.Paths, "path"), f.Source)
		if f.Detail != "" {
			p.line("      %s", f.Detail)
		}
	}
	p.more(r.FaultCount, shown)
}

func (p *printer) counterexample(r *verify.Result) {
	steps := r.Knot
	switch {
	case len(r.Knot) > 0 && r.Knot[0].Worm > 0:
		p.heading("Long packets that block each other. Each holds its buffers, listed from the tail to the head:")
	case len(r.Knot) > 0:
		p.heading("Full buffers that block each other:")
	case len(r.Cycle) > 0:
		steps = r.Cycle
		kind := "A cycle"
		if r.CycleShortest {
			kind = "A shortest cycle"
		}
		if r.Tangles > 0 {
			kind += fmt.Sprintf(" (%s in all)", words.Count(r.Tangles, "separate tangle"))
		}
		p.heading("%s. Each channel waits for the next:", kind)
	}

	if r.MeshFigures != nil {
		p.detourSteps(steps)
	} else {
		p.steps(steps)
	}
}

// detourSteps prints a cycle of a full-mesh table.
func (p *printer) detourSteps(steps []verify.Step) {
	for _, s := range first(steps, stepsShown) {
		p.line("  %s→%s  by the detour %s", s.FromName, s.ToName, strings.Join(s.Route, "→"))
	}
	p.more(len(steps), stepsShown)
}

// steps prints buffers, each with the packet that holds it. A packet that holds several follows the last.
func (p *printer) steps(steps []verify.Step) {
	for i, s := range first(steps, stepsShown) {
		p.line("  %s port %s %s → %s", routerText(s.FromName, s.GUID), s.PortText(), s.LaneText(), s.ToName)
		holdsNextToo := s.Worm != 0 && i+1 < len(steps) && steps[i+1].Worm == s.Worm
		if !holdsNextToo {
			p.line("      %s", s.PacketText())
		}
	}
	p.more(len(steps), stepsShown)
}

func (p *printer) rings(rings []verify.Ring) {
	if len(rings) == 0 {
		return
	}
	p.heading("The buffers of %s must keep the bubble rule:", words.Count(len(rings), "ring"))
	for _, ring := range first(rings, stepsShown) {
		p.line("  %s", ring)
	}
	p.more(len(rings), stepsShown)
}

func (p *printer) messageClasses(r *verify.Result) {
	if r.Classes == nil {
		return
	}
	groups := r.Classes.Groups
	fewest := ""
	if r.Classes.Fewest && len(groups) > 1 {
		fewest = ", and on no fewer"
	}
	p.heading("The messages are proved on %s%s:", words.Count(len(groups), "class"), fewest)
	for _, messages := range groups {
		p.line("  %s", strings.Join(messages, ", "))
	}
}

func (p *printer) fixes(r *verify.Result) {
	if len(r.Fixes) == 0 {
		return
	}
	p.heading("Without these table entries (%d) there would be no cycle:", r.FixCount)
	for _, entry := range first(r.Fixes, shown) {
		p.line("  %s", entryText(entry))
	}
	p.more(r.FixCount, shown)
}

// fromWord names a protocol's message before its source.
func fromWord(message string) string { return strings.TrimSpace(message + " from") }

func routerText(name string, guid verify.GUID) string {
	if guid == 0 {
		return name
	}
	return fmt.Sprintf("%s (%v)", name, guid)
}

func entryText(e verify.Entry) string {
	text := fmt.Sprintf("at %s, for %s", routerText(e.Router, e.GUID), e.Destination)
	if e.LID != 0 {
		text += fmt.Sprintf(", entry %#04x", int(e.LID))
	}
	if e.Prefix != "" && e.Prefix != e.Destination {
		text += ", route " + e.Prefix
	}
	if e.Port != nil {
		text += ", port " + cmp.Or(e.PortName, fmt.Sprint(*e.Port))
	}
	return text
}
