files: STORY.DAT
box: {font: font, width: 288, lines: 3, line_height: 18}
