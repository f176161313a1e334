// Odd-even routing (Chiu, 2000) for a mesh of up to 16×16. Each bit of ways opens one output,
// and eject hands the packet to the router's own host.
module decoder (
    input  [3:0] x, y, to_x, to_y,
    input        from_west,
    output       eject,
    output [3:0] ways  // south, north, west, east
);
  wire odd = x[0];
  wire east = to_x > x, west = to_x < x, vertical = to_y != y;

  // No turn from east to north or south in an even column, and none from north or south to west in an odd one.
  wire may_turn = east ? odd || !from_west : west ? !odd : 1'b1;
  wire may_go_east = !vertical || to_x[0] || to_x != x + 4'd1;

  assign eject = to_x == x && to_y == y;
  assign ways = {may_turn && to_y < y, may_turn && to_y > y, west, east && may_go_east};
endmodule
