version: 1
font: font
table: fitted-cp932
wide: false
draw:
- face: sans
  size: 14
  baseline: 13
  outline: false
  by_hand: false
  characters: ' !'',.?ABCDEFGHIKLMPRSTUWYabcdefghiklmnopqrstuvwxyé'
dropped: ''
