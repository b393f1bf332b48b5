description: >-
  Holds a button for exactly duration frames, then releases it. A paused game is paused again. The screen reacts a frame
  or more later.
toolset: core
effect: run
errors: []
examples:
  - {button: cross, duration: 2}
input:
  type: object
  required: [button]
  properties:
    button: {$ref: '#/$defs/Button'}
    duration: {type: integer, format: uint32, minimum: 0, maximum: 18000, default: 1}
    session_id: {type: string}
output:
  type: object
  required: [button, duration, frame]
  properties:
    button: {$ref: '#/$defs/Button'}
    duration: {type: integer, format: uint32, description: Frames it was held.}
    frame: {type: integer, format: uint64, description: Vblanks since boot.}
    stop: {$ref: '#/$defs/Stop', description: Present if something ended the run early.}
