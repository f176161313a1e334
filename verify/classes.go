package verify

import (
	"context"
	"math"
	"slices"

	"github.com/boomgate/boomgate/fabric"
	"github.com/boomgate/boomgate/route"
)

// Classes is an assignment of messages to classes under which the routing has been proved.
type Classes struct {
	Groups [][]string `json:"groups"` // the messages of each class
	// Fewest says that every assignment with fewer classes was tried, and none is proved by an order, escapes or rings.
	Fewest bool `json:"fewest"`
}

// classWork bounds the search for fewer classes than the first fit has, in buffers and words of headers looked at.
const classWork = 1 << 24

// classSearch tries assignments on the waits of a routing in which every message has a class to itself.
type classSearch struct {
	*survey
	ctx    context.Context
	flow   route.FlowControl
	apart  *waits
	each   int   // lanes of a class
	leader []int // by message: the first of its class, or itself while it has none
	best   []int
	fewest int
	work   int
}

// suggestClasses leaves r as it is, but for Classes and advice.
func (r *Result) suggestClasses(ctx context.Context, protocol *route.Messages, flow route.FlowControl) (err error) {
	messages := protocol.Kinds
	c := &classSearch{ctx: ctx, flow: flow, leader: make([]int, len(messages)), fewest: math.MaxInt}
	together := protocol.WithClasses(c.leader)
	if len(messages)*together.Lanes() > math.MaxUint8 {
		return nil
	}
	c.each = together.Lanes()
	for m := range c.leader {
		c.leader[m] = m
	}
	c.survey, err = newSurvey(ctx, protocol.WithClasses(slices.Clone(c.leader)), false)
	if err != nil {
		return err
	}
	c.apart = committed(c.buffers, c.graph)
	if c.chooses {
		if c.apart, err = c.allWaits(ctx); err != nil {
			return err
		}
	}
	if !c.provable() {
		if r.Verdict != DeadlockFree {
			r.Advice = append(r.Advice, "No proof was found even with a class for each message, so look at the routing, or for messages that cause each other in a circle.")
		}
		return ctx.Err()
	}
	c.assign(0, nil)
	// The routing's own classes need no further proof.
	own := classesOf(messages)
	keepsOwn := r.Verdict == DeadlockFree && slices.Max(own)+1 == c.fewest
	if keepsOwn {
		c.best = own
	}
	classes := &Classes{Groups: make([][]string, c.fewest), Fewest: c.work <= classWork}
	for m, class := range c.best {
		classes.Groups[class] = append(classes.Groups[class], messages[m].Name)
	}
	if c.fewest*c.each > fabric.MaxLanes {
		return ctx.Err()
	}
	if keepsOwn {
		r.Classes = classes
		return ctx.Err()
	}
	trial, err := Routing(ctx, protocol.WithClasses(c.best), Options{FlowControl: flow})
	if err == nil && trial.Verdict == DeadlockFree {
		r.Classes = classes
	}
	return err
}

// classesOf numbers the class of each message, in the order of their first use.
func classesOf(messages []route.Message) (class []int) {
	var names []string
	for _, m := range messages {
		if !slices.Contains(names, m.Class) {
			names = append(names, m.Class)
		}
		class = append(class, slices.Index(names, m.Class))
	}
	return class
}

// assign finds a class for message m and those after it. Sharing a class never helps, so a failure is final.
func (c *classSearch) assign(m int, leaders []int) {
	switch {
	case len(leaders) >= c.fewest || c.best != nil && (c.work > classWork || c.ctx.Err() != nil):
	case m == len(c.leader):
		c.fewest, c.best = len(leaders), nil
		for _, leader := range c.leader {
			c.best = append(c.best, slices.Index(leaders, leader))
		}
	default:
		for _, c.leader[m] = range leaders {
			if len(leaders) < c.fewest && c.provable() {
				c.assign(m+1, leaders)
			}
		}
		c.leader[m] = m
		c.assign(m+1, append(slices.Clip(leaders), m))
	}
}

func (c *classSearch) provable() bool {
	merged := func(b route.Buffer) route.Buffer {
		class := int(c.buffers.Hop(b).Lane) / c.each
		return b + route.Buffer((c.leader[class]-class)*c.each)
	}
	ws := &waits{buffers: c.buffers, of: make([][]wait, len(c.apart.of)), wanders: c.wanders}
	for b, list := range c.apart.of {
		for _, w := range list {
			w.options = slices.Clone(w.options)
			for i, to := range w.options {
				w.options[i] = merged(to)
			}
			into := &ws.of[merged(route.Buffer(b))]
			*into, c.work = append(*into, w), c.work+1+len(w.headers)
		}
	}
	drained := ws.drain(nil)
	c.work += len(ws.of)
	if c.flow == route.Bubble {
		drained.findRings(c.ctx)
	}
	if !drained.complete() || !c.chooses || c.flow == route.CutThrough || c.flow == route.Bubble {
		return drained.complete()
	}
	if c.apart.words > maxHeaderWords {
		return false
	}
	order, _, _ := ws.escape(c.ctx)
	return order != nil
}
