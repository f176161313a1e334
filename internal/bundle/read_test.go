package bundle

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/limits"
	"github.com/boomgate/boomgate/internal/textio"
)

// damage is some edits of a bundle, and a part of the error that they cause.
type damage struct {
	want  string
	edits []string
}

func says(want string, edits ...string) damage { return damage{want: want, edits: edits} }

func wantMalformed(t *testing.T, text string, cases ...damage) {
	t.Helper()
	for _, c := range cases {
		_, err := Read("b", strings.NewReader(edited(t, text, c.edits...)))
		_, isOfFile := errors.AsType[*textio.Error](err)
		if !isOfFile || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80q: got %v, want %q", c.edits, err, c.want)
		}
	}
}

func TestMalformedLines(t *testing.T) {
	wantMalformed(t, byRanks,
		says("b: the file is empty", byRanks, " ;"),
		says(`b:1: expected a line "boomgate-bundle"`, "boomgate-bundle", "bundle"),
		says("b:1: this program reads version 1 of the format, and the file has version 2", "bundle 1", "bundle 2"),
		says("b:2: expected 64 hex digits", "mesh", "input abc file;mesh"),
		says(`b:3: expected a line "network", but found "reading"`, "mesh", "covers all;reading {};mesh"),
		says(`b:2: expected a line "network", but found "#"`, "mesh", "# remark;mesh"),
		says(`b:2: expected the end of the line, but found "4"`, "mesh 3", "mesh 3 4"),
		says(`b:6: expected a number for the count of detours, but found "-1"`, "detours 0", "detours -1"),
		says("b:6: expected a number for the count of detours, but found the end", "detours 0", "detours"),
		says("b:6: the count of detours is 4294967296, and must be below", "detours 0", "detours 4294967296"),
		says(`b:7: expected the name of a method, but found "Order"`, "method order", "method Order"),
		says(`b:8: the file is cut off: it ends before a line "end"`, "end;", ""),
		says(`b:10: expected nothing after "end"`, "end;", "end;end"),
		says("b:9: there is no router 3", "end;", "pair 0 3;end"),
		says("b:9: there is no terminal 0", "end;", "packet 0 0 0;end"),
	)
}

func TestMalformedMeshes(t *testing.T) {
	wantMalformed(t, byRanks,
		says("b:2: the count of routers is 1, and must be from 2 to 2048", "mesh 3", "mesh 1"),
		says("b:2: the count of routers is 2049", "mesh 3", "mesh 2049"),
		says("b:3: there is no router 3", "mesh 3", "mesh 3;failed 3"),
		says("b:3: the failed routers must be in rising order", "mesh 3", "mesh 5;failed 1 1"),
		says("b:3: fewer than 2 of the 3 routers", "mesh 3", "mesh 3;failed 0 1"),
		says("b:4: channel 0→2 exists, but one of its routers has failed", "mesh 3", "mesh 3;failed 2"),
		says("b:4: router 1 has a channel to itself", "ranks 2 0 3", "ranks 2 1 3"),
		says("b:4: expected a number for the rank", "ranks 2 0 3", "ranks 2 0"),
		says(`b:5: expected a line "ranks"`, "ranks 2 2 0;", ""),
		says(`b:7: expected a line "ports"`, "detours", "ports 0 1;detours"),
		says("b:6: the ports must be in rising order", "detours", "ports 1 1 1 2;ports;ports;detours"),
		says("b:6: the port is 65535", "detours", "ports 65535 1;ports;ports;detours"),
		says("b:6: there is no router 3", "detours", "ports 0 3;ports;ports;detours"),
		says("b:7: port 4 of router 1 leads to", "detours", "ports;ports 4 1;ports;detours"),
		says("b:7: port 5 of router 1 leads to", "detours", "ports;ports 4 0 5 0;ports;detours"),
	)
	wantMalformed(t, byMasks,
		says("b:3: expected 1 hex digits", "0 0 2", "0 0 02"),
		says("b:3: expected 1 hex digits", "0 0 2", "0 0 g"),
		says("b:3: expected 512 hex digits", "mesh 3", "mesh 2048"),
		says("b:3: the word of router 0 for itself has bit 0", "0 0 2", "1 0 2"),
		says("b:3: the word of router 0 for itself has bit 3", "0 0 2", "8 0 2"),
		says("b:3: a detour from 0 through 3 needs a channel", "0 0 2", "0 0 8"),
		says("b:3: a detour from 0 through 2 needs a channel", "0 0 2", "0 0 4"),
		says("b:3: a detour from 0 through 1 needs a channel", "0 0 2", "2 0 2"),
		says("b:4: channel 0→2 exists, but", "mesh 3", "mesh 3;failed 2"),
	)
}

