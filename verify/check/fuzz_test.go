package check_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/assemble"
	"github.com/boomgate/boomgate/internal/testenv"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify"
	"github.com/boomgate/boomgate/verify/check"
)

// subject is a table or a routing, behind the three things that are done with one.
type subject struct {
	verify func() (*verify.Result, error)
	seal   func(*check.Certificate)
	check  func(*check.Certificate) error
}

var withEvidence = verify.Options{Certificate: true, FlowControl: route.CutThrough}

func tableSubject(t testing.TB, list string) subject {
	table, err := route.ReadList("list", strings.NewReader(list))
	if err != nil {
		t.Fatal(err)
	}
	ctx := context.Background()
	return subject{
		func() (*verify.Result, error) { return verify.Table(ctx, table, withEvidence) },
		func(c *check.Certificate) { c.SealTable(table) },
		func(c *check.Certificate) error { return check.Table(ctx, c, table) },
	}
}

func routingSubject(t testing.TB, topology, hops, flows string) subject {
	paths := []string{testenv.Path("testdata", "networks", topology), testenv.Path("testdata", "networks", hops)}
	if flows != "" {
		paths = append(paths, testenv.File(t, "flows.csv", flows))
	}
	design, err := assemble.Loader{}.Load(t.Context(), paths)
	if err != nil {
		t.Fatal(err)
	}
	routing := design.Routes
	ctx := context.Background()
	return subject{
		func() (*verify.Result, error) { return verify.Routing(ctx, routing, withEvidence) },
		func(c *check.Certificate) { _ = c.SealRouting(ctx, routing) },
		func(c *check.Certificate) error { return check.Routing(ctx, c, routing) },
	}
}

// FuzzCertificate seals whatever it is given, so that only the argument stands
// between a forgery and a false verdict.
func FuzzCertificate(f *testing.F) {
	subjects := []subject{
		tableSubject(f, "src,dst,via\n0,1,2\n0,2,1\n1,0,2\n1,2,\n2,0,1\n2,1,\n"),
		tableSubject(f, "src,dst,via\n0,1,\n0,2,1\n1,0,2\n1,2,\n2,0,\n2,1,0\n"),
		tableSubject(f, "src,dst,via,link\n0,1,,down\n1,0,,up\n"),
		routingSubject(f, "ring.dot", "ring-shortest.csv", ""),
		routingSubject(f, "ring.dot", "ring-dateline.csv", ""),
		routingSubject(f, "ring.dot", "ring-dateline.csv", "src,dst,reply\n*,*,same\n"),
		routingSubject(f, "mesh3x3.edges", "mesh3x3-escape.csv", ""),
		routingSubject(f, "mesh3x3.edges", "mesh3x3-free.csv", ""),
	}
	var verdicts []verify.Verdict
	for _, s := range subjects {
		r, err := s.verify()
		if err != nil {
			f.Fatal(err)
		}
		var file bytes.Buffer
		if err := errors.Join(s.check(r.Certificate), r.Certificate.Write(&file)); err != nil {
			f.Fatal(err)
		}
		verdicts = append(verdicts, r.Verdict)
		for i := range subjects {
			f.Add(uint8(i), file.Bytes())
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, file []byte) {
		c, err := check.Read("f", bytes.NewReader(file))
		if err != nil {
			return
		}
		i := int(which) % len(subjects)
		subjects[i].seal(c)
		if subjects[i].check(c) == nil && c.Method.Verdict() != string(verdicts[i]) {
			t.Errorf("subject %d is %s, but a certificate of %s holds", i, verdicts[i], c.Method.Verdict())
		}
	})
}
