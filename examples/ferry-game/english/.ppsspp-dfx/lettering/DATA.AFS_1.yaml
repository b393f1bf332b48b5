version: 1
labels:
- x: 16
  y: 0
  width: 224
  fill: rows
  text: The Night Ferry
  face: bold
  colour: '#FFF7FF'
