description: >-
  Plays a scene in one call. Steps: key(key), text(text), wait(frames), until(frames, expression or text),
  click(x,y,button), screenshot, screen_text. Input arrives during the waits. Use background past 40 s, then
  batch_status.
toolset: core
effect: control
errors: [STEP_INVALID, BATCH_BUDGET_EXCEEDED, BATCH_STEP_FAILED]
examples:
  - {steps: [{type: key, key: enter}, {type: wait, frames: 5}, {type: screenshot}]}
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
  required: [total, succeeded, failed, skipped, results]
  properties:
    total: {type: integer, format: uint32}
    succeeded: {type: integer, format: uint32}
    failed: {type: integer, format: uint32}
    skipped: {type: integer, format: uint32}
    results: {type: array, items: {$ref: '#/$defs/BatchResult'}}
    abort_reason: {type: string}
    batch_id: {type: string}
