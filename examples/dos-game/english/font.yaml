files: FONT.DAT
encoding: big5
font:
  cell: [16, 16]
  pixels: {at: 0x102, format: index1, high_bit_first: true}
  list: {at: 2, code: u16, count: u16 at 0, room: 128}
  half_advance: 8
