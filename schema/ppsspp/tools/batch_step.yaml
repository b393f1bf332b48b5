description: >-
  Plays a scene in one call. Steps: press(button,duration), wait(frames), hold(buttons), analog(x,y), until(expression,frames),
  cpu_step(mode,count), state_probe(names,samples), screenshot. Use background past 40 s, then batch_status.
toolset: core
effect: control
errors: [STEP_INVALID, BATCH_BUDGET_EXCEEDED, BATCH_STEP_FAILED]
examples:
  - {steps: [{type: press, button: cross}, {type: wait, frames: 2}, {type: screenshot}]}
input:
  type: object
  required: [steps]
  properties:
    steps: {type: array, items: {$ref: '#/$defs/BatchItem'}, maxItems: 1000}
    on_failure: {type: string, enum: [continue, abort], default: continue}
    background: {type: boolean, default: false}
    session_id: {type: string}
output:
  type: object
  required: [action, total, executed, succeeded, failed, skipped, recording_mode, results, aborted, abort_reason]
  properties:
    action: {type: string, enum: [run, submitted]}
    total: {type: integer, format: uint32}
    executed: {type: integer, format: uint32}
    succeeded: {type: integer, format: uint32}
    failed: {type: integer, format: uint32}
    skipped: {type: integer, format: uint32}
    recording_mode: {type: boolean}
    results: {type: array, items: {$ref: '#/$defs/BatchResult'}}
    aborted: {type: boolean}
    abort_reason: {type: string}
    batch_id: {type: string}
    session_id: {type: string}
    estimated_s: {type: number}
    hint: {type: string}
