import Std.Data.HashSet.Basic
import Boomgate.Bundle.ReadMesh
import Boomgate.Bundle.ReadNetwork
import Boomgate.Bundle.ReadPlan

/-!
# Reading a bundle

This follows the tables of `docs/formats/bundle.md`, line by line. Nothing is proved about it, so it is trusted.
-/

namespace Boomgate

structure ReadError where
  line : Nat
  cause : String

namespace Bundle

/-- It gives what the bundle says that it covers and assumes. -/
def readPreamble : Reader (Array String) := do
  let text ← read
  requirePlainText "UTF-8"
  require (text.size ≤ Limit.bytes) s!"the file is larger than the limit of {Limit.bytes / 2 ^ 20} MiB"
  if opensWith text #[0xef, 0xbb, 0xbf] then set 3
  nextLine
  require (← hasWord) "the file is empty"
  let version ← line "boomgate-bundle" (number "version")
  require (version == 1) s!"this program reads version 1 of the format, and the file has version {version}"
  discard <| lines "input" fun _ => hexWord 64 *> remark
  discard <| optionalLine "reading" remark
  let covers ← optionalLine "covers" remark
  let assumes ← lines "assumes" fun _ => remark
  return covers.toArray.map (s!"it covers {·}") ++ assumes.map (s!"it assumes that {·}")

def readWitness (terminals headers : Nat) : Reader Witness := do
  let source ← index "terminal" terminals
  let header ← index "header" headers
  discard <| number "count of buffers"
  let path ← rest (number "buffer")
  let onward ← optionalLine "then" (rest do return (← index "terminal" terminals, ← index "header" headers))
  let sibling ← optionalLine "sibling" (index "header" headers *> rest (number "buffer"))
  return { source, header, path, onward := onward.getD #[], hasSibling := sibling.isSome }

def methods : List Method := [.order, .drain, .escape, .cycle, .lost] ++
  ["bubble", "bubble-drain", "branches", "exhaustion", "overlap", "knot", "worms", "stall"].map .other

def readMethod : Reader Method := do
  let some method ← methods.findM? (takesWord ·.name) | expected "the name of a method" (← word)
  return method

def readEvidence (routers terminals headers : Nat) : Reader Evidence := do
  let method ← line "method" readMethod
  let order ← lines "order" fun _ => rest (number "buffer")
  discard <| lines "ring" fun _ => discard <| rest (number "buffer")
  let pair ← optionalLine "pair" do return (← index "router" routers, ← index "router" routers)
  let readPackets := repeated (startsLine "packet") fun _ => readWitness terminals headers
  let packets ← readPackets
  if (← optionalLine "others" (pure ())).isSome then discard readPackets
  discard <| optionalLine "moves" (rest (number "packet"))
  return { method, order := order.flatten, packets, pair }

def readMeshBundle : Reader Bundle := do
  let d ← readMesh
  let plan ← readPlan d.routers d.table.linked d.table.legal
  return { design := .mesh d, plan, evidence := ← readEvidence d.routers 0 0 }

def readNetworkBundle : Reader Bundle := do
  let (d, opensAt) ← readNetwork
  let plan ← if ← isNext "plan" then
      let links := Std.HashSet.ofArray (d.channels.map fun c => (c.source, c.target))
      readPlan d.exits.size (fun a b => links.contains (a, b)) (fun _ _ _ => false)
    else pure none
  if let some position := opensAt then requireAt position plan.isSome "a line \"opens\" needs a plan"
  return { design := .flat d, plan, evidence := ← readEvidence d.exits.size d.terminals.size d.headers.size }

def readAll : Reader (Bundle × Array String) := do
  let remarks ← readPreamble
  let bundle ← if ← isNext "mesh" then readMeshBundle else readNetworkBundle
  line "end" (pure ())
  nextLine
  if ← hasWord then expected "nothing after \"end\"" (← word)
  return (bundle, remarks)

/-- The line of a position, from 1. A line ends in LF, CRLF or CR. -/
def lineAt (text : ByteArray) (position : Nat) : Nat :=
  position.fold (init := 1) fun i _ count =>
    if text[i]?.any endsLine && !(text[i]? == some 13 && text[i + 1]? == some 10) then count + 1 else count

/-- The bundle, and its remarks. -/
def read (text : ByteArray) : Except ReadError (Bundle × Array String) :=
  match readAll text 0 with
  | .ok found _ => .ok found
  | .error cause position => .error { line := lineAt text position, cause }

end Boomgate.Bundle
