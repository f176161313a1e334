package floogen

import (
	"slices"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/netfile"
	"github.com/boomgate/boomgate/route"
)

func underFile(t *testing.T, config, file string) (*route.Design, error) {
	t.Helper()
	network, routes := mustLoad(t, config)
	opt := netfile.FlowOptions{Whole: network.Fabric, Apply: network.Traffic}
	return netfile.ReadFlows(t.Context(), "t.csv", strings.NewReader(file), network.ByMessage(routes), opt)
}

func TestFlowsKeepTheChannelsOfTheirPairs(t *testing.T) {
	config := sample(t, "boundary.yml")
	whole := underTraffic(t, config)
	narrowed, err := underFile(t, config, "src,dst\ntile_0_*,*\ncpu,io\n")
	if err != nil {
		t.Fatal(err)
	}

	kept := 0
	for _, src := range whole.Fabric().Hosts() {
		for _, dst := range whole.Fabric().Hosts() {
			want := ""
			if strings.HasPrefix(src.Name, "tile_0_") || src.Name == "cpu" && dst.Name == "io" {
				want = exchanges(whole, src.Name, dst.Name)
			}
			if got := exchanges(narrowed, src.Name, dst.Name); got != want {
				t.Errorf("%s to %s:\n got %s\nwant %s", src.Name, dst.Name, got, want)
			}
			if want != "" {
				kept++
			}
		}
	}
	if kept != 11 {
		t.Errorf("%d pairs talk", kept)
	}
}

func TestFlowsKeepAMulticastWhoseWholeGroupTheyReach(t *testing.T) {
	config := edited(t, sample(t, "boundary.yml"), "Phys", "Phys, collective: {en_wide_multicast: true}",
		"base: 0,", "base: 0, en_collective: true,")
	d, err := underFile(t, config, "src,dst\ntile_0_0,tile_0_1\ntile*,tile_1_*\n")
	if err != nil {
		t.Fatal(err)
	}
	multicasts := d.Messages.Multicasts
	if len(multicasts) != 1 || multicasts[0].Source != hostNamed(d, "tile_0_0") {
		t.Errorf("got %v", multicasts)
	}
}

func TestFilesThatNeedOtherHardwareAreRefused(t *testing.T) {
	const all = ",tile*,tile*,"
	cases := []struct{ decoupling, file, want string }{
		{"None", "src,dst,class\ncpu,io,a", "t.csv:2: beside noc.yml every request has its response"},
		{"None", "src,dst,reply\ncpu,io,same", "leave out the columns class and reply"},
		{"None", "src,dst\ncpu,io\nio,cpu", "t.csv:3: in noc.yml no manager under src shares a bus"},
		{"None", "src,dst\ncpu,ram", "no manager under src shares a bus"},
		{"None", "message,src,dst\nm,cpu,io", "t.csv:2: in noc.yml the planes are req, rsp, wide;"},
		{"Phys", "message,src,dst,plane\nm" + all + "wide", "the planes are req, rsp, wide_write, wide_read;"},
		{"None", "message,src,dst,plane\nwide_ar" + all + "wide", "wide_ar is on the plane req"},
		{"None", "message,src,dst,plane,class\nm" + all + "wide,p\nn" + all + "wide,q", `no lane for the class "q"`},
		{"None", "message,src,dst,plane,class,lanes\nm" + all + "req,p,0\nn" + all + "req,q,0", "no lane for the class"},
		{"None", "message,src,dst,plane,lanes\nm" + all + "wide,1", "the plane wide has no lane 1"},
		{"None", "message,src,dst,plane,queue\nm" + all + "req,\nn" + all + "req,own", `"own" would need another`},
		{"None", "message,src,dst,plane,multicast\nm" + all + "req,yes", "m cannot be multicast"},
		{"Vc", "message,src,dst,plane,lanes\nm" + all + "wide,0 1", "cannot choose among the lanes"},
		{"Vc", "message,src,dst,plane,class,lanes\nm" + all + "wide,p,1\nn" + all + "wide,q,1", "must be one class"},
		{"Vc", "message,src,dst,plane,class,queue\nm" + all + "wide,p,p\nn" + all + "wide,q,", "would need another"},
		{"Vc", "message,src,dst,plane,class\nm" + all + "wide,p\nn" + all + "wide,q\no" + all + "wide,s", "t.csv:4: "},
	}
	for _, c := range cases {
		_, err := underFile(t, edited(t, sample(t, "boundary.yml"), "Phys", c.decoupling), c.file+"\n")
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\n got %v\nwant %s", c.file, err, c.want)
		}
	}
}

func TestMessagesOnBothLanesShareTheSendQueue(t *testing.T) {
	const file = "message,src,dst,plane,class\nm,tile*,tile*,wide,p\nn,tile*,tile*,wide,q\no,tile*,tile*,req,p\n"
	d, err := underFile(t, edited(t, sample(t, "boundary.yml"), "Phys", "Vc"), file)
	if err != nil {
		t.Fatal(err)
	}
	src := hostNamed(d, "tile_0_0")
	var queues []int
	for _, h := range d.Headers(nil, src, hostNamed(d, "tile_1_1")) {
		queues = append(queues, d.SendQueue(src, h))
	}
	if len(queues) != 3 || queues[0] != queues[1] || queues[0] == queues[2] || d.Lanes() != 3 {
		t.Errorf("the queues are %v, on %d lanes", queues, d.Lanes())
	}
}

func TestCaveatsStandUnderAnyFile(t *testing.T) {
	const trunk = "  - {src: left, dst: right}\n"
	configs := map[string]string{
		"en_barrier": edited(t, sample(t, "boundary.yml"), "Phys", "Phys, collective: {en_barrier: true}",
			"base: 0,", "base: 0, en_collective: true,"),
		"wire port 0": edited(t, pair, trunk, "") + trunk,
		"hold none":   edited(t, pair, "name: left", "name: left, degree: 3", "dst: left", "dst: left, dst_dir: 2"),
	}
	for gap, config := range configs {
		for _, file := range []string{"src,dst\n*,*\n", "message,src,dst,plane\nm,*,*,req\n"} {
			d, err := underFile(t, config, file)
			if err != nil {
				t.Fatal(err)
			}
			isGap := func(c route.Caveat) bool { return c.WithholdsProof() && strings.Contains(c.Missing, gap) }
			assumed := strings.Join(d.Scope.Assumptions(), "\n")
			if !slices.ContainsFunc(d.Scope.Caveats, isGap) || !strings.Contains(assumed, "a manager takes responses") {
				t.Errorf("%s under %q: %s", gap, file, assumed)
			}
			if !d.OnlyWormhole {
				t.Errorf("under %q the routers may have any flow control", file)
			}
		}
	}
}
