import Boomgate.Bundle.Data
import Boomgate.Bundle.Words

/-! # The lines of a full mesh -/

namespace Boomgate.Bundle

def readRanks (routers : Nat) : Reader (Array Nat) := do
  let mut ranks := #[]
  for _ in [0 : routers] do
    let row ← line "ranks" (rest (number "rank"))
    require (row.size == routers) s!"expected {routers} ranks, but found {row.size}"
    ranks := ranks ++ row
  return ranks

/-- Appends a word of hex digits to a memory's bytes, the lowest byte first. -/
def pushWord (bytes digits : ByteArray) : ByteArray := Id.run do
  let fromRight (i : Nat) := if i < digits.size then hexDigit digits[digits.size - 1 - i]! else 0
  let mut bytes := bytes
  for i in [0 : (digits.size + 1) / 2] do
    bytes := bytes.push (16 * fromRight (2 * i + 1) + fromRight (2 * i))
  return bytes

def readMasks (routers : Nat) : Reader Memory := do
  let width := (routers + 7) / 8
  let mut bytes := ByteArray.emptyWithCapacity (min (routers * routers * width) (← read).size)
  for _ in [0 : routers] do
    startLine "masks"
    for _ in [0 : routers] do
      bytes := pushWord bytes (← hexWord ((routers + 3) / 4))
    endLine
  return { width, bytes }

def readPorts (routers : Nat) : Reader (Array (Array (Nat × Nat))) := do
  let ports ← lines "ports" (most := routers) fun _ =>
    risingPairs "ports" (number "port" 0 Limit.port) (index "router" routers)
  require (ports.isEmpty || ports.size == routers) s!"expected {routers} lines \"ports\", but found {ports.size}"
  return ports

def readMesh : Reader Mesh.Design := do
  let routers ← line "mesh" (number "count of routers" 2 Limit.meshRouters)
  let failed ← optionalLine "failed" <| repeated hasWord fun before => do
    rises "failed routers" (· < ·) before (← index "router" routers)
  let detours ← if ← isNext "masks" then .masks <$> readMasks routers else .ranks <$> readRanks routers
  let ports ← readPorts routers
  let claimed ← line "detours" (number "count of detours")
  return { routers, failed := failed.getD #[], detours, ports, claimed }

end Boomgate.Bundle
