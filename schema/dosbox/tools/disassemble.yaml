description: Instructions from an address, with their labels and comments. Numbers are hex.
prefixed: false
toolset: core
effect: read
errors: []
examples:
  - {address: '1234:0100', count: 10}
input:
  type: object
  required: [address, count]
  properties:
    address: {$ref: '#/$defs/Address'}
    count: {type: integer, format: uint32, minimum: 1, maximum: 1000}
    session_id: {type: string}
output:
  type: object
  required: [result]
  properties:
    result: {type: array, items: {$ref: '#/$defs/Code'}}
