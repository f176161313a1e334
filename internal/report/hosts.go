package report

import (
	"math"
	"slices"

	"github.com/boomgate/boomgate/verify"
)

// This file draws the hosts whose queues a cycle passes, and the waits that are no channel.

// Lengths in the units of the SVG.
const (
	hostDistance = 84 // from its router, which leaves room for the number of a step
	waitBend     = 22
)

// placeHosts gives each host of the steps a square beside the first router that delivers to it.
func (d *drawing) placeHosts(steps []verify.Step) map[string]point {
	places := map[string]point{}
	taken := slices.Clone(d.points)
	for _, step := range steps {
		if step.From != step.To {
			taken = append(taken, beside(d.points[step.From], d.points[step.To], 0))
		}
	}

	for _, step := range steps {
		if _, isPlaced := places[step.Host]; isPlaced || step.Host == "" {
			continue
		}
		router := d.points[step.From]
		p := d.roomBeside(router, taken)
		away := point{x: (p.x - router.x) / hostDistance, y: (p.y - router.y) / hostDistance}
		d.awayFromRouter = append(d.awayFromRouter, away)
		places[step.Host] = p
		taken = append(taken, p)
		d.Hosts = append(d.Hosts, mark{X: p.x, Y: p.y, Text: cutTo(step.Host, longestTitle), Class: "involved"})
	}
	return places
}

// roomBeside picks the place around a router that is furthest from all that is taken, and from the router's name.
func (d *drawing) roomBeside(router point, taken []point) point {
	const directions = 12
	out := d.outwardAt(mark{X: router.x, Y: router.y})
	name := point{x: router.x + out.x*hostDistance/2, y: router.y + out.y*hostDistance/2}

	best := router
	mostRoom := -1.0
	for i := range directions {
		// The half step keeps a host off the rows and columns of a grid.
		angle := 2 * math.Pi * (float64(i) + 0.5) / directions
		sin, cos := math.Sincos(angle)
		p := point{x: tenths(router.x + hostDistance*cos), y: tenths(router.y + hostDistance*sin)}
		const edge = labelGapY + labelHeight
		if p.x < edge || p.x > canvasWidth-edge || p.y < edge || p.y > d.Height-edge {
			continue
		}
		room := distance(p, name)
		for _, other := range taken {
			if other != router {
				room = min(room, distance(p, other))
			}
		}
		if room > mostRoom {
			best = p
			mostRoom = room
		}
	}
	return best
}

// addWait joins the end of a step to the start of the next, where a send queue or a multicast packet leads there.
func (d *drawing) addWait(from, to point) {
	if from != to {
		d.Waits = append(d.Waits, curvedPath(from, beside(from, to, waitBend), to))
	}
}

// labelHosts comes after the routers' names, which stay nearest to their dots.
func (d *drawing) labelHosts() {
	for i, host := range d.Hosts {
		d.addLabel(host, d.awayFromRouter[i], true)
	}
}
