import Boomgate.Image.Table
import Boomgate.Mesh.Detours
import Boomgate.Mesh.Order

/-! # The checks of a table, compiled for the words of an image -/

namespace Boomgate.Image

def Masks.checkOrder (m : Masks) (order : Array Nat) : Except String Unit := m.table.checkOrder order

def Masks.checkDetours (m : Masks) (claimed : Nat) : Except String Mesh.Weakest := m.table.checkDetours claimed

end Boomgate.Image
