import Boomgate.Image.Read

/-- Prints a line for each file: its words in decimal, or `refused`. -/
def main (paths : List String) : IO Unit := do
  for path in paths do
    match Boomgate.Image.read path (← IO.FS.readBinFile path) with
    | .error _ => IO.println "refused"
    | .ok { words, .. } =>
      let values := (List.range words.words).map fun address => words.field address 0 (8 * words.width)
      IO.println (String.join (values.map (s!"{·} ")))
