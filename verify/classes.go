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

// maxClassWork bounds the search for fewer classes than the first fit has, in buffers and words of headers looked at.
const maxClassWork = 1 << 24

// pathWork is about how many buffers a scan looks at for each path.
const pathWork = 16

// suggestClasses looks for few classes that the messages are proved on, if that was asked. The verdict stays as it is.
func (v *verifier) suggestClasses(ctx context.Context) error {
	messages := v.design.Messages
	canRegroup := messages != nil && messages.WithClasses != nil
	if !v.opt.Classes || !canRegroup || v.Verdict == Broken {
		return nil
	}

	allInOne := make([]int, len(messages.Kinds))
	lanesPerClass := messages.WithClasses(allInOne).Lanes()
	if len(messages.Kinds)*lanesPerClass > math.MaxUint8 {
		return nil // a class for each message would need more lanes than can be numbered
	}

	search, err := newClassSearch(ctx, messages, lanesPerClass, v.opt.FlowControl)
	if err != nil {
		return err
	}
	if !search.provable(ctx) {
		if v.Verdict != DeadlockFree && !search.stalls {
			v.advise("No proof was found even with a class for each message, " +
				"so look at the routing, or for messages that cause each other in a circle.")
		}
		return ctx.Err()
	}

	search.assign(ctx, 0, nil)
	if search.fewest*lanesPerClass > fabric.MaxLanes {
		return ctx.Err()
	}
	return v.confirmClasses(ctx, search)
}

// confirmClasses suggests what the search has found only once a whole verification proves it.
func (v *verifier) confirmClasses(ctx context.Context, search *classSearch) error {
	messages := v.design.Messages

	// The design's own classes are preferred if they are as few, and need no further proof.
	own := classesOf(messages.Kinds)
	if v.Verdict == DeadlockFree && slices.Max(own)+1 == search.fewest {
		v.Classes = search.describe(messages.Kinds, own)
		return ctx.Err()
	}

	trial, err := Routing(ctx, messages.WithClasses(search.best), Options{FlowControl: v.opt.FlowControl})
	if err != nil {
		return err
	}
	if trial.Verdict == DeadlockFree {
		v.Classes = search.describe(messages.Kinds, search.best)
	}
	return nil
}

// classesOf numbers the class of each message, in the order of their first use.
func classesOf(messages []route.Message) []int {
	var names []string
	var classes []int
	for _, m := range messages {
		if !slices.Contains(names, m.Class) {
			names = append(names, m.Class)
		}
		classes = append(classes, slices.Index(names, m.Class))
	}
	return classes
}

// classSearch scans the design once, with a class for each message.
// It then tries an assignment by merging the waits of the messages that share a class.
type classSearch struct {
	flow          route.FlowControl
	lanesPerClass int
	apart         *waits // with a class for each message
	messages      *route.Messages
	// sends lists, by receive queue, the messages that it waits to send.
	sends     map[route.Buffer][]int
	adaptive  bool
	mayCircle bool
	mayStall  bool // there are multicast packets whose branches can

	// leader is the assignment at hand: for each message the first of its class, or itself while it has none.
	leader []int
	// best numbers the class of each message in the best assignment so far, which has fewest classes.
	best   []int
	fewest int
	work   int // toward maxClassWork
	// stalls says that the branches of multicast packets have stood in the way of a proof.
	stalls bool
}

func newClassSearch(
	ctx context.Context, messages *route.Messages, lanesPerClass int, flow route.FlowControl,
) (*classSearch, error) {
	ownClass := make([]int, len(messages.Kinds))
	for m := range ownClass {
		ownClass[m] = m
	}
	s, err := scanAll(ctx, newExplorer(withOneSendQueue(messages.WithClasses(ownClass))))
	if err != nil {
		return nil, err
	}

	c := &classSearch{
		flow:          flow,
		lanesPerClass: lanesPerClass,
		adaptive:      s.adaptive,
		mayCircle:     s.mayCircle,
		mayStall:      branchesMayStall(s.design, flow),
		leader:        slices.Clone(ownClass),
		fewest:        math.MaxInt,
		messages:      messages,
		sends:         map[route.Buffer][]int{},
	}
	for _, wait := range s.sent.waits {
		c.sends[wait.receiveQueue] = append(c.sends[wait.receiveQueue], max(wait.kind, 0))
	}
	if !s.adaptive {
		c.apart = waitsWithoutChoice(s.buffers, s.graph)
		return c, nil
	}
	c.apart, err = s.allWaits(ctx)
	return c, err
}

// withOneSendQueue has each host send all messages by one queue, but for those with a queue of their own.
// A scan then finds the waits of any assignment, and mergedWaits keeps those that apply.
func withOneSendQueue(design *route.Design) *route.Design {
	own := design.Messages
	shared := *own
	shared.HandlingOf = func(h route.Header) route.Handling {
		handling := own.Handling(h)
		if kindOfMessage(design, h).Queue == "" {
			handling.SendQueue = 0
		}
		return handling
	}

	with := route.DesignOf(design)
	with.Messages = &shared
	return with
}

