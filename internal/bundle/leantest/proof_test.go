package leantest

import (
	"os"
	"strings"
	"testing"

	"github.com/boomgate/boomgate/internal/testenv"
)

func proofFile(name string) string {
	return string(testenv.Must(os.ReadFile(testenv.Path("proof", name))))
}

func TestTheSpecificationStaysShort(t *testing.T) {
	spec := proofFile("Boomgate/Spec.lean")
	if lines := strings.Count(spec, "\n"); lines > 200 {
		t.Errorf("Spec.lean has %d lines, and may have 200", lines)
	}
	if strings.Contains("\n"+spec, "\nimport ") {
		t.Error("Spec.lean imports another file, which its reader would have to read too")
	}
}

// cheats has each way to prove what is false, or to run other code than was proved.
const cheats = `
axiom ownAxiom : False
theorem byOwnAxiom : 1 = 2 := ownAxiom.elim
theorem bySorry : 1 = 2 := sorry
theorem byCompiler : 2 + 2 = 4 := by native_decide
unsafe def unchecked := 1
partial def endless (n : Nat) : Nat := endless n
opaque hidden : Nat
def other := 2
@[implemented_by other] def replaced := 1
@[extern "abs"] def foreign (n : UInt32) := n
@[export lean_other] def exported (n : Nat) := n
def same := 2
@[csimp] theorem swapped : @same = @other := rfl
def same._unsafe_rec := 3
initialize pure ()
`

func TestTheAuditFindsEveryCheat(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"Audit.lean":             proofFile("../.ci/Audit.lean"),
		"lean-toolchain":         proofFile("lean-toolchain"),
		"lakefile.toml":          strings.Replace(proofFile("lakefile.toml"), "warningAsError = true", "", 1),
		"Boomgate/Unused.lean":   cheats,
		"Boomgate/Theorems.lean": "theorem honest (p : Prop) : p ∨ ¬p := Classical.em p",
		"Main.lean":              "partial def main : IO Unit := main",
	} {
		testenv.FileIn(t, folder, name, text)
	}
	lake(t, folder, "build", "Boomgate", "+Main").want(t, 0)

	audit := lake(t, folder, "env", "lean", "Audit.lean")
	audit.want(t, 1,
		"byOwnAxiom rests on the axiom ownAxiom", "bySorry rests on the axiom sorryAx", "byCompiler rests on the axiom",
		"unchecked is unsafe", "endless is partial", "hidden is partial or opaque", "replaced has implemented_by",
		"foreign is extern", "exported is exported", "swapped has csimp", "takes the place of another function",
		"runs when the program starts", "Main: main is partial",
		"'honest' depends on axioms: [propext, Classical.choice, Quot.sound]")
	if strings.Contains(audit.text, "Boomgate.Theorems:") {
		t.Errorf("an honest theorem is refused:\n%s", audit.text)
	}
}
