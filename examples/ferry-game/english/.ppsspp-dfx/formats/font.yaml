files: DATA.AFS/2
encoding: cp932
font:
  cell: [16, 16]
  pixels: {at: 0x410, format: index4, width: 256, palette: 0x10}
  list: {at: 0x50, code: u16, count: u32 at 4, room: 320}
  widths: {at: 0x2D0, width: u8}
  keep: ？
