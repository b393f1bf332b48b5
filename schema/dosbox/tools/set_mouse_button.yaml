description: Presses or releases a mouse button.
prefixed: false
toolset: input
effect: control
errors: []
examples:
  - {button: 0, pressed: true}
input:
  type: object
  required: [button, pressed]
  properties:
    button: {type: integer, format: uint32, minimum: 0, maximum: 2, description: '0 left, 1 right, 2 middle'}
    pressed: {type: boolean}
    session_id: {type: string}
output: {$ref: '#/$defs/Input'}
