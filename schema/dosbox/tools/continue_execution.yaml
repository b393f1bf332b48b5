description: Lets the game run, and returns at once. dosbox_wait_frames runs it and waits.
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
