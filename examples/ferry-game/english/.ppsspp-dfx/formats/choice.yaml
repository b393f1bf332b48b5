files: DATA.AFS/0/*
box: {font: font, only: [op 0x02], width: 420, lines: 1}
