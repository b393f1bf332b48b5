description: Runs a few frames and returns the emulator's frame rates and renderer statistics.
toolset: graphics
effect: run
errors: [CAPTURE_EMPTY]
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output:
  type: object
  required: [fps, vblanks_per_second, info, timing, text]
  properties:
    fps: {type: number}
    vblanks_per_second: {type: number}
    info: {type: object, additionalProperties: {type: string}}
    timing: {$ref: '#/$defs/FrameTimes'}
    text: {type: string}
