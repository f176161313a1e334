import Boomgate.Bundle.Read
import Boomgate.Image.Data

/-! # The facts in an image's comments. Their `check` values are not read. -/

namespace Boomgate.Image
open Bundle

def numberAfter (key : String) (least most : Nat) : Reader Nat := do
  unless ← takesWord key do expected s!"\"{key}\"" (← word)
  number s!"value of \"{key}\"" least most

/-- The rest of the comment, from its version on. -/
def readHeader (isLookup : Bool) : Reader Header := do
  let version ← number "version" 1
  let newest := if isLookup then 3 else 2
  require (version ≤ newest) s!"this program reads images up to version {newest}, and the file has version {version}"
  let routers ← numberAfter "routers" 1 (if isLookup then Bundle.Limit.routers else Bundle.Limit.meshRouters)
  let words ← numberAfter "words" 1 Limit.words
  let bits ← numberAfter "bits" 1 Limit.bits
  let router ← if ← takesWord "router" then some <$> index "router" routers else pure none
  let mapped ← if ← takesWord "mapped" then (· == 1) <$> number "value of \"mapped\"" 0 1 else pure false
  endLine
  return { isLookup, routers, words, bits, router, mapped }

/-- `router R check C [plan P] neighbours …`, after its first word. Any other comment gives `none`. -/
def readNeighbours : Reader (Option (Nat × Array (Option Nat))) := do
  let start ← get
  discard word
  unless ← takesWord "check" <* word do return none
  if ← takesWord "plan" then discard word
  unless ← takesWord "neighbours" do return none
  let router := index "router" Bundle.Limit.meshRouters
  let row ← repeated hasWord fun before => do
    require (before.size < Limit.ports) s!"there are more than the limit of {Limit.ports} ports"
    if ← takesWord "-" then pure none else some <$> router
  set start
  return some (← router, row)

/-- Adds what one comment states, if it is one of ours. -/
def readComment (facts : Comments) : Reader Comments := do
  let isLookup ← takesWord "boomgate-lookup"
  if ← (pure isLookup <||> takesWord "boomgate-image") <&&> takesWord "version" then
    require facts.header.isNone "a second image starts here; give the folder of the routers' images"
    return { facts with header := ← readHeader isLookup }
  unless ← takesWord "router" do return facts
  let some (router, row) ← readNeighbours | return facts
  require (facts.neighbours.all (·.1 != router)) s!"the neighbours of router {router} are stated twice"
  return { facts with neighbours := facts.neighbours.push (router, row) }

/-- Runs a reader on another text. `origin` leads from a position in that back to the file. -/
def within {α : Type} (text : ByteArray) (origin : Nat → Nat) (reader : Reader α) : Reader α :=
  match reader text 0 with
  | .ok value _ => pure value
  | .error cause position => set (origin position) *> throw cause

def lineFrom (text : ByteArray) (start : Nat) : ByteArray :=
  text.extract start (past (!endsLine ·) text start)

def lowerCase (text : ByteArray) : ByteArray :=
  text.foldl (fun lower byte => lower.push (Char.ofUInt8 byte).toLower.toUInt8) .empty

/-- Reads the JSON of the lines that start at these positions. -/
def readDescription (starts : Array Nat) : Reader (Option (Json × Nat)) := do
  let some first := starts[0]? | return none
  let text ← read
  let mut joined := ByteArray.empty
  for start in starts do
    set start
    joined := (if start == first then joined else joined.push '\n'.toUInt8) ++ lineFrom text start
    require (joined.size ≤ Limit.description) s!"the JSON is larger than the limit of {Limit.description / 2 ^ 20} MiB"
  let origin (position : Nat) := starts.getD (lineAt joined position - 1) first
  return some (← within joined origin Json.readAll, lineAt text first)

def readComments (starts : Array Nat) : Reader Comments := do
  let text ← read
  let mut facts : Comments := {}
  let mut described := #[]
  for start in starts do
    if text[start]? == some ':'.toUInt8 && facts.header.any (·.isLookup) then described := described.push (start + 1)
    else facts ← within (lowerCase (lineFrom text start)) (fun _ => start) (readComment facts)
  return { facts with description := ← readDescription described }

end Boomgate.Image