func TestMalformedPlans(t *testing.T) {
	planned := edited(t, byRanks, "ranks 2 2 0", "ranks 2 0 0", "method", "plan 2 8 cut-through;method")
	wantMalformed(t, planned,
		says("b:7: the length of a packet is 0", "plan 2", "plan 0"),
		says("b:7: the size of a buffer is 65536", "2 8 cut", "2 65536 cut"),
		says("b:7: expected cut-through or wormhole", "cut-through", "bubble"),
		says("b:8: the cap is 1, and must be from 2", "method", "lease 1 2 1;method"),
		says("b:8: the window is 1", "method", "lease 2 1 1;method"),
		says("b:8: the idle time is 0", "method", "lease 2 2 0;method"),
		says("b:8: there is no channel 2→1", "method", "buffer 2 1 4;method"),
		says("b:9: the buffers must be in rising order", "method", "buffer 1 0 4;buffer 0 1 4;method"),
		says("b:9: credits are either leased or reserved", "method", "lease 2 2 1;reserve 1 2 0 2;method"),
		says("b:8: a detour has three different routers", "method", "reserve 0 1 0 2;method"),
		says("b:8: the detour 0→1→2 is legal", "method", "reserve 0 1 2 2;method"),
		says("b:8: there is no channel 2→1", "method", "reserve 0 2 1 2;method"),
		says("b:8: there is no channel 2→1", "method", "reserve 2 1 0 2;method"),
		says("b:8: the count of credits is 65536", "method", "reserve 1 2 0 65536;method"),
		says("b:9: the reservations must be in rising order", "method", "reserve 1 2 0 2;reserve 2 0 1 2;method"),
	)
	wantMalformed(t, ring,
		says("b:26: there is no channel 1→0", "method", "plan 1 8 wormhole;buffer 1 0 4;method"),
		says(`b:14: a line "opens" needs a plan`, "rule 0", "opens 1 1;rule 0"),
	)
}

func TestMalformedCables(t *testing.T) {
	var sparsePorts strings.Builder
	for router := range 300 {
		fmt.Fprintf(&sparsePorts, "terminal %d 65534 0;", router)
	}
	wantMalformed(t, ring,
		says("b:2: the count of lanes is 65", "network 1", "network 65"),
		says(`b:2: expected the end of the line, but found "hashed"`, "network 1", "network 1 wormhole hashed"),
		says(`b:2: expected the end of the line, but found "hashed"`, "network 1", "network 1 steady hashed"),
		says(`b:3: expected a line "router"`, "router;router;router;", ""),
		says(`more than the limit of 65536 lines "router"`, "router;", strings.Repeat("router;", limits.Routers)),
		says("ports are more than", "router;", strings.Repeat("router;", 300), "way", sparsePorts.String()+"way"),
		says("b:6: there is no router 3", "channel 0 1 1 2", "channel 0 1 3 2"),
		says("b:6: the port is 65535", "channel 0 1 1 2", "channel 0 65535 1 2"),
		says("b:7: the channels must be in rising order", "channel 1 1", "channel 0 1 1 2;channel 1 1"),
		says("b:7: port 2 of router 1 has two cables", "channel 1 1 2 2", "channel 1 2 2 2"),
		says("b:8: port 2 of router 1 has two cables", "channel 2 1 0 2", "channel 2 1 1 2"),
		says("b:9: port 2 of router 0 has two cables", "terminal 0 0 0", "terminal 0 2 0"),
		says("b:10: port 0 of router 0 has two cables", "terminal 1 0 1", "terminal 0 0 1"),
		says("b:10: the host is 2, and must be from 0 to 1", "terminal 1 0 1", "terminal 1 0 2"),
		says("b:11: terminal 1 is not the first of its host", "1 0 1;terminal 2 0 2", "1 0 0;terminal 2 0 1"),
	)
}

func TestMalformedHeaders(t *testing.T) {
	wantMalformed(t, ring,
		says("b:14: there is no way 2", "rule 0", "rule 2"),
		says("b:14: there is no way 2", "rule 0", "rule 0 5 2"),
		says("b:14: the inputs must be in rising order", "rule 0", "rule 0 5 1 5 1"),
		says("b:16: there is no terminal 3", "header 0", "header 3"),
		says("b:19: the groups and the headers must be in rising order", "header 1", "header 0"),
		says("b:19: the groups and the headers must be in rising order", "header 1", "group 7;header 1"),
		says("b:17: a run of senders starts at 2", "from 1 2", "from 2 1"),
		says("b:17: the runs of senders must be in rising order", "from 1 2", "from 1 1 1 2"),
		says("b:17: expected a number for the terminal", "from 1 2", "from 1"),
		says("b:18: the routers must be in rising order", "route 0 0 1 1", "route 1 0 1 1"),
		says("b:18: there is no rule 2", "route 0 0 1 1", "route 0 2"),
		says("b:18: there is no router 3", "route 0 0 1 1", "route 3 0"),
		says(`b:16: without the trait "queues"`, "header 0 0 0 0", "header 0 0 1 0"),
		says(`b:16: without the trait "queues"`, "header 0 0 0 0", "header 0 0 0 1"),
		says(`b:25: a line "causes" needs the trait`, "method", "causes;method"),
		says(`b:25: a line "overtakes" needs the trait`, "method", "overtakes;method"),
		says(`b:25: a line "batch" needs the trait`, "method", "batch 0;method"),
		says(`b:25: a line "multicast" needs the trait`, "method", "multicast 0;method"),
		says("b:26: there is no terminal 3", "packet 0 2", "packet 3 2"),
		says("b:26: there is no header 3", "packet 0 2", "packet 0 3"),
		says("b:29: there is no header 3", "end", "then 0 3;end"),
		says("b:29: there is no header 3", "end", "sibling 3;end"),
	)
	wantMalformed(t, withQueues,
		says("b:23: there is no batch 1", "causes 0", "causes 1"),
		says("b:23: batch 0 is sent by another host", "batch 1 0", "batch 2 0"),
		says("b:24: there is no header 2", "batch 1 0", "batch 1 2"),
		says(`b:19: expected a line "method", but found "causes"`, "header 0", "group 0;causes 0;header 0"),
		says("b:26: header 0 is a group", "header 0", "group 0;header 0", "method", "multicast 0 0;method"),
	)
}
