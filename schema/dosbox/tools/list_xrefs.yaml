description: The references that were noted to or from an address.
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
    direction: {type: string, enum: [to, from, both], default: to}
    session_id: {type: string}
output:
  type: object
  required: [address, xrefs]
  properties:
    address: {type: string}
    xrefs: {type: array, items: {$ref: '#/$defs/Xref'}}
