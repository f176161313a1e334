package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/boomgate/boomgate/internal/words"
	"github.com/boomgate/boomgate/verify"
)

// stepsShown is more than shown, as half a cycle explains nothing.
const stepsShown = 64

func (p *printer) evidence(r *verify.Result) {
	if len(r.Faults) > 0 {
		p.heading("Lost traffic, by the entry at fault:")
		for _, f := range r.Faults[:min(len(r.Faults), shown)] {
			p.line("  %s: %s; %s, such as from %s", strings.ReplaceAll(string(f.Kind), "-", " "), entryText(f.Entry), words.Count(f.Paths, "path"), f.Source)
			if f.Detail != "" {
				p.line("      %s", f.Detail)
			}
		}
		p.more(r.FaultCount, shown)
	}
	switch {
	case len(r.Knot) > 0 && r.Knot[0].Worm > 0:
		p.heading("Long packets that block each other. Each holds its buffers, listed from the tail to the head:")
		p.steps(r, r.Knot)
	case len(r.Knot) > 0:
		p.heading("Full buffers that block each other:")
		p.steps(r, r.Knot)
	case len(r.Cycle) > 0:
		kind := "A cycle"
		if r.CycleShortest {
			kind = "A shortest cycle"
		}
		p.heading("%s (%s in all). Each channel waits for the next:", kind, words.Count(r.Tangles, "separate tangle"))
		p.steps(r, r.Cycle)
	}
	p.rings(r.Rings)
	if c := r.Classes; c != nil {
		p.heading("The messages are proved on %s%s:", words.Count(len(c.Groups), "class"), map[bool]string{true: ", and on no fewer"}[c.Fewest && len(c.Groups) > 1])
		for _, messages := range c.Groups {
			p.line("  %s", strings.Join(messages, ", "))
		}
	}
	if len(r.Fixes) > 0 {
		p.heading("Without these table entries (%d) there would be no cycle:", r.FixCount)
		for _, entry := range r.Fixes[:min(len(r.Fixes), shown)] {
			p.line("  %s", entryText(entry))
		}
		p.more(r.FixCount, shown)
	}
}

func (p *printer) rings(rings [][]verify.RingBuffer) {
	if len(rings) > 0 {
		p.heading("The buffers of %s must keep the bubble rule:", words.Count(len(rings), "ring"))
	}
	for _, ring := range rings[:min(len(rings), stepsShown)] {
		p.line("  %s", verify.RingText(ring))
	}
	p.more(len(rings), stepsShown)
}

func (p *printer) steps(r *verify.Result, steps []verify.Step) {
	for i, s := range steps[:min(len(steps), stepsShown)] {
		if r.MeshFigures != nil {
			p.line("  %s→%s  by the detour %s", s.FromName, s.ToName, strings.Join(s.Route, "→"))
			continue
		}
		p.line("  %s port %s lane %d → %s", routerText(s.FromName, s.GUID), s.PortText(), s.Lane, s.ToName)
		if s.Worm == 0 || i+1 == len(steps) || steps[i+1].Worm != s.Worm {
			p.line("      %s", s.PacketText())
		}
	}
	p.more(len(steps), stepsShown)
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

func baseNames(paths []string) (names []string) {
	for _, path := range paths {
		names = append(names, filepath.Base(path))
	}
	return names
}
