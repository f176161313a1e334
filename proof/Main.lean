import Boomgate.Bundle.Read
import Boomgate.Judge
import Boomgate.Program.Conditions
import Boomgate.Program.Images

open Boomgate

def usage := "usage: verified-check BUNDLE [IMAGE]"

def help := usage ++ "

Confirms a bundle with a checker that is proved in Lean.
With IMAGE, a file for $readmemh or a folder with one for each router,
the routing is taken from the image's own words.

Exit codes:
  0  the evidence holds, whether it shows a proof or a fault; the first line says which
  1  it does not hold
  2  a file is malformed, too large or missing
  3  the method is not proved in Lean"

/-- The answer, and the lines to print under it if the bundle holds. -/
def check (arguments : List String) : ExceptT String BaseIO (Outcome × List (String × String)) := do
  let path :: images := arguments | throw usage
  if images.length > 1 || arguments.any (·.startsWith "-") then throw usage
  let text ← readFile path Bundle.Limit.bytes
  let (bundle, remarks) ← (Bundle.read text).mapError fun error => s!"{path}:{error.line}: {error.cause}"
  let conditions := bundle.conditions remarks (hasImage := !images.isEmpty)
  let [image] := images | return (judge bundle, conditions)
  return (judgeImage bundle (← readImages image), conditions)

def main (arguments : List String) : IO UInt32 := do
  if arguments.contains "--help" || arguments.contains "-h" then
    IO.println help
    return 0
  let (outcome, conditions) := match ← (check arguments).run with
    | .ok answer => answer
    | .error why => (.malformed why, [])
  -- The exit code stands even if nobody reads the output.
  discard (outcome.print conditions).toBaseIO
  return outcome.exitCode
