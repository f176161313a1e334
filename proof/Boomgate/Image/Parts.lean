import Boomgate.Image.Data

/-! # One image of all routers, or one image of each -/

namespace Boomgate.Image

/-- Blames the line of a word. -/
def faultAt (image : Image) (address : Nat) (cause : String) : Refusal :=
  .malformed s!"{image.name}:{image.lineOf address}: {cause}"

/-- Gives the first of the parts, once they are seen to be all of one design's, in the order of their routers. -/
def firstOf (parts : Array Image) : Except Refusal Image := do
  let some first := parts[0]? | throw (.malformed "there is no image")
  if parts.size = 1 && first.header.all (·.router.isNone) then return first
  for part in parts, router in [0 : parts.size] do
    let refuse (cause : String) : Except Refusal Unit := throw (part.faultAt 0 cause)
    let some header := part.header | refuse "an image in a folder needs the comment that states its format"
    if header.router.isNone then refuse "this is an image of all routers, among those of single ones"
    if header.routers != parts.size then
      refuse s!"this is the image of one router of {header.routers}; give a folder with those of all"
    if header.router != some router then refuse s!"by its name router {router} would load this image of another"
    unless first.header.all fun h => h.isLookup == header.isLookup && h.bits == header.bits do
      refuse s!"this image has another format or width than {first.name}"
  return first

/-- The words of all routers in turn, if each has `count`. A single image may have more after those. -/
def joinWords (parts : Array Image) (count : Nat) : Memory :=
  if let #[whole] := parts then whole.words
  else
    let width := (parts[0]?.map (·.words.width)).getD 0
    { width, bytes := parts.foldl (fun bytes part => bytes ++ part.words.bytes.extract 0 (count * width)) .empty }

end Boomgate.Image
