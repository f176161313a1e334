/-! # Reading a file of bounded size -/

namespace Boomgate

/-- The bytes of a file or a pipe, or why they cannot be had. -/
def readFile (path : String) (limit : Nat) : ExceptT String BaseIO ByteArray :=
  (bytes.toBaseIO.map (·.mapError fun error => s!"{path}: {cause error}") : BaseIO _)
where
  cause : IO.Error → String
    | .noFileOrDirectory .. => "there is no such file"
    | .permissionDenied .. => "there is no permission to read it"
    | error => toString error
  bytes : IO ByteArray := do
    let tooLarge := IO.userError s!"the file is larger than the limit of {limit / 2 ^ 20} MiB"
    let facts ← System.FilePath.metadata path
    if facts.type == .dir then throw (IO.userError "this is a folder, not a file")
    if facts.byteSize.toNat > limit then throw tooLarge
    let file ← IO.FS.Handle.mk path .read
    let mut bytes ← file.read facts.byteSize.toUSize
    -- A pipe states no size, and may never end.
    for _ in [0 : limit + 1] do
      let more ← file.read (2 ^ 16)
      if more.isEmpty then break
      if bytes.size + more.size > limit then throw tooLarge
      bytes := bytes ++ more
    return bytes

end Boomgate
