package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// withoutBatches hides the batches of a design, so that every arrival lists all that it causes.
func withoutBatches(d *route.Design) route.Routing {
	unbatched := *d
	unbatched.Messages = new(*d.Messages)
	unbatched.Messages.Causes = func(buf []route.Batch, h route.Header) []route.Batch {
		for _, batch := range d.Messages.Causes(nil, h) {
			buf = append(buf, route.Batch{Headers: batch.Headers})
		}
		return buf
	}
	return &unbatched
}

// withNumberedBatches numbers every batch of a design in which one host sends them all.
// A reader would number none of these, as each has only one header.
func withNumberedBatches(d *route.Design) route.Routing {
	numbered := *d
	numbered.Messages = new(*d.Messages)
	numbered.Messages.Causes = func(buf []route.Batch, h route.Header) []route.Batch {
		for _, batch := range d.Messages.Causes(nil, h) {
			batch.Number = 1 + int32(batch.Headers[0].Dest)
			buf = append(buf, batch)
		}
		return buf
	}
	return &numbered
}

// Both requests cause the same note, which the checker follows only once. The second also causes an alarm.
const sharedNote = messagesHeader + "ask,a,b,one,note\nbeg,a,b,one,note alarm\nnote,b,a,one,\nalarm,b,c,one,\n"

func TestABatchThatWasSeenHidesNoOther(t *testing.T) {
	for name, design := range map[string]protocol{
		"in batches": {traffic: sharedNote, wrap: withNumberedBatches},
		"one by one": {traffic: sharedNote, wrap: withoutBatches},
	} {
		t.Run(name, func(t *testing.T) {
			checkOffers(t, []offer{
				{name: "both go forward", design: design, method: check.Order, order: "ab B ba bc ..."},
				{
					name:     "the note goes backwards",
					design:   design,
					method:   check.Order,
					order:    "ab ba B bc ...",
					rejected: "a packet for terminal 0 in buffer {B} goes backwards in the order",
				},
				{
					name:     "the alarm goes backwards",
					design:   design,
					method:   check.Order,
					order:    "ab bc B ba ...",
					rejected: "a packet for terminal 2 in buffer {B} goes backwards in the order",
				},
			})
		})
	}
}

func inTwoQueues(wrap func(*route.Design) route.Routing) func(*route.Design) route.Routing {
	return func(d *route.Design) route.Routing { return withEitherQueue(route.DesignOf(wrap(d))) }
}

func TestABatchIsFollowedFromEachQueue(t *testing.T) {
	twoQueues := protocol{traffic: sharedNote, wrap: inTwoQueues(withNumberedBatches)}
	checkOffers(t, []offer{
		{name: "both lead on", design: twoQueues, method: check.Order, order: "ab B B1 ba bc ..."},
		{
			name:     "the first lies past the note",
			design:   twoQueues,
			method:   check.Order,
			order:    "ab B1 ba B bc ...",
			rejected: "a packet for terminal 0 in buffer {B} goes backwards in the order",
		},
		{
			name:     "the second lies past the note",
			design:   twoQueues,
			method:   check.Order,
			order:    "ab B ba B1 bc ...",
			rejected: "a packet for terminal 0 in buffer {B1} goes backwards in the order",
		},
	})
}

func TestBatchesLeaveTheDigestAsItIs(t *testing.T) {
	batched := protocol{traffic: sharedNote, wrap: inTwoQueues(withNumberedBatches)}.build(t)
	proof := offer{method: check.Order, order: "ab B B1 ba bc ..."}.certificate(t, batched)

	plain := protocol{traffic: sharedNote, wrap: inTwoQueues(withoutBatches)}.build(t)
	wantOutcome(t, check.Routing(t.Context(), proof, plain), "")
}
