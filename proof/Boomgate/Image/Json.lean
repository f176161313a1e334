import Boomgate.Bundle.Words

/-! # The JSON in an image's comments -/

namespace Boomgate.Image
open Bundle

inductive Json
  | number (value : Nat)
  | bool (value : Bool)
  | list (items : Array Json)
  | object (fields : Array (ByteArray × Json))
  /-- A string, `null`, or a number that is not natural. No verdict depends on one. -/
  | other

namespace Json

def field? : Json → String → Option Json
  | .object fields, key => (fields.find? (·.1 == key.toUTF8)).map (·.2)
  | _, _ => none

def number? : Json → Option Nat
  | .number value => some value
  | _ => none

def bool? : Json → Option Bool
  | .bool value => some value
  | _ => none

def listOf? {α : Type} (item : Json → Option α) : Json → Option (Array α)
  | .list items => items.mapM item
  | _ => none

/-- Moves past the next sign if it is this one. -/
def takes (sign : Char) : Reader Bool := do
  nextLine
  unless (← read)[← get]? == some sign.toUInt8 do return false
  modify (· + 1)
  return true

def take (sign : Char) : Reader Unit := do
  unless ← takes sign do expected s!"{sign} in the JSON" (← word)

/-- The rest of a string after its first quote, with escapes as they stand. -/
def readString : Reader ByteArray := do
  let text ← read
  let start ← get
  for _ in [start : text.size] do
    skip fun byte => byte != '"'.toUInt8 && byte != '\\'.toUInt8 && !endsLine byte
    unless text[← get]? == some '\\'.toUInt8 do break
    modify (· + 2)
  let stop ← get
  require (text[stop]? == some '"'.toUInt8) "a string in the JSON is not closed"
  set (stop + 1)
  return text.extract start stop

def readLiteral : Reader Json := do
  let start ← get
  skip fun byte => (Char.ofUInt8 byte).isAlphanum || byte == '-'.toUInt8 || byte == '.'.toUInt8
  let text := (← read).extract start (← get)
  let literal := (String.fromUTF8? (text.extract 0 21)).getD ""
  if let some value := literal.toNat? then
    require (text.size ≤ 20) s!"the number {quote text} is too long"
    return .number value
  match literal with
  | "true" => return .bool true
  | "false" => return .bool false
  | _ =>
    unless literal == "null" || literal.toInt?.isSome do expected "a value in the JSON" (text ++ (← word))
    return .other

/-- Items that are parted by commas, up to a closing sign. -/
@[inline] def itemsUpTo {α : Type} (closing : Char) (item : Array α → Reader α) : Reader (Array α) := do
  if ← takes closing then return #[]
  repeated (takes ',') item #[← item #[]] <* take closing

def readValue : (depth : Nat) → Reader Json
  | 0 => throw "the JSON is nested too deeply"
  | depth + 1 => do
    if ← takes '[' then return .list (← itemsUpTo ']' fun _ => readValue depth)
    if ← takes '"' then readString *> pure .other
    else if ← takes '{' then
      .object <$> itemsUpTo '}' fun (before : Array (ByteArray × Json)) => do
        let key ← take '"' *> readString <* take ':'
        require (before.size < 64) "an object in the JSON has too many keys"
        require (before.all (·.1 != key)) s!"the JSON has the key {quote key} twice"
        -- An escape could spell a key that other programs know, and this one would pass over.
        require (key.findIdx? (· == '\\'.toUInt8)).isNone s!"the key {quote key} has an escape"
        return (key, ← readValue depth)
    else readLiteral

def readAll : Reader Json := do
  let value ← readValue 8
  nextLine
  if ← hasWord then expected "the end of the JSON" (← word)
  return value

end Boomgate.Image.Json
