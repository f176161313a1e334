package balance_test

import (
	"errors"
	"testing"

	"github.com/boomgate/boomgate/internal/routing/balance"
	"github.com/boomgate/boomgate/internal/testenv"
)

func TestTheSearchForStagesEndsWithItsWork(t *testing.T) {
	f := build("torus:4x4", 1)
	before := testenv.Must(balance.UpDown(t.Context(), f, 0, balance.Options{}))
	after := testenv.Must(balance.UpDown(t.Context(), f, 10, balance.Options{}))
	opt := balance.StageOptions{Roundabout: true, MostWork: 1000}
	if _, err := balance.Stages(t.Context(), before, after, opt); !errors.Is(err, balance.ErrTooMuchWork) {
		t.Errorf("with little work: %v", err)
	}
	opt.MostWork = 1 << 28
	if stages, err := balance.Stages(t.Context(), before, after, opt); err != nil || len(stages) < 2 {
		t.Errorf("with enough work: %d stages, %v", len(stages), err)
	}
}
