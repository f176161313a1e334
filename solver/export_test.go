package solver

// Choose lets the tests that install mock solvers see which one is picked.
var Choose = choose
