description: Whether the game runs and, if it is stopped, why and where, with its registers.
prefixed: false
toolset: core
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output: {$ref: '#/$defs/Status'}
