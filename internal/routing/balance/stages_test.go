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
	if _, err := balance.Stages(t.Context(), before, after, balance.StageOptions{Roundabout: true, MostWork: 1000}); !errors.Is(err, balance.ErrTooMuchWork) {
		t.Errorf("with little work: %v", err)
	}
	if stages, err := balance.Stages(t.Context(), before, after, balance.StageOptions{Roundabout: true, MostWork: 1 << 28}); err != nil || len(stages) < 2 {
		t.Errorf("with enough work: %d stages, %v", len(stages), err)
	}
}
