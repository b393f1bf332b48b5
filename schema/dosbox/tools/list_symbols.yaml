description: All the names that this game's addresses were given.
prefixed: false
toolset: analysis
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output:
  type: object
  required: [symbols]
  properties:
    symbols: {type: array, items: {$ref: '#/$defs/Symbol'}}
