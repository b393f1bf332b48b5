description: Lists background jobs.
toolset: input
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties: {}
output:
  type: object
  required: [jobs, retention_jobs]
  properties:
    jobs: {type: array, items: {$ref: '#/$defs/Job'}}
    retention_jobs: {type: integer, format: uint32}
