description: Presses and releases a mouse button.
prefixed: false
toolset: input
effect: control
errors: []
examples:
  - {button: 0}
input:
  type: object
  required: [button]
  properties:
    button: {type: integer, format: uint32, minimum: 0, maximum: 2, description: '0 left, 1 right, 2 middle'}
    session_id: {type: string}
output: {$ref: '#/$defs/Input'}
