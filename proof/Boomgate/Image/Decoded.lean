import Boomgate.Image.Lookup

/-! # The routing of a lookup, with each word decoded only once -/

namespace Boomgate.Image

def tabulate {α : Type} (rows columns : Nat) (f : Nat → Nat → α) : Array (Array α) :=
  (Array.range rows).map fun row => (Array.range columns).map (f row)

/-- `f`, by way of a table of some of its values. -/
@[inline] def recall {α : Type} (table : Array (Array α)) (f : Nat → Nat → α) (row column : Nat) : α :=
  match (table.getD row #[])[column]? with
  | some value => value
  | none => f row column

theorem recall_tabulate {α : Type} (rows columns : Nat) (f : Nat → Nat → α) :
    recall (tabulate rows columns f) f = f := by
  funext row column
  by_cases row < rows <;> by_cases column < columns <;> simp [recall, tabulate, *]

/-- By router. -/
structure Decoded where
  classes : Array (Array Nat)
  outputs : Array (Array (Array Nat))

/-- Decodes the words of as many routers as are sure to fit in 256 MiB. -/
def Lookup.decode (l : Lookup) (d : Flat.Design) : Decoded :=
  let routers := min d.exits.size (2 ^ 25 / (l.routerWords * (l.maskBits + 8)))
  { classes := tabulate routers l.classWords l.classAt
    outputs := tabulate routers (l.classes * l.fields.sum) (l.outputs d) }

def Lookup.routingBy (l : Lookup) (d : Flat.Design) (decoded : Decoded) : Flat.Routing :=
  l.route d (recall decoded.classes l.classAt) (recall decoded.outputs (l.outputs d))

@[simp] theorem Lookup.routingBy_decode (l : Lookup) (d : Flat.Design) : l.routingBy d (l.decode d) = l.routing d := by
  simp only [Lookup.routingBy, Lookup.decode, Lookup.routing, recall_tabulate]

end Boomgate.Image