// assign finds a class for message m and those after it, given the leaders of the classes so far.
// Sharing a class never helps a proof, so an assignment that fails is not extended.
func (c *classSearch) assign(ctx context.Context, m int, leaders []int) {
	if len(leaders) >= c.fewest {
		return
	}
	// The first fit is always finished, so that there is something to suggest.
	if c.best != nil && (c.work > maxClassWork || ctx.Err() != nil) {
		return
	}
	if m == len(c.leader) {
		c.keepAsBest(leaders)
		return
	}

	for _, leader := range leaders {
		c.leader[m] = leader
		if len(leaders) < c.fewest && c.provable(ctx) {
			c.assign(ctx, m+1, leaders)
		}
	}
	c.leader[m] = m
	c.assign(ctx, m+1, append(slices.Clip(leaders), m))
}

func (c *classSearch) keepAsBest(leaders []int) {
	c.fewest = len(leaders)
	c.best = c.classes()
}

// classes numbers those of the assignment at hand.
func (c *classSearch) classes() []int {
	var leaders, classes []int
	for m, leader := range c.leader {
		if leader == m {
			leaders = append(leaders, m)
		}
		classes = append(classes, slices.Index(leaders, leader))
	}
	return classes
}

// provable reports whether the assignment at hand has a proof.
func (c *classSearch) provable(ctx context.Context) bool {
	if !c.provablePathByPath(ctx) {
		return false
	}
	if !c.mayStall {
		return true
	}

	// Stalls cannot be merged as waits can, so this takes a scan of its own.
	s, err := scanAll(ctx, newExplorer(c.messages.WithClasses(c.classes())))
	if err != nil {
		return false
	}
	c.work += int(s.paths) * pathWork
	_, isSafe, _ := ruleOutStalls(ctx, s)
	c.stalls = c.stalls || !isSafe
	return isSafe
}

// provablePathByPath reports whether it has an order, drains, or has escapes, as the flow control needs.
func (c *classSearch) provablePathByPath(ctx context.Context) bool {
	ws := c.mergedWaits()
	drained := ws.drainAll()
	if c.flow == route.Bubble && !c.messages.HasMulticasts() {
		drained.drainRings(ctx)
	}
	if !drained.complete() {
		return false
	}

	needsEscapes := c.adaptive && c.flow != route.CutThrough && c.flow != route.Bubble
	if !needsEscapes {
		return true
	}
	if c.apart.headersOverflowed() {
		return false
	}
	escapes, err := ws.findEscapes(ctx)
	return err == nil && escapes.complete()
}

// mergedWaits moves the waits of each message to the lanes of its leader.
func (c *classSearch) mergedWaits() *waits {
	merged := new(*c.apart)
	merged.of = make([][]wait, len(c.apart.of))
	merged.mayCircle = c.mayCircle
	c.work += len(merged.of)
	for b, list := range c.apart.of {
		into := c.leadersBuffer(route.Buffer(b))
		for _, w := range list {
			if !c.applies(route.Buffer(b), w) {
				continue
			}
			w.choices = slices.Clone(w.choices)
			for i, to := range w.choices {
				w.choices[i] = c.leadersBuffer(to)
			}
			merged.of[into] = append(merged.of[into], w)
			c.work += 1 + len(w.headers)
		}
	}
	return merged
}

// applies is false if a receive queue would wait for a message that shares no send queue with what it sends.
func (c *classSearch) applies(b route.Buffer, w wait) bool {
	if !c.apart.buffers.IsQueue(b) {
		return true
	}
	ahead := c.messageIn(w.choices[0])
	sharesQueue := func(sent int) bool {
		queue := c.messages.Kinds[sent].Queue
		return queue == c.messages.Kinds[ahead].Queue && (queue != "" || c.leader[sent] == c.leader[ahead])
	}
	return slices.ContainsFunc(c.sends[b], sharesQueue)
}

// messageIn is the one to which a buffer belongs while each has its own class.
func (c *classSearch) messageIn(b route.Buffer) int {
	return int(c.apart.buffers.Hop(b).Lane) / c.lanesPerClass
}

// leadersBuffer is the buffer that takes the place of b, which belongs to one message, in the class of that message.
func (c *classSearch) leadersBuffer(b route.Buffer) route.Buffer {
	message := c.messageIn(b)
	return b + route.Buffer((c.leader[message]-message)*c.lanesPerClass)
}

// describe names the messages of each class, in an assignment with the fewest classes that were found.
func (c *classSearch) describe(messages []route.Message, classOf []int) *Classes {
	classes := &Classes{Groups: make([][]string, c.fewest), Fewest: c.work <= maxClassWork}
	for m, class := range classOf {
		classes.Groups[class] = append(classes.Groups[class], messages[m].Name)
	}
	return classes
}
