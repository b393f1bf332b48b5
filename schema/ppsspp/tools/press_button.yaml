description: >-
  Holds a button until the game has read it, or for exactly duration frames. A paused game is paused again. The screen
  reacts a frame or more later.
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
    duration: {type: integer, format: uint32, minimum: 0, maximum: 18000, default: 1, x-tell-absence: true,
      description: omit to wait for the game}
    session_id: {type: string}
output:
  type: object
  required: [button, duration, frame]
  properties:
    button: {$ref: '#/$defs/Button'}
    duration: {type: integer, format: uint32, description: Frames it was held.}
    read: {type: boolean, description: The game read the pad while it was down.}
    frame: {type: integer, format: uint64, description: Vblanks since boot.}
    stop: {$ref: '#/$defs/Stop', description: Present if something ended the run early.}
