/-! # What `verified-check` answers -/

namespace Boomgate

inductive Outcome
  /-- What was shown, and under which conditions. -/
  | holds (shown : String)
  | fails (why : String)
  | malformed (why : String)
  /-- Names that for which there is no theorem. -/
  | notProved (what : String)

def Outcome.exitCode : Outcome → UInt32
  | .holds _ => 0
  | .fails _ => 1
  | .malformed _ => 2
  | .notProved _ => 3

/-- Replaces whatever might steer a terminal: control characters, and those that turn the direction of text. -/
def printable (text : String) : String :=
  let steering := [(0, 0x1f), (0x7f, 0x9f), (0x200b, 0x200f), (0x2028, 0x202e), (0x2066, 0x2069)]
  text.map fun c => if steering.any fun (first, last) => first ≤ c.toNat && c.toNat ≤ last then '?' else c

def Outcome.print (conditions : List (String × String)) : Outcome → IO Unit
  | .holds shown => do
    IO.println s!"holds: {printable shown}"
    for (label, text) in conditions do IO.println s!"  {label}  {printable text}"
  | .fails why => IO.println s!"does not hold: {printable why}"
  | .malformed why => IO.eprintln s!"verified-check: {printable why}"
  | .notProved what => IO.println s!"not proved in Lean: {printable what}"

end Boomgate
