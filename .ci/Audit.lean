import Lean

/-!
# The check of axioms

After `lake build`, run `lake env lean ../.ci/Audit.lean` in `proof`. It goes through every declaration of the library
and of the program. It fails on any that rests on more than Lean's own three axioms, or whose compiled code might not
be the function that the theorems speak of. It is no part of either.
-/

open Lean Elab Command

def standardAxioms := [``propext, ``Classical.choice, ``Quot.sound]

/-- Taken from the files, so that a module which nothing imports is not missed. -/
def projectModules : IO (Array Name) := do
  let sources := (← System.FilePath.walkDir "Boomgate").filter (·.extension == some "lean")
  return sources.map (fun path => (path.withExtension "").components.foldl Name.mkStr .anonymous) |>.push `Main

/-- Lean compiles a recursive definition from a copy without the proof that it ends. No source line states that. -/
def isCompilersCopy (name : Name) : CommandElabM Bool :=
  return (Compiler.isUnsafeRecName? name).isSome && (← findDeclarationRangesCore? name).isNone

def faultsOf (declaration : ConstantInfo) : CommandElabM (List String) := do
  let env ← getEnv
  let name := declaration.name
  if ← isCompilersCopy name then return []
  let marks := [
    (declaration.isUnsafe, "is unsafe"),
    (declaration.isPartial || declaration matches .opaqueInfo _, "is partial or opaque"),
    ((Compiler.isUnsafeRecName? name).isSome, "takes the place of another function"),
    ((Compiler.getImplementedBy? env name).isSome, "has implemented_by"),
    (isExtern env name, "is extern"),
    ((getExportNameFor? env name).isSome, "is exported"),
    (hasInitAttr env name || isIOUnitInitFn env name, "runs when the program starts"),
    (Compiler.hasCSimpAttribute env name, "has csimp")]
  let axioms := (← collectAxioms name).toList.filter (· ∉ standardAxioms)
  return (marks.filter (·.1)).map (·.2) ++ axioms.map (s!"rests on the axiom {·}")

def audit : CommandElabM Unit := do
  let modules ← projectModules
  -- Attributes and the axioms of imported theorems are kept in extensions, which load only with this leave.
  unsafe enableInitializersExecution
  let env ← importModules (modules.map ({ module := · })) {} (loadExts := true)
  withEnv env do
    let mut count := 0
    for module in env.header.moduleNames, data in env.header.moduleData do
      unless modules.contains module do continue
      for declaration in data.constants do
        count := count + 1
        for fault in ← faultsOf declaration do logError m!"{module}: {declaration.name} {fault}"
        if module == `Boomgate.Theorems && declaration matches .thmInfo _ && !declaration.name.isInternalDetail then
          elabCommand (← `(#print axioms $(mkIdent declaration.name)))
    logInfo m!"checked {count} declarations in {modules.size} modules"

run_cmd audit
