import Boomgate.Image.Read
import Boomgate.Program.File

/-! # Reading an image, or a folder with one for each router -/

namespace Boomgate

/-- The number in a name such as `router07.memh`. -/
def routerOf (name : String) : Option Nat := do
  let digits ← (← name.dropPrefix? "router").dropSuffix? ".memh"
  guard (digits.all Char.isDigit)
  digits.toNat?

/-- The files `router….memh` of a folder. Hardware loads them by their numbers, so those count from 0 without a gap. -/
def routerFiles (folder : String) : ExceptT String BaseIO (Array String) := do
  let .ok entries ← (System.FilePath.readDir folder).toBaseIO | throw s!"{folder}: the folder cannot be read"
  let images := entries.filterMap fun entry => (routerOf entry.fileName).map (·, entry.path.toString)
  if images.isEmpty then throw s!"{folder}: the folder has no image such as router0.memh"
  let images := images.mergeSort (·.1 ≤ ·.1)
  for (number, path) in images, router in [0 : images.size] do
    if number < router then throw s!"{path}: router {number} has two images"
    if number > router then throw s!"{folder}: the image of router {router} is missing"
  return images.map (·.2)

def readImages (path : String) : ExceptT String BaseIO (Array Image) := do
  let files ← if ← System.FilePath.isDir path then routerFiles path else pure #[path]
  let mut parts := #[]
  let mut bytes := 0
  let mut memory := 0
  for file in files do
    let text ← readFile file (Image.Limit.bytes - bytes)
    let part ← Image.read file text
    bytes := bytes + text.size
    memory := memory + part.words.bytes.size
    if memory > Image.Limit.memory then
      throw s!"{path}: the memories are larger than the limit of {Image.Limit.memory / 2 ^ 20} MiB"
    parts := parts.push part
  return parts

end Boomgate
