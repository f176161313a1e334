import Boomgate.Image.Comments
import Boomgate.Image.Scan

/-!
# Loading an image

`Image.read` gives the memory that `$readmemh` would load. Nothing is proved about it, so it is trusted.
-/

namespace Boomgate.Image
open Bundle

/-- The kinds of the bytes of a word, from its last, without underscores. -/
def digitsAt (text : ByteArray) (start : Nat) : ByteArray :=
  collect (wordEnd text start - start) (.emptyWithCapacity (wordEnd text start - start))
where
  collect : (left : Nat) → ByteArray → ByteArray
    | 0, digits => digits
    | left + 1, digits =>
      let kind := kindOf (text.get! (start + left))
      collect left (if kind == Kind.underscore then digits else digits.push kind)

/-- Whether a number needs more than so many bits. -/
def isWider (digits : ByteArray) (bits : Nat) : Bool :=
  (digits[bits / 4]?.getD 0).toNat >>> (bits % 4) != 0 || (digits.findIdx? (· != 0) (bits / 4 + 1)).isSome

/-- Appends a word that has as many bytes as `zero`. -/
def pushDigits (bytes digits zero : ByteArray) : ByteArray :=
  (min zero.size ((digits.size + 1) / 2)).fold (init := bytes ++ zero) fun i _ all =>
    all.set! (all.size - zero.size + i) (16 * digits[2 * i + 1]?.getD 0 + digits[2 * i]?.getD 0)

/-- The start of the word at each address of a memory of this depth. -/
def everyWord (found : Array (Option Nat)) (depth : Nat) : Reader (Array Nat) := do
  let blame (address : Nat) : Reader Unit := do set (((found.extract address).findSome? id).getD ((← read).size - 1))
  if found.size > depth then
    blame depth
    throw s!"the image goes past the {depth} words of its memory"
  if let some address := found.findIdx? Option.isNone then
    blame address
    throw s!"word {address} is never written"
  if found.size < depth then
    blame found.size
    throw s!"the image has {found.size} of its {depth} words: it is cut off"
  return found.filterMap id

/-- Refuses a last word that is shorter than all others, if those have one length. -/
def refuseCutWord (starts : Array Nat) : Reader Unit := do
  let text ← read
  let last := starts.foldl max 0
  let length (start : Nat) := (digitsAt text start).size
  let some usual := (starts.find? (· != last)).map length | return
  set last
  require (length last ≥ usual || starts.any fun start => start != last && length start != usual)
    "the last word is shorter than the others: the image is cut off"

def load (starts : Array Nat) (bits : Nat) : Reader Memory := do
  let text ← read
  let width := (bits + 7) / 8
  require (starts.size * width ≤ Limit.memory) s!"the memory is larger than the limit of {Limit.memory / 2 ^ 20} MiB"
  let zero := ByteArray.mk (.replicate width 0)
  let mut bytes := ByteArray.emptyWithCapacity (starts.size * width)
  for start in starts, address in [0 : starts.size] do
    set start
    let digits := digitsAt text start
    require (digits.findIdx? (· == Kind.unknown)).isNone s!"word {address} has an unknown digit (x or z)"
    require (!isWider digits bits) s!"word {address} has more than the {bits} bits of the memory"
    bytes := pushDigits bytes digits zero
  return { width, bytes }

def readAll (name : String) : Reader Image := do
  let text ← read
  requirePlainText "ASCII"
  let found ← scan
  let facts ← readComments found.comments
  let (starts, bits) ← match facts.header with
    | some header => do pure (← everyWord found.words header.words, header.bits)
    | none => do
      -- A dump is of a memory that just holds it. Unknown words at its end are the unused part.
      let isUnused (start : Nat) := ((digitsAt text start).findIdx? (· != Kind.unknown)).isNone
      pure ((← everyWord found.words found.words.size).popWhile isUnused, min (4 * found.longest) Limit.bits)
  require (!starts.isEmpty) "the image holds no words"
  refuseCutWord starts
  let words ← load starts bits
  return { facts with name, words, lineOf := fun address => lineAt text (starts.getD address (text.size - 1)) }

def read (name : String) (text : ByteArray) : Except String Image :=
  match readAll name text 0 with
  | .ok image _ => .ok image
  | .error cause position => .error s!"{name}:{lineAt text position}: {cause}"

end Boomgate.Image
