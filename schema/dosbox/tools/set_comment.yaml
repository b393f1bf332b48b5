description: Keeps a comment on an address. An empty one removes it.
prefixed: false
toolset: analysis
effect: control
errors: []
examples:
  - {address: '1234:0100', text: Draws one glyph.}
input:
  type: object
  required: [address, text]
  properties:
    address: {$ref: '#/$defs/Address'}
    text: {type: string, maxLength: 4096}
    session_id: {type: string}
output: {$ref: '#/$defs/Comment'}
