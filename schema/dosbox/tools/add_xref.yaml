description: Notes that one address refers to another.
prefixed: false
toolset: analysis
effect: control
errors: []
examples:
  - {from_address: '1234:0100', to_address: '1234:0200'}
input:
  type: object
  required: [from_address, to_address]
  properties:
    from_address: {$ref: '#/$defs/Address'}
    to_address: {$ref: '#/$defs/Address'}
    kind: {$ref: '#/$defs/XrefKind', description: default call}
    session_id: {type: string}
output: {$ref: '#/$defs/Xref'}
