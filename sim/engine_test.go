package sim

import (
	"context"
	"errors"
	"reflect"
	"testing"

	"github.com/boomgate/boomgate/internal/enum"
)

func TestSeedDecidesTheRun(t *testing.T) {
	c := meshConfig(enum.UGAL, 4)
	first, again := mustRun(t, c), mustRun(t, c)
	c.Seed++
	if other := mustRun(t, c); !reflect.DeepEqual(first, again) || reflect.DeepEqual(first, other) {
		t.Errorf("seed 1 gave %+v and %+v, seed 2 %+v", first, again, other)
	}
}

func TestMemoryStaysBoundedPastSaturation(t *testing.T) {
	c := meshConfig(Minimal, 8)
	c.Traffic = NextRouter
	c.Load = 1
	c.Cycles = 1 << 20
	e := must(newEngine(t.Context(), &c))(t)
	e.steps(t, 2000)
	if allocations := testing.AllocsPerRun(1, func() { e.steps(t, 5000) }); allocations > 0 {
		t.Errorf("a saturated network still made %v allocations", allocations)
	}
}

func TestRunStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, meshConfig(enum.UGAL, 4)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
