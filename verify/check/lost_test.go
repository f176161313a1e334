package check_test

import (
	"testing"

	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
)

func TestALostPacketCannotArrive(t *testing.T) {
	checkOffers(t, []offer{
		{
			name:    "dropped at its source",
			design:  line.and("B>C:"),
			method:  proofs.Lost,
			packets: []string{"B>C:"},
		},
		{
			name:    "dropped further on",
			design:  ways("A>C: ab bc"),
			method:  proofs.Lost,
			packets: []string{"A>C:"},
		},
		{
			name:    "handed to another host further on",
			design:  ways("A>C: ab B"),
			method:  proofs.Lost,
			packets: []string{"A>C:"},
		},
		{
			name:    "circling with no way out",
			design:  ways("A>C: ab ba ab"),
			method:  proofs.Lost,
			packets: []string{"A>C:"},
		},
		{
			name:    "one of its next hops is another host",
			design:  line.and("A>C: ab B"),
			method:  proofs.Lost,
			packets: []string{"A>C: ab"},
		},
		{
			name:     "it arrives",
			design:   line,
			method:   proofs.Lost,
			packets:  []string{"A>C:"},
			rejected: "the packet from terminal 0 can reach terminal 2",
		},
		{
			name:    "it is past the choice that loses it",
			design:  line.and("A>C: ab bd"),
			method:  proofs.Lost,
			packets: []string{"A>C: ab bd"},
		},
		{
			name:     "it has yet to make that choice",
			design:   line.and("A>C: ab bd"),
			method:   proofs.Lost,
			packets:  []string{"A>C: ab"},
			rejected: "the packet from terminal 0 can reach terminal 2",
		},
		{
			name:     "it is never sent",
			design:   line,
			method:   proofs.Lost,
			packets:  []string{"B>C:"},
			rejected: "terminal 1 sends no such packet to terminal 2",
		},
		{
			name:     "no packet",
			design:   ways("A>C: ab"),
			method:   proofs.Lost,
			rejected: "one lost packet is needed",
		},
		{
			name:     "two packets",
			design:   ways("A>C: ab"),
			method:   proofs.Lost,
			packets:  []string{"A>C:", "A>C:"},
			rejected: "one lost packet is needed",
		},
		{
			name:     "a multicast, which nobody is owed",
			design:   ways("A>*: ab"),
			method:   proofs.Lost,
			packets:  []string{"A>*: ab"},
			rejected: "one lost packet is needed",
		},
	})
}

func TestALostReplyLosesItsRequest(t *testing.T) {
	roundabout := protocol{
		traffic: oneAsks.traffic,
		hops:    "router,destination,from,next\na,b,local,b\nb,b,a,c\nc,*,b,b\nb,b,c,local\nb,a,local,c\nb,a,c,a\n",
	}
	checkOffers(t, []offer{
		{
			name:    "the reply is dropped",
			design:  unanswered,
			method:  proofs.Lost,
			packets: []string{"A>B: ab B"},
		},
		{
			name:    "the reply will be dropped",
			design:  unanswered,
			method:  proofs.Lost,
			packets: []string{"A>B:"},
		},
		{
			name:     "the reply arrives",
			design:   oneAsks,
			method:   proofs.Lost,
			packets:  []string{"A>B:"},
			rejected: "the packet from terminal 0 can reach terminal 0",
		},
		{
			name:     "the reply arrives by buffers that its request has passed",
			design:   roundabout,
			method:   proofs.Lost,
			packets:  []string{"A>B:"},
			rejected: "the packet from terminal 0 can reach terminal 0",
		},
		{
			name:    "a message is dropped",
			design:  protocol{traffic: relayed.traffic, hops: unanswered.hops},
			method:  proofs.Lost,
			packets: []string{"A>B: ab B bc C cb; then C; then A"},
		},
		{
			name:     "its cause arrives all the same",
			design:   protocol{traffic: relayed.traffic, hops: unanswered.hops},
			method:   proofs.Lost,
			packets:  []string{"A>B: ab B bc; then C"},
			rejected: "the packet from terminal 0 can reach terminal 2",
		},
	})
}

func withSteadyHash(d *route.Design) route.Routing {
	hashed := *d
	hashed.Hashing = route.SteadilyHashed
	return &hashed
}

func TestASteadyHashKeepsAPacketInItsLoop(t *testing.T) {
	handshake := protocol{
		traffic: messagesHeader + "ask,a,b,one,answer\nanswer,b,a,one,thank\nthank,a,b,one,\n",
		wrap:    withSteadyHash,
	}
	checkOffers(t, []offer{
		{
			name:    "it has gone round once",
			design:  turningBack.withSteadyHash(),
			method:  proofs.Lost,
			packets: []string{"A>C: ab ba ab"},
		},
		{
			name:     "the hash may change",
			design:   turningBack.withHash(),
			method:   proofs.Lost,
			packets:  []string{"A>C: ab ba ab"},
			rejected: "the packet from terminal 0 can reach terminal 2",
		},
		{
			name:     "it has yet to close the loop",
			design:   turningBack.withSteadyHash(),
			method:   proofs.Lost,
			packets:  []string{"A>C: ab ba"},
			rejected: "the packet from terminal 0 can reach terminal 2",
		},
		{
			name:     "it has left the loop",
			design:   turningBack.withSteadyHash(),
			method:   proofs.Lost,
			packets:  []string{"A>C: ab ba ab bc"},
			rejected: "the packet from terminal 0 can reach terminal 2",
		},
		{
			name:     "it has yet to set out",
			design:   turningBack.withSteadyHash(),
			method:   proofs.Lost,
			packets:  []string{"A>C:"},
			rejected: "the packet from terminal 0 can reach terminal 2",
		},
		{
			name:     "the buffer is passed again by another message",
			design:   handshake,
			method:   proofs.Lost,
			packets:  []string{"A>B: ab B ba A ab; then A; then B"},
			rejected: "the packet from terminal 0 can reach terminal 1",
		},
	})
}
