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
    compact: {type: boolean, default: false, description: 'as text: 300 here, all in file_path'}
    session_id: {type: string}
output:
  type: object
  required: [address, count, instructions, truncated]
  properties:
    address: {$ref: '#/$defs/Hex'}
    count: {type: integer, format: uint32}
    instructions: {type: array, items: {$ref: '#/$defs/Instruction'}}
    text: {type: string}
    file_path: {type: string}
    truncated: {type: boolean}
    next: {$ref: '#/$defs/Hex'}
