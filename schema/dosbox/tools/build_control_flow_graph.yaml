description: The blocks of code that can be reached from an address, by direct jumps and calls.
prefixed: false
toolset: analysis
effect: read
errors: []
examples:
  - {start_address: '1234:0100'}
input:
  type: object
  required: [start_address]
  properties:
    start_address: {$ref: '#/$defs/Address'}
    max_blocks: {type: integer, format: uint32, minimum: 1, maximum: 4096, default: 64}
    max_instructions_per_block: {type: integer, format: uint32, minimum: 1, maximum: 4096, default: 64}
    session_id: {type: string}
output:
  type: object
  required: [blocks, truncated]
  properties:
    blocks: {type: object, additionalProperties: {$ref: '#/$defs/Block'}}
    truncated: {type: boolean}
