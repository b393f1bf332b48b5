description: 'Who refers to an address: calls, branches, pointer words and lui pairs.'
toolset: text
effect: read
errors: []
examples:
  - {address: '0x088052C4'}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    size: {type: integer, format: uint32, minimum: 1, maximum: 1048576, default: 1}
    base: {$ref: '#/$defs/Address', description: also find offsets from here}
    max_results: {type: integer, format: uint32, minimum: 1, maximum: 1000, default: 50}
    session_id: {type: string}
output:
  type: object
  required: [address, references, count, truncated]
  properties:
    address: {$ref: '#/$defs/Hex'}
    references: {type: array, items: {$ref: '#/$defs/Reference'}}
    count: {type: integer, format: uint32}
    truncated: {type: boolean}
