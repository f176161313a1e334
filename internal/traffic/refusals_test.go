package traffic_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/boomgate/boomgate"
	"github.com/boomgate/boomgate/internal/testenv"
)

func TestRowsThatCouldHideADeadlockAreRefused(t *testing.T) {
	for traffic, want := range map[string]string{
		"message,src,dst,queue\na,*,*,out\nb,*,*,Out\n":                  `:3: "Out" would be a queue of its own`,
		"message,src,dst,class,queue\na,*,*,req,\nb,*,*,rsp,Req\n":       `:3: "Req" would be a queue of its own`,
		"message,src,dst,queue\na,*,*,N\n":                               `:2: "N" would be a queue of its own`,
		"message,src,dst,causes,multicast\na,*,*,b,\nb,*,sender,,yes\n":  ":3: the sender is one host",
		"message,src,dst,queue\na,*,*,default\n":                         `:2: "default" would be a queue of its own`,
		"message,src,dst,queue\na,sw-0-0,*,q\na,sw-1-0,*,\n":             ":3: line 2 gives a another queue",
		"message,src,dst,plane\na,*,*,req\nb,*,*,\n":                     ":3: some rows name a plane and others none",
		"message,src,dst,plane\na,*,*,wide\nb,*,*,wdie\n":                `:3: "wdie" would be a plane`,
		"message,src,dst,sink\na,*,*,maybe\n":                            `:2: sink is yes or no, and not "maybe"`,
		"message,src,dst,multicast\na,*,*,ys\n":                          ":2: multicast is yes, no or loopback",
		"message,src,dst,flits\na,*,*,0\n":                               ":2: a message has 1 to 65535 flits",
		"message,src,dst,flits\na,*,*,1-4\n":                             ":2: a message has 1 to 65535 flits",
		"message,src,dst,lanes\na,*,*,64\n":                              ":2: lanes are numbers from 0 to 63",
		"message,src,dst,lanes\na,*,*,5-Jun\n":                           ":2: lanes are numbers",
		"message,src,dst,lanes\na,*,*,0-2 1\n":                           ":2: the lanes \"0-2 1\" have lane 1 twice",
		"message,src,dst,class,lanes\na,*,*,x,0\nb,*,*,x,1\n":            ":3: an earlier row gives the class",
		"message,src,dst,class,lanes\na,*,*,x,0\nb,*,*,y,\n":             ":3: some classes have their lanes listed",
		"message,src,dst,plane,lanes\na,*,*,p,0-39\nb,*,*,q,0-39\n":      ":3: the classes so far need 80 lanes",
		"src,dst,class,sink\n*,*,x,yes\n":                                "the column sink is for messages",
		"message,src,dst,class,multicats\na,*,*,x,yes\n":                 "multicats",
		"message,src,dst,class,plane\na,sw-0-0,*,x,p\na,sw-1-0,*,x,oo\n": ":3: line 2 gives a another plane",
	} {
		_, err := design{network: "mesh:3x1", traffic: traffic}.load(t)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", traffic, err, want)
		}
	}
}

func TestAClassNeedsAsManyLanesAsItsRouting(t *testing.T) {
	_, err := design{network: "torus:5x5", traffic: "message,src,dst,class,lanes\na,*,*,x,3\n"}.load(t)
	const want = `the routing needs 2 lanes, and the class "x" may use only 3`
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestTrafficThatAFailureOrTheRoutesLoseIsNotLeftOut(t *testing.T) {
	const (
		split = "digraph { node [type=host]; x; y; node [type=router]; x:out -> a -> b -> x:in; y -> b -> y; b -> a }"
		paths = "src,dst,path\nx/out,y,a b\ny,x/in,b\n"
	)
	for want, tc := range map[string]struct {
		files []string
		opt   boomgate.ReadOptions
	}{
		`the port "x/0" has failed`: {
			files: []string{twoRails, "src,dst\nx/0,y/0\nx/1,y/1\n"},
			opt:   boomgate.ReadOptions{Routing: "shortest", Fail: []string{"r0"}},
		},
		`no route leads from "s/0" to "y"`: {files: []string{
			"graph { node [type=host]; s; x; y; node [type=router]; s:0 -- a -- x; s:1 -- b -- y; a -- b }",
			"src,dst,path\ns/0,x,a\ns/1,y,b\n",
			"message,src,dst,multicast\nm,s,y,yes\nm,s,x,yes\n",
		}},
		`no route leads from "x/out" to "x"`: {files: []string{split, paths, "message,src,dst,multicast\nm,x,*,loopback\n"}},
	} {
		var names []string
		for i, text := range tc.files {
			names = append(names, testenv.File(t, fmt.Sprint("file", i), text))
		}
		if _, err := boomgate.Load(t.Context(), names, tc.opt); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestPortsThatCannotCarryTheirRowAreRefused(t *testing.T) {
	for traffic, want := range map[string]string{
		"src,dst\nx/0,y/1\n":                         `:2: no path leads from "x/0" to "y/1"`,
		"message,src,dst\na,x/0,y/0\nb,x/0,y/1\n":    `:3: no path leads from "x/0" to "y/1"`,
		"message,src,dst,multicast\na,x/0,y/1,yes\n": `:2: no path leads from "x/0" to "y/1"`,
	} {
		_, err := design{network: twoRails, traffic: traffic}.load(t)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", traffic, err, want)
		}
	}
}
