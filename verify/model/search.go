package model

import "context"

// pollEvery is how many states are explored between looks at the context.
const pollEvery = 4096

// search explores one part, and adds what it finds to result. It goes breadth
// first, so that a trace is as short as can be.
func search(ctx context.Context, sys *system, limit int, result *Result) error {
	states := []string{string(sys.initial)}
	parents := []int32{-1}
	seen := map[string]struct{}{states[0]: {}}
	defer func() { result.States += len(states) }()
	for i := 0; i < len(states); i++ {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if len(states) > limit {
			result.Complete = false
			return nil
		}
		now := state(states[i])
		mustMove := false
		sys.steps(now, func(e event, next state) {
			mustMove = mustMove || !e.kind.optional()
			if _, known := seen[string(next)]; !known {
				text := string(next)
				seen[text] = struct{}{}
				states = append(states, text)
				parents = append(parents, int32(i))
			}
		})
		result.Fault, result.Detail = sys.fault(now, mustMove)
		if result.Fault != "" {
			result.Complete = false
			result.Trace = sys.trace(states, parents, i)
			return nil
		}
	}
	return nil
}
