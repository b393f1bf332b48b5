files: 'PSP_GAME/USRDIR/CREDITS.TXT'
encoding: 'cp932'
table:
  start: 0x0
  align: 4
