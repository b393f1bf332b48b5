description: >-
  Moves the CPU and says where and why it stopped. into and over take a branch with its delay slot. A breakpoint on the
  way ends the move. reset reboots and keeps breakpoints.
toolset: core
effect: run
effect_by_action: {pause: control}
errors: [STEP_NO_ADVANCE, STEP_OUT_ERROR, BOOT_TIMEOUT, PORT_CONFLICT]
examples:
  - {action: over, count: 3}
input:
  type: object
  required: [action]
  x-needs: {run_until: [address]}
  properties:
    action: {type: string, enum: [into, over, out, pause, resume, reset, run_until, next_hle]}
    address: {$ref: '#/$defs/Address'}
    count: {type: integer, format: uint32, minimum: 1, maximum: 1000, default: 1}
    timeout_s: {type: number, minimum: 0, maximum: 3600, default: 10.0}
    session_id: {type: string}
output:
  type: object
  required: [action, address, pc, ticks, reason, related_address, instruction, frame, steps]
  properties:
    action: {x-echo: action}
    address: {$ref: '#/$defs/Hex'}
    pc: {$ref: '#/$defs/Hex'}
    ticks: {type: integer, format: uint64}
    reason: {$ref: '#/$defs/StopReason'}
    related_address: {$ref: '#/$defs/Hex'}
    symbol: {type: string}
    instruction: {type: string}
    frame: {type: integer, format: uint64}
    steps: {type: integer, format: uint32, description: Moves completed.}
