description: Disassembles instructions, with symbol names.
toolset: core
effect: read
errors: []
examples:
  - {address: '0x08804000', count: 4}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    count: {type: integer, format: uint32, minimum: 1, maximum: 100000, default: 10, description: cut at 100}
    session_id: {type: string}
output:
  type: object
  required: [address, count, instructions, truncated]
  properties:
    address: {$ref: '#/$defs/Hex'}
    count: {type: integer, format: uint32}
    instructions: {type: array, items: {$ref: '#/$defs/Instruction'}}
    truncated: {type: boolean}
    next: {$ref: '#/$defs/Hex'}
