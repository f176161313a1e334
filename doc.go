// Package boomgate generates route tables, proves that they cannot deadlock,
// and checks the configurations that hardware runs.
//
// This package holds the jobs that join the others. A [Design] is a routing to
// be judged: [Load] reads one from files, and the generators build one. [Verify]
// gives a [Verification], and only a Verification that is deadlock-free can be
// exported. [Check] confirms saved evidence with code that shares nothing with
// the searches or the verifier.
package boomgate
