files: 'PSP_GAME/USRDIR/ITEMS.DAT'
encoding: cp932
table:
  magic: 'ITM0'
  start: 0x8
  count: u32 at 0x4
  stride: 160
  offset: [u16 at 0x4, u16 at 0x6]
