package changeplan_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/audit/changeplan"
	"github.com/boomgate/boomgate/internal/proofs"
	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

func TestAChangeIsReadAsItWasWritten(t *testing.T) {
	stage := changeplan.Stage{File: "stage-1", Order: []route.Buffer{1, 0}}
	want := &changeplan.Evidence{Reading: []byte("{}"), Paused: 2, Stages: []changeplan.Stage{stage}}
	var text strings.Builder
	if err := want.Write(&text); err != nil {
		t.Fatal(err)
	}
	file := text.String()
	if got, err := changeplan.Read("f", strings.NewReader(file)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v from %s", got, err, file)
	}
	for _, c := range []struct{ old, new, want string }{
		{old: `"paused":2,`, want: "paused"},
		{old: `"reading":{},`, want: "reading"},
		{old: `[1,0]`, new: `"ba ab"`, want: "order"},
		{old: `"version":1`, new: `"version":3`, want: "version 3 is newer"},
		{old: proofs.ChangeFormat, new: proofs.CertificateFormat, want: proofs.ChangeFormat},
	} {
		_, err := changeplan.Read("f", strings.NewReader(strings.Replace(file, c.old, c.new, 1)))
		if err == nil || errors.Is(err, check.ErrRejected) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v, want an error that names %s", c.new, c.old, err, c.want)
		}
	}
}
