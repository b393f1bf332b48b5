description: Runs one instruction, and the whole of a call, interrupt, loop or repeat.
prefixed: false
toolset: core
effect: run
errors: [ALREADY_RUNNING]
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output: {$ref: '#/$defs/Status'}
