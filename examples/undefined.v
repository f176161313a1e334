// A map for Yosys. It writes out the x that Verilog gives for an index out of range or a division by zero.

module \$shiftx (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] value, in_range;
  \$shift #(.A_SIGNED(0), .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH))
      of_value (.A(A), .B(B), .Y(value)), of_range (.A({A_WIDTH{1'b1}}), .B(B), .Y(in_range));
  assign Y = value | ~in_range & {Y_WIDTH{1'bx}};
endmodule

(* techmap_celltype = "$div $mod" *)
module by_zero (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1, _TECHMAP_CELLTYPE_ = "";
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] value;
  if (A_SIGNED) assign value = _TECHMAP_CELLTYPE_ == "$div" ? $signed(A) / $signed(B) : $signed(A) % $signed(B);
  else assign value = _TECHMAP_CELLTYPE_ == "$div" ? A / B : A % B;
  assign Y = B == 0 ? {Y_WIDTH{1'bx}} : value;
endmodule
