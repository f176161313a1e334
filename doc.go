// Package boomgate generates route tables, proves that they cannot deadlock, and checks the configurations that
// hardware runs. It has one function for each job, and docs/library.md shows them at work.
//
//   - [Load] reads a [Design] from files, and [DesignOf] makes one of your own routing.
//   - [Generate] builds the table of a full mesh, [Search] asks a solver about one, and [Route] routes any network.
//   - [Verify] gives a [Verification]. Only one that is deadlock-free can be saved.
//   - [Check] confirms saved evidence, with code that shares no deciding function with the searches or the verifier.
//   - [Simulate] runs a design flit by flit.
//
// Errors and advice name an option as in ‹ReadOptions.Lanes=2›. The command shows its flag instead.
package boomgate
