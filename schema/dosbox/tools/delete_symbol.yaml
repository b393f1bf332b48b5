description: Removes the name of an address.
prefixed: false
toolset: analysis
effect: control
errors: []
examples:
  - {address: '1234:0100'}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    session_id: {type: string}
output:
  type: object
  required: [address, deleted]
  properties:
    address: {type: string}
    deleted: {type: boolean}
