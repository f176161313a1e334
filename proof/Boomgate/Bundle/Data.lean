import Boomgate.Image.Memory

/-!
# What a bundle holds

These are the lines of `docs/formats/bundle.md`, without the names and remarks.
The reader checks that each number of a design is in range, but no theorem relies on that.
-/

namespace Boomgate

/-- A plan for opportunistic flow control. Sizes are in flits. -/
structure Plan where
  packet : Nat
  buffer : Nat
  cutThrough : Bool
  /-- The most credits of one buffer that may be on loan, if credits are leased. -/
  cap : Option Nat
  /-- From, to and flits, for the channels whose buffers have another size. -/
  buffers : Array (Nat × Nat × Nat)
  /-- Source, intermediate router, destination and credits. -/
  reserved : Array (Nat × Nat × Nat × Nat)

namespace Mesh

inductive Detours
  /-- The rank of the channel a→b is at a×routers+b. It is 0 if there is no such channel. -/
  | ranks (rank : Array Nat)
  /-- The words of a full mesh's image in which port p leads to router p. -/
  | masks (words : Memory)

structure Design where
  routers : Nat
  failed : Array Nat
  detours : Detours
  /-- For each router, pairs of a port and the router behind it. It is empty if port p leads to router p. -/
  ports : Array (Array (Nat × Nat))
  /-- Each working router is said to have this many legal detours, on average over its destinations. -/
  claimed : Nat

end Mesh

namespace Flat

structure Channel where
  source : Nat
  sourcePort : Nat
  target : Nat
  targetPort : Nat
  deriving Inhabited

structure Terminal where
  router : Nat
  port : Nat
  /-- The first terminal of its host. -/
  host : Nat
  deriving Inhabited

/-- What leaves a router by one port. -/
inductive Exit
  | nothing
  | channel (number : Nat)
  | terminal (number : Nat)
  deriving Inhabited

/-- An input or an output of a router is port×lanes+lane. -/
structure Way where
  outputs : Array Nat
  /-- The illegal detours that OFC opens: an output here, and one at the next router. -/
  opens : Array (Nat × Nat)
  deriving Inhabited

structure Rule where
  way : Nat
  /-- Pairs of an input and its way, by rising input. -/
  exceptions : Array (Nat × Nat)
  deriving Inhabited

structure Header where
  /-- A terminal, or `none` for a multicast group. -/
  dest : Option Nat
  tag : Nat
  sendQueue : Nat
  /-- The most flits, or 0 for any number. -/
  flits : Nat
  /-- The first and the last of each run of terminals that may send it at any time. -/
  senders : Array (Nat × Nat)
  /-- Pairs of a router and a rule, which holds from that router up to the next one listed. -/
  routes : Array (Nat × Nat)
  /-- The batches that it causes. -/
  causes : Array Nat
  deriving Inhabited

structure Batch where
  sender : Nat
  headers : Array Nat
  deriving Inhabited

structure Design where
  lanes : Nat
  channels : Array Channel
  terminals : Array Terminal
  /-- By router and port. The reader makes it from the channels and the terminals. -/
  exits : Array (Array Exit)
  ways : Array Way
  rules : Array Rule
  headers : Array Header
  batches : Array Batch
  /-- The trait `hashed` or `steady`. -/
  hashed : Bool
  steady : Bool
  onlyWormhole : Bool
  /-- The trait `queues`: an order lists the receive queues too. -/
  hasQueues : Bool
  /-- The headers of each `multicast` line. -/
  multicasts : Array (Array Nat)

def Design.hasMulticast (d : Design) : Bool := !d.multicasts.isEmpty || d.headers.any (·.dest.isNone)

/-- Some multicast packet may have several flits. -/
def Design.hasLongMulticast (d : Design) : Bool :=
  d.headers.any (·.dest.isNone) || d.multicasts.any (·.any (d.headers[·]!.flits ≠ 1))

end Flat

inductive Design
  | mesh (design : Mesh.Design)
  | flat (design : Flat.Design)

/-- A packet of a counterexample, in a flat network. -/
structure Witness where
  source : Nat
  header : Nat
  path : Array Nat
  /-- The sender and the header with which the path goes on from each receive queue. -/
  onward : Array (Nat × Nat)
  hasSibling : Bool

/-- A method of `docs/proofs.md`. -/
inductive Method
  | order
  | drain
  | escape
  | cycle
  | lost
  /-- One that is not proved in Lean. -/
  | other (name : String)

def Method.name : Method → String
  | .order => "order"
  | .drain => "drain"
  | .escape => "escape"
  | .cycle => "cycle"
  | .lost => "lost"
  | .other name => name

structure Evidence where
  method : Method
  order : Array Nat
  packets : Array Witness
  /-- The two routers of a full mesh that have no route. -/
  pair : Option (Nat × Nat)

structure Bundle where
  design : Design
  plan : Option Plan
  evidence : Evidence

end Boomgate
