description: Progress and result of a background job.
toolset: core
effect: read
errors: [BATCH_NOT_FOUND]
examples:
  - {batch_id: job-1}
input:
  type: object
  required: [batch_id]
  properties:
    batch_id: {type: string}
output:
  type: object
  required: [batch_id, session_id, status, executed, total, error, result, retention_jobs]
  properties:
    batch_id: {type: string}
    session_id: {type: string}
    status: {$ref: '#/$defs/JobStatus'}
    executed: {type: integer, format: uint64}
    total: {type: integer, format: uint64}
    frame: {type: integer, format: uint64, description: How far the job has run the game.}
    error: {type: string}
    result: {anyOf: [{$ref: '#/$defs/JobResult'}, {type: 'null'}]}
    retention_jobs: {type: integer, format: uint32}
