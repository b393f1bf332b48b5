description: >-
  Stops after a byte has changed, and names the instruction that wrote it. The game is much slower meanwhile.
prefixed: false
toolset: core
effect: control
errors: [BREAKPOINT_ALREADY_EXISTS]
examples:
  - {address: '1234:0100'}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    length: {type: integer, format: uint32, minimum: 1, maximum: 512, default: 1}
    condition: {type: string, maxLength: 1000}
    session_id: {type: string}
output: {$ref: '#/$defs/Breakpoint'}
