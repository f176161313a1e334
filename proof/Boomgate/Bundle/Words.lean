import Boomgate.Bundle.Limits

/-! # Lines, words and numbers -/

namespace Boomgate.Bundle

/-- Reads from a text, and moves a position through it. After an error the position is on the line at fault. -/
abbrev Reader := ReaderT ByteArray (EStateM String Nat)

@[inline] def isSpace (byte : UInt8) : Bool := byte == ' '.toUInt8 || byte == '\t'.toUInt8
@[inline] def endsLine (byte : UInt8) : Bool := byte == '\n'.toUInt8 || byte == '\r'.toUInt8

/-- The first position from this one whose byte fails a test, or the end of the text. -/
@[specialize] def past (passes : UInt8 → Bool) (text : ByteArray) (position : Nat) : Nat :=
  if _ : position < text.size then
    if passes text[position] then past passes text (position + 1) else position
  else text.size

/-- Moves past the bytes that pass a test. -/
@[inline] def skip (passes : UInt8 → Bool) : Reader Unit := do modify (past passes (← read))

/-- Whether the line has another word. -/
@[inline] def hasWord : Reader Bool := do
  skip isSpace
  return (← read)[← get]?.any (!endsLine ·)

/-- Moves past the next word of the line, and gives the position of its start. -/
@[inline] def skipWord : Reader Nat := do
  skip isSpace
  let start ← get
  skip fun byte => !isSpace byte && !endsLine byte
  return start

/-- The next word of the line. It is empty if there is none. -/
@[inline] def word : Reader ByteArray := do return (← read).extract (← skipWord) (← get)

/-- The start of a word, for a message. Bytes that are not printable ASCII are shown in hex. -/
def quote (word : ByteArray) : String :=
  let shown := (word.extract 0 40).toList.map fun byte =>
    if 32 ≤ byte && byte < 127 then (Char.ofUInt8 byte).toString else "\\x" ++ byte.toBitVec.toHex
  s!"\"{String.join shown}{if word.size > 40 then "..." else ""}\""

def expected {α : Type} (what : String) (found : ByteArray) : Reader α :=
  throw s!"expected {what}, but found {if found.isEmpty then "the end of the line" else quote found}"

/-- The message is made only if it is needed. -/
@[macro_inline] def require (holds : Bool) (cause : String) : Reader Unit := if holds then pure () else throw cause

/-- `require`, for what can be judged only once later lines are read. It blames an earlier position. -/
@[macro_inline] def requireAt (position : Nat) (holds : Bool) (cause : String) : Reader Unit :=
  if holds then pure () else set position *> throw cause

def opensWith (text : ByteArray) (bytes : Array UInt8) : Bool := text.extract 0 bytes.size == ⟨bytes⟩

