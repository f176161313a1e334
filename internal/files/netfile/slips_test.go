package netfile_test

import (
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/files/netfile"
)

func twoClasses(one, other string) string {
	return "src,dst,class\na,b," + one + "\nb,a," + other + "\n"
}

func TestASlipInAClassMakesNoLanes(t *testing.T) {
	dateline := sample(t, "ring-dateline.csv")
	for _, slip := range []string{"Read_Req", "read-req", "readreq", "read_req.", "ｒｅａｄ_ｒｅｑ", "réad_req", "raed_req",
		"read_rqe", "dear_req"} {
		_, err := ringRouting(t, dateline, twoClasses("read_req", slip))
		wantError(t, slip, err, `flows:3: "`+slip+`" would be a class with lanes of its own, `+
			`and may be a slip for "read_req"`)
	}
}

func TestOtherSpellingsOfAClassMakeNoLanes(t *testing.T) {
	for _, names := range [][2]string{{"straße", "STRASSE"}, {"1", "01"}, {"1", "1.00"}, {"vn0", "v0n"},
		{"request", "r\u0435quest"}} {
		_, err := ringRouting(t, sample(t, "ring-dateline.csv"), twoClasses(names[0], names[1]))
		wantError(t, names[1], err, "may be a slip for")
	}
}

func TestClassesThatDifferByMoreHaveTheirLanes(t *testing.T) {
	dateline := sample(t, "ring-dateline.csv")
	for _, names := range [][2]string{{"vn0", "vn1"}, {"vn01", "vn10"}, {"m2s", "s2m"}, {"req", "rsp"}, {"0", "1"},
		{"req", "req2"}} {
		routing, err := ringRouting(t, dateline, twoClasses(names[0], names[1]))
		if err != nil {
			t.Errorf("%s: %v", names, err)
		} else if routing.Lanes() != 4 {
			t.Errorf("%s: got %d lanes, want the routing's two for each", names, routing.Lanes())
		}
	}
}

func TestOtherSlipsInTrafficAreRefused(t *testing.T) {
	const replies, messages = "src,dst,class,reply\n", "message,src,dst,class,causes\n"
	for flows, want := range map[string]string{
		replies + "a,b,req,Req\n":                          `flows:2: "Req" would be a class with lanes of its own`,
		replies + "a,b,req,smae\n":                         `did you mean "same"?`,
		replies + "a,b,req,same_class\n":                   `did you mean "same"?`,
		replies + "a,b,req,T\n":                            "could be a class or a yes or no",
		replies + "a,b,req,yse\n":                          `did you mean "yes"?`,
		replies + "a,b,req,✓\n":                            "could be a class or a yes or no",
		replies + "a,b,req,no\nb,a,,no\n":                  "flows:3: some rows name a class and others none",
		messages + "read,a,b,req,snoop\nsnoop,b,c,rqe,\n":  `flows:3: "rqe" would be a class`,
		messages + "m,a,b,p,ack\nack,b,a,p,\nAck,b,c,p,\n": `flows:4: nothing causes "Ack", which may be a slip for "ack"`,
		"message src dst class causes note\nm * * p n o\n" + "n * sender q\no * * p\n": `flows:2: ` +
			`"o" could be a note, or more of causes`,
	} {
		_, err := ringRouting(t, sample(t, "ring-dateline.csv"), flows)
		wantError(t, flows, err, want)
	}
}

func TestRowsOfNumbersThatMayBeNoEdgeListAreRefused(t *testing.T) {
	for _, tc := range []struct{ kind, file, want string }{
		{"further neighbours", "0 1 3\n1 2\n2 3\n", `f:1: "3" could be a weight, or a further neighbour of "0"`},
		{"two neighbours in every row", "0 1 3\n1 2 0\n2 3 1\n3 0 2\n", "f:1: \"3\" could be a weight"},
		{"named neighbours", "a b\nb c a\n", `f:2: "b c a" is not a link`},
		{"a matrix", "0 1 1\n1 0 1\n1 1 0\n", "could be a weight"},
		{"counts in front", "4 3\n0 1\n1 2\n2 3\n", "f:1: this could be a link, or the counts"},
		{"counts the other way round", "3 4\n0 1\n1 2\n2 3\n", "f:1: this could be a link, or the counts"},
		{"counts with a lone router", "5 3\n0 1\n1 2\n2 3\n", "f:1: this could be a link, or the counts"},
		{"addresses", "10.0.0.1 10.0.0.2 10.0.0.5\n", "could be a weight"},
		{"names with a dot", "0.0 0.1 1.0\n0.1 1.1\n", "could be a weight"},
		{"a set of neighbours", "0 1 {3}\n1 2\n", "could be a weight"},
		{"coordinates", "0 0\n0 1\n1 0\n1 1\n", "or the coordinates of a router"},
		{"neighbours by line", "1 3\n0 2\n1 3\n0 2\n",
			"f:1: each row could be a link, or the two neighbours of one router"},
		{"neighbours by line, from 1", "2 4\n1 3\n2 4\n1 3\n", "f:1: each row could be a link"},
	} {
		_, err := netfile.ReadEdgeList("f", strings.NewReader(tc.file))
		wantError(t, tc.kind, err, tc.want)
	}
}

func TestRowsOfNumbersThatAreAnEdgeListAreRead(t *testing.T) {
	const channels = 8 // of a square
	for _, file := range []string{
		"0 1\n1 2\n2 3\n3 0\n",
		"0 1 2.0\n1 2 1.0\n2 3 1.5\n3 0 1.0\n",
		"from to weight\n0 1 3\n1 2 1\n2 3 1\n3 0 2\n",
		"a b 3\nb c 1\nc d 1\nd a 2\n",
	} {
		topology, err := netfile.ReadEdgeList("f", strings.NewReader(file))
		if err != nil {
			t.Errorf("%q: %v", file, err)
		} else if len(topology.Channels()) != channels {
			t.Errorf("%q: got %s", file, wiring(topology))
		}
	}
}
