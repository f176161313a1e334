import Boomgate.Image.Read
import Boomgate.Program.File

/-! # Reading an image, or a folder with one for each router -/

namespace Boomgate

/-- The files `router….memh` of a folder, in the order of their names. -/
def routerFiles (folder : String) : ExceptT String BaseIO (Array String) := do
  let .ok entries ← (System.FilePath.readDir folder).toBaseIO | throw s!"{folder}: the folder cannot be read"
  let images := entries.filter fun entry => entry.fileName.startsWith "router" && entry.fileName.endsWith ".memh"
  if images.isEmpty then throw s!"{folder}: the folder has no image such as router0.memh"
  return (images.map (·.path.toString)).mergeSort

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
