description: >-
  Runs exactly this many emulated frames (60 a second). A paused game is paused again; a breakpoint ends the wait. Past
  40 s of real time, use a background batch.
toolset: core
effect: run
errors: []
examples:
  - {frames: 60}
input:
  type: object
  required: [frames]
  properties:
    frames: {type: integer, format: uint32, minimum: 0, maximum: 216000}
    until: {type: string, maxLength: 1000, description: stop early once this expression holds}
    interval: {type: number, description: ignored}
    session_id: {type: string}
output:
  type: object
  required: [frames, elapsed_s, frame]
  properties:
    frames: {type: integer, format: uint32, description: Frames that passed.}
    elapsed_s: {type: number}
    condition_met: {type: boolean}
    frame: {type: integer, format: uint64, description: Vblanks since boot.}
    stop: {$ref: '#/$defs/Stop', description: Present if something ended the run early.}
