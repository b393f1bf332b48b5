files: 'PSP_GAME/USRDIR/DATA.AFS/0/*.bin'
compression:
  magic: 'LZF'
  header: 8
  size: u32 at 0x4
  lzss:
    flags: u8
    high_bit_first: true
    literal_flag: 0
    match: lllllDDD dddddddd
    min_length: 2
    min_distance: 1
