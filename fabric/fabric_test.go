package fabric_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/fabric"
)

func TestNewRefusesImpossibleWiring(t *testing.T) {
	type wiring struct {
		channels  []fabric.Channel
		terminals []fabric.Terminal
	}
	for name, tc := range map[string]struct {
		wiring
		want string
	}{
		"no such router":     {wiring{channels: []fabric.Channel{{From: 0, To: 3}}}, "only 3 routers"},
		"two channels out":   {wiring{channels: []fabric.Channel{{From: 0, To: 1}, {From: 0, To: 2}}}, `port 0 of router "a" has two cables`},
		"two channels in":    {wiring{channels: []fabric.Channel{{From: 1, To: 0}, {From: 2, To: 0}}}, `port 0 of router "a" has two cables`},
		"in and out differ":  {wiring{channels: []fabric.Channel{{From: 0, To: 1}, {From: 1, To: 2}}}, `port 0 of router "b" has two cables`},
		"host on a cable":    {wiring{[]fabric.Channel{{From: 0, To: 1}}, []fabric.Terminal{{Router: 1}}}, `port 0 of router "b" has two cables`},
		"addresses overlap":  {wiring{terminals: []fabric.Terminal{{Address: 4, LMC: 1}, {Router: 1, Address: 5}}}, "both have address 5"},
		"address is missing": {wiring{terminals: []fabric.Terminal{{Address: 4}, {Router: 1}}}, "has address 0"},
	} {
		_, err := fabric.New([]fabric.Router{{Name: "a"}, {Name: "b"}, {Name: "c"}}, tc.channels, tc.terminals)
		if err == nil || !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func ExampleFullMesh() {
	f, _ := fabric.FullMesh(4, 2)
	channel, _ := f.AtPort(1, 3)
	back := f.Channels()[f.Reverse(channel)]
	fmt.Println(len(f.Channels()), "channels,", len(f.Hosts()), "hosts;", back.From, "→", back.To)
	// Output: 12 channels, 8 hosts; 3 → 1
}
