description: >-
  Runs for emulated frames (70 a second in most modes) and stops. A breakpoint, a watch or the program's exit ends it
  early, and reason says which. A condition is tried after each frame, such as word[score] > 5 && al == 0x1B.
toolset: core
effect: run
errors: []
examples:
  - {frames: 70}
input:
  type: object
  required: [frames]
  properties:
    frames: {type: integer, format: uint32, minimum: 0, maximum: 252000}
    until: {type: string, maxLength: 1000, description: stop once this holds}
    until_text: {type: string, maxLength: 200, description: stop once the text screen has this}
    session_id: {type: string}
output:
  type: object
  required: [frames, exact, reason, status]
  properties:
    frames: {type: integer, format: uint32, description: Those that passed.}
    exact: {type: boolean, description: False if some were counted by the clock.}
    reason: {$ref: '#/$defs/Reason'}
    condition_met: {type: boolean}
    status: {$ref: '#/$defs/Status'}
