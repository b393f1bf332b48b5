files: 'PSP_GAME/USRDIR/DATA.AFS/0'
archive:
  magic: 'PAK1'
  start: 0x8
  count: u32 at 0x4
  stride: 24
  offset: u32 at 0x10
  size: u32 at 0x14
  name: {at: 0, size: 16}
