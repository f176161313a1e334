// Package sweep runs the simulator over many settings, loads and seeds.
//
// A [Plan] lists the cases, and [Run] measures a [Curve] for each on all cores, with confidence intervals over the
// seeds and the load at which it saturates. The [Results] depend on the Plan alone: not on the number of cores, nor
// on how the work was cut into shards or interrupted. They are saved as JSON or CSV, and [Read] takes either back,
// to be merged or resumed.
//
// Start at plan.go, and then run.go.
package sweep
