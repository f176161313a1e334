import Boomgate.Bundle.Words
import Boomgate.Mesh.Table

/-! # The lines of a full mesh -/

namespace Boomgate.Bundle

/-- `mayLink a b`: these are two different routers that work. -/
def readRanks (routers : Nat) (mayLink : Nat → Nat → Bool) : Reader (Array Nat) := do
  let mut ranks := #[]
  for a in [0 : routers] do
    let row ← line "ranks" (rest (number "rank"))
    require (row.size == routers) s!"expected {routers} ranks, but found {row.size}"
    for rank in row, b in [0 : routers] do
      require (rank == 0 || mayLink a b) s!"the channel {a}→{b} does not join two working routers"
    ranks := ranks ++ row
  return ranks

/-- Appends a word of hex digits to a memory's bytes, the lowest byte first. -/
def pushWord (bytes digits : ByteArray) : ByteArray := Id.run do
  let fromRight (i : Nat) := if i < digits.size then hexDigit digits[digits.size - 1 - i]! else 0
  let mut bytes := bytes
  for i in [0 : (digits.size + 1) / 2] do
    bytes := bytes.push (16 * fromRight (2 * i + 1) + fromRight (2 * i))
  return bytes

/-- Whether the word at an address has no bit but those that both `first` and `second` have. -/
def isWithin (words : Memory) (address : Nat) (first second : ByteArray) : Bool :=
  words.width.all fun i _ => words.bytes[address * words.width + i]! &&& ~~~(first[i]! &&& second[i]!) == 0

def readMasks (routers : Nat) (mayLink : Nat → Nat → Bool) : Reader Memory := do
  let width := (routers + 7) / 8
  let mut bytes := ByteArray.emptyWithCapacity (min (routers * routers * width) (← read).size)
  let mut positions := #[]
  for _ in [0 : routers] do
    startLine "masks"
    positions := positions.push (← get)
    for _ in [0 : routers] do
      bytes := pushWord bytes (← hexWord ((routers + 3) / 4))
    endLine

  let words : Memory := { width, bytes }
  let linked (a b : Nat) := a < routers && b < routers && a != b && !words.bit (a * routers + a) b
  let entering := (Array.range routers).map fun b => Memory.wordOf width (linked · b)
  for a in [0 : routers], position in positions do
    let leaving := Memory.wordOf width (linked a)
    let others := Memory.wordOf width fun b => b < routers && b != a
    requireAt position (isWithin words (a * routers + a) others others)
      s!"the word of router {a} for itself has a bit that is no other router's"
    for b in [0 : routers], entering in entering do
      requireAt position (!linked a b || mayLink a b) s!"the channel {a}→{b} does not join two working routers"
      requireAt position (a == b || isWithin words (a * routers + b) leaving entering)
        s!"a detour from {a} to {b} lacks a channel"
  return words

def readPorts (routers : Nat) : Reader (Array (Array (Nat × Nat))) := do
  let ports ← lines "ports" (most := routers) fun before => do
    let pairs ← risingPairs "ports" (number "port" 0 Limit.port) (index "router" routers)
    let mut isNamed := (Array.replicate routers false).set! before.size true
    for (_, router) in pairs do
      require (!isNamed[router]!) s!"router {router} is named twice, or is this line's own"
      isNamed := isNamed.set! router true
    return pairs
  require (ports.isEmpty || ports.size == routers) s!"expected {routers} lines \"ports\", but found {ports.size}"
  return ports

def readMesh : Reader Mesh.Design := do
  let routers ← line "mesh" (number "count of routers" 2 Limit.meshRouters)
  let failed ← optionalLine "failed" do
    let failed ← repeated hasWord fun before => do rises "failed routers" (· < ·) before (← index "router" routers)
    require (failed.size + 2 ≤ routers) "fewer than two routers work"
    return failed
  let failed := failed.getD #[]
  let works := (Array.range routers).map (!failed.contains ·)
  let mayLink (a b : Nat) := a != b && works[a]! && works[b]!
  let detours ←
    if ← isNext "masks" then .masks <$> readMasks routers mayLink else .ranks <$> readRanks routers mayLink
  let ports ← readPorts routers
  let claimed ← line "detours" (number "count of detours")
  return { routers, failed, detours, ports, claimed }

end Boomgate.Bundle
