files: [DATA.AFS/0/*, ITEMS.DAT, CREDITS.TXT]
box: {font: font, width: 432, lines: 3, line_height: 20}
