description: Holds the analog stick; 128 is the centre, y=255 is up.
toolset: input
effect: control
errors: []
examples:
  - {x: 255, y: 128}
input:
  type: object
  required: [x, y]
  properties:
    x: {type: integer, format: uint32, minimum: 0, maximum: 255}
    y: {type: integer, format: uint32, minimum: 0, maximum: 255}
    session_id: {type: string}
output:
  type: object
  required: [x, y]
  properties:
    x: {type: integer, format: uint32}
    y: {type: integer, format: uint32}
