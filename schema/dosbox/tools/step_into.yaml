description: Runs one instruction. A call of DOS or the BIOS is one step.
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