/-- Names the two usual reasons why a file is no plain text. -/
def requirePlainText (encoding : String) : Reader Unit := do
  let text ← read
  let isUtf16 := opensWith text #[0xff, 0xfe] || opensWith text #[0xfe, 0xff]
  require (!isUtf16) s!"the file is in UTF-16; save it as {encoding}"
  require (!opensWith text #[0x1f, 0x8b]) "the file is compressed; unpack it with gunzip"

/-- Moves past the next word if it is this one. -/
def takesWord (wanted : String) : Reader Bool := do
  let start ← get
  if (← word) == wanted.toUTF8 then return true
  set start
  return false

/-- A decimal number from `least` to `most`. -/
def number (what : String) (least := 0) (most := Limit.number) : Reader Nat := do
  let text ← read
  let start ← skipWord
  let stop ← get
  let isDigit (byte : UInt8) := '0'.toUInt8 ≤ byte && byte ≤ '9'.toUInt8
  if start = stop || past isDigit text start < stop then expected s!"a number for the {what}" (text.extract start stop)
  -- The value stops growing once it is too large, so that a long word is quickly refused.
  let addDigit (value : Nat) (byte : UInt8) := if value > most then value else 10 * value + (byte.toNat - 48)
  let value := text.foldl addDigit 0 start stop
  require (least ≤ value && value ≤ most)
    s!"the {what} is {quote (text.extract start stop)}, and must be from {least} to {most}"
  return value

/-- The number of one of `count` things. -/
@[inline] def index (what : String) (count : Nat) : Reader Nat := do
  let value ← number what
  require (value < count) s!"there is no {what} {value}"
  return value

/-- TEXT, on which no answer depends. -/
def remark : Reader String := do
  skip isSpace
  let start ← get
  skip (!endsLine ·)
  return (String.fromUTF8? ((← read).extract start (← get))).getD "(text that is not UTF-8)"

/-- Reads items for as long as `more` says so. Each sees those before it. None can take less than a byte. -/
@[inline] def repeated {α : Type} (more : Reader Bool) (item : Array α → Reader α) (before : Array α := #[]) :
    Reader (Array α) := do
  let mut items := before
  for _ in [0 : (← read).size] do
    unless ← more do break
    items := items.push (← item items)
  return items

/-- Items up to the end of the line. -/
@[inline] def rest {α : Type} (item : Reader α) : Reader (Array α) := repeated hasWord fun _ => item

/-- Refuses an item that is not above the last one so far. -/
@[inline] def rises {α : Type} (what : String) (isBelow : α → α → Bool) (before : Array α) (item : α) : Reader α := do
  require (before.back?.all (isBelow · item)) s!"the {what} must be in rising order, and each is listed once"
  return item

/-- Pairs up to the end of the line, by rising first number. -/
def risingPairs (what : String) (first second : Reader Nat) : Reader (Array (Nat × Nat)) :=
  repeated hasWord fun before => do rises what (·.1 < ·.1) before (← first, ← second)

@[inline] def nextLine : Reader Unit := skip fun byte => isSpace byte || endsLine byte

/-- Moves past the keyword of the next line if it is this one. -/
def startsLine (keyword : String) : Reader Bool := do
  nextLine
  takesWord keyword

/-- Whether the next line has this keyword. -/
def isNext (keyword : String) : Reader Bool := do
  nextLine
  let start ← get
  takesWord keyword <* set start

def startLine (keyword : String) : Reader Unit := do
  unless ← startsLine keyword do
    require (← hasWord) s!"the file is cut off: it ends before a line \"{keyword}\""
    expected s!"a line \"{keyword}\"" (← word)

@[inline] def endLine : Reader Unit := do
  if ← hasWord then expected "the end of the line" (← word)

def line {α : Type} (keyword : String) (body : Reader α) : Reader α := startLine keyword *> body <* endLine

def optionalLine {α : Type} (keyword : String) (body : Reader α) : Reader (Option α) := do
  if ← startsLine keyword then some <$> body <* endLine else return none

/-- Up to `most` lines with one keyword. Each sees those before it. -/
@[inline] def lines {α : Type} (keyword : String) (body : Array α → Reader α) (most := Limit.number) :
    Reader (Array α) :=
  repeated (startsLine keyword) fun before => do
    require (before.size < most) s!"there are more than the limit of {most} lines \"{keyword}\""
    body before <* endLine

/-- The value of a hex digit, or 16 if the byte is none. -/
@[inline] def hexDigit (byte : UInt8) : UInt8 :=
  if '0'.toUInt8 ≤ byte && byte ≤ '9'.toUInt8 then byte - '0'.toUInt8
  else if 'a'.toUInt8 ≤ byte && byte ≤ 'f'.toUInt8 then byte - 'a'.toUInt8 + 10
  else if 'A'.toUInt8 ≤ byte && byte ≤ 'F'.toUInt8 then byte - 'A'.toUInt8 + 10
  else 16

/-- A word of just so many hex digits. -/
def hexWord (count : Nat) : Reader ByteArray := do
  let digits ← word
  if digits.size != count || (digits.findIdx? (hexDigit · == 16)).isSome then expected s!"{count} hex digits" digits
  return digits

end Boomgate.Bundle
