// Package proofs holds the words in which evidence is written, which the verifier and the checker must spell alike.
// It decides nothing. What each method means is in verify/check/methods.go, and in docs/proofs.md.
package proofs

// The values of check.Method that prove freedom from deadlock.
const (
	Order       = "order"
	Drain       = "drain"
	Escape      = "escape"
	Branches    = "branches"
	Exhaustion  = "exhaustion"
	Bubble      = "bubble"
	BubbleDrain = "bubble-drain"
)

// The values of check.Method that show a fault.
const (
	Cycle   = "cycle"
	Overlap = "overlap"
	Knot    = "knot"
	Worms   = "worms"
	Stall   = "stall"
	Lost    = "lost"
)

// The "format" of a file of evidence.
const (
	CertificateFormat = "boomgate-certificate"
	ChangeFormat      = "boomgate-change"
)

// MaxStages is the most stages that a change plan may have.
const MaxStages = 9999

// StagesDrain is what the proof of a change in stages takes for granted.
const StagesDrain = "a stage is loaded only once every switch has the one before, " +
	"and the packets from before that have left the network"
