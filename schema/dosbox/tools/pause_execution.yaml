description: Stops the running game, and says where.
prefixed: false
toolset: core
effect: control
errors: [ALREADY_STOPPED]
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output: {$ref: '#/$defs/Status'}
