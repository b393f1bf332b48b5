description: The name of an address.
prefixed: false
toolset: analysis
effect: read
errors: []
examples:
  - {address: '1234:0100'}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    session_id: {type: string}
output: {$ref: '#/$defs/Symbol'}
