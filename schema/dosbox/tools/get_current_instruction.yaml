description: The instruction at which the game is stopped.
prefixed: false
toolset: analysis
effect: read
errors: [DEBUGGER_NOT_STOPPED]
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output: {$ref: '#/$defs/Code'}
