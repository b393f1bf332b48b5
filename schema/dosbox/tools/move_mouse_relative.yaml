description: Moves the mouse by so many of the driver's units.
prefixed: false
toolset: input
effect: control
errors: []
examples:
  - {dx: 10, dy: 0}
input:
  type: object
  required: [dx, dy]
  properties:
    dx: {type: number}
    dy: {type: number}
    session_id: {type: string}
output: {$ref: '#/$defs/Input'}
