description: The last 100 traces.
prefixed: false
toolset: analysis
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    limit: {type: integer, format: uint32, minimum: 1, maximum: 100, default: 100}
    after_trace_id: {type: integer, format: uint32}
    session_id: {type: string}
output:
  type: object
  required: [traces, dropped_traces]
  properties:
    traces: {type: array, items: {$ref: '#/$defs/TraceSummary'}}
    dropped_traces: {type: integer, format: uint32}
