import Boomgate.Image.Json
import Boomgate.Image.Memory

/-! # What a file for `$readmemh` holds -/

namespace Boomgate

/-- The comment that starts an image. -/
structure Image.Header where
  /-- The format is `boomgate-lookup`, and not that of a full mesh. -/
  isLookup : Bool
  routers : Nat
  /-- The depth of the memory. -/
  words : Nat
  /-- Its width. -/
  bits : Nat
  /-- The one router whose words these are, if they are not those of all. -/
  router : Option Nat
  /-- The ports are those of a port map. -/
  mapped : Bool

/-- The facts that only comments hold. A dump has none. -/
structure Image.Comments where
  header : Option Image.Header := none
  /-- Pairs of a full mesh's router, and the router behind each of its ports. -/
  neighbours : Array (Nat × Array (Option Nat)) := #[]
  /-- The JSON of the comments that start with `//:`, and the line on which it starts. -/
  description : Option (Image.Json × Nat) := none

structure Image extends Image.Comments where
  name : String
  /-- The memory, once the file is loaded. No word of it is unknown. -/
  words : Memory
  /-- The line of the word at an address, for messages. -/
  lineOf : Nat → Nat

/-- Why an image gives no routing for a bundle. -/
inductive Image.Refusal
  /-- What it means in hardware is not certain. -/
  | malformed (why : String)
  /-- It is the image of another design. -/
  | foreign (why : String)
  /-- Its words alone are not the routing of the bundle's design. -/
  | notProved (what : String)

namespace Image.Limit

/-- Of the file, or of all files of a folder. That of a full mesh of 2,048 routers has just over 2 GiB. -/
def bytes := 5 * 2 ^ 29
/-- Of the words, once they are loaded. -/
def memory := 5 * 2 ^ 28
def words := 2 ^ 25
def bits := 2 ^ 14
def ports := 2 ^ 12
/-- Those that have a line to themselves. -/
def comments := 2 ^ 24
/-- The bytes of JSON. -/
def description := 2 ^ 26

end Boomgate.Image.Limit
