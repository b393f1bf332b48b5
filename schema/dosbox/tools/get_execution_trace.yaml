description: The instructions of one trace, each with the registers before it.
prefixed: false
toolset: analysis
effect: read
errors: [TRACE_NOT_FOUND]
examples:
  - {trace_id: 1}
input:
  type: object
  required: [trace_id]
  properties:
    trace_id: {type: integer, format: uint32}
    session_id: {type: string}
output:
  type: object
  required: [trace_id, trigger, before, after, complete_after, dropped_instruction_count]
  properties:
    trace_id: {type: integer, format: uint32}
    trigger: {$ref: '#/$defs/Trigger'}
    before: {type: array, items: {$ref: '#/$defs/TracedInstruction'}}
    after: {type: array, items: {$ref: '#/$defs/TracedInstruction'}}
    complete_after: {type: boolean}
    dropped_instruction_count: {type: integer, format: uint32}
