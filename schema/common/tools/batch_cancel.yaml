description: Cancels a background job and waits until it has cleaned up.
toolset: core
effect: control
errors: [BATCH_NOT_FOUND, BATCH_ALREADY_FINISHED]
examples:
  - {batch_id: job-1}
input:
  type: object
  required: [batch_id]
  properties:
    batch_id: {type: string}
output:
  type: object
  required: [batch_id, status, note]
  properties:
    batch_id: {type: string}
    status: {$ref: '#/$defs/JobStatus'}
    note: {type: string}
