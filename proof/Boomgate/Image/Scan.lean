import Boomgate.Image.Data

/-!
# The syntax of `$readmemh`

Words go to rising addresses from 0, `@` sets the next address, and a later word replaces an earlier one.
Whatever would stop a simulator, or is read in different ways by different ones, is refused.
-/

namespace Boomgate.Image
open Bundle

/-- The kinds of byte that are no hex digit. That of a digit is its value. -/
def Kind.underscore : UInt8 := 16
/-- `x` or `z`. -/
def Kind.unknown : UInt8 := 17
def Kind.other : UInt8 := 18

/-- By byte. A table is quicker than comparisons, whose outcome on hex digits no processor can guess. -/
def kinds : ByteArray := .mk <| (Array.range 256).map fun byte =>
  if hexDigit byte.toUInt8 < 16 then hexDigit byte.toUInt8
  else if byte = '_'.toNat then Kind.underscore
  else if "xXzZ".contains (Char.ofNat byte) then Kind.unknown
  else Kind.other

@[inline] def kindOf (byte : UInt8) : UInt8 := kinds.get! byte.toNat

@[inline] def isBlank (byte : UInt8) : Bool := isSpace byte || endsLine byte || byte == 12

/-- Where the word that starts at a position ends. -/
def wordEnd (text : ByteArray) (start : Nat) : Nat := past (kindOf · != Kind.other) text start

/-- Where in the text things are. -/
structure Scan where
  /-- For each address up to the highest that is named, the start of the last word for it. -/
  words : Array (Option Nat) := #[]
  /-- The most bytes in a word. -/
  longest : Nat := 0
  /-- The `//` comments that have a line to themselves. Each starts after its slashes. -/
  comments : Array Nat := #[]

def startsWith (first second : Char) : Reader Bool := do
  let text ← read
  return text[← get]? == some first.toUInt8 && text[(← get) + 1]? == some second.toUInt8

def skipLineComment : Reader Unit := do
  skip (!endsLine ·)
  let start ← get
  skip (· == '\r'.toUInt8)
  if (← read)[← get]?.any (· != '\n'.toUInt8) then
    set start
    throw "a comment ends in CR alone, after which $readmemh may take the next lines for more of it; use LF or CRLF"

def skipBlockComment : Reader Unit := do
  let start ← get
  set (start + 2)
  for _ in [start : (← read).size] do
    skip (· != '*'.toUInt8)
    if (← get) == (← read).size then break
    if ← startsWith '*' '/' then return ← modify (· + 2)
    modify (· + 1)
  set start
  throw "this comment is never closed: the image is cut off"

def strayCharacter {α : Type} : Reader α := do
  let text ← read
  let position ← get
  if text.extract position (position + 3) == ⟨#[0xef, 0xbb, 0xbf]⟩ then
    throw "$readmemh would stop at this byte order mark; save the file without one"
  if text[position]? == some '#'.toUInt8 then throw "$readmemh would stop at #; start comments with //"
  throw s!"expected a hex word, an @address or a comment, but found {quote (← word)}"

/-- A word or an address ends at a blank or a comment. -/
def endToken : Reader Unit := do
  if (← read)[← get]?.any fun byte => !isBlank byte && byte != '/'.toUInt8 then strayCharacter

def readAddress : Reader Nat := do
  let text ← read
  let start := (← get) + 1
  let digits := text.extract start (wordEnd text start)
  require (digits.findIdx? (kindOf · == Kind.underscore)).isNone
    "an address has an underscore, at which some simulators start a word"
  if digits.isEmpty || (digits.findIdx? (kindOf · ≥ 16)).isSome then expected "@ and a hex number" (← word)
  set (start + digits.size)
  endToken
  -- The value stops growing once it is too large.
  return digits.foldl (fun value byte => min Limit.words (16 * value + (kindOf byte).toNat)) 0

/-- Makes room for an address. The file must be long enough to fill all below it. -/
def reach (words : Array (Option Nat)) (address : Nat) : Reader (Array (Option Nat)) := do
  require (address < Limit.words) s!"the image goes past the limit of {Limit.words} words"
  require (address < (← read).size) s!"address {address} is past the memory, or words before it are never written"
  return (address + 1 - words.size).repeat (·.push none) words

def scan : Reader Scan := do
  let text ← read
  let mut words := #[]
  let mut longest := 0
  let mut comments := #[]
  let mut address := 0
  for _ in [0 : text.size] do
    let gap ← get
    skip isBlank
    let start ← get
    let some byte := text[start]? | break
    if kindOf byte != Kind.other then
      require (kindOf byte != Kind.underscore) "a word starts with an underscore, which Verilog does not allow"
      words := (← reach words address).setIfInBounds address (some start)
      address := address + 1
      set (wordEnd text start)
      longest := max longest ((← get) - start)
      endToken
    else if byte == '@'.toUInt8 then
      address ← readAddress
      words ← reach words address
    else if ← startsWith '/' '/' then
      let startsLine := gap == 0 || ((text.extract gap start).findIdx? endsLine).isSome
      if startsLine then comments := comments.push (start + 2)
      require (comments.size ≤ Limit.comments) s!"there are more than the limit of {Limit.comments} comments"
      skipLineComment
    else if ← startsWith '/' '*' then skipBlockComment
    else strayCharacter
  return { words, longest, comments }

end Boomgate.Image
