description: The program counter, its instruction and the frame number. A running game keeps running.
toolset: core
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output:
  type: object
  required: [pc, trust_level, instruction, paused, ticks, frame]
  properties:
    pc: {$ref: '#/$defs/Hex'}
    trust_level: {$ref: '#/$defs/TrustLevel'}
    symbol: {type: string}
    instruction: {type: string}
    paused: {type: boolean}
    ticks: {type: integer, format: uint64}
    frame: {type: integer, format: uint64}
