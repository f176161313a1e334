package verify

import (
	"context"

	"github.com/boomgate/boomgate/route"
	"github.com/boomgate/boomgate/verify/check"
)

// judge picks the analysis that suits the routing.
func (r *Result) judge(ctx context.Context, routing route.Routing, opt Options) (*check.Certificate, error) {
	if tables, ok := routing.(*route.Forwarding); ok {
		return r.judgeForwarding(ctx, tables)
	}
	return r.judgeRelation(ctx, routing, opt)
}
