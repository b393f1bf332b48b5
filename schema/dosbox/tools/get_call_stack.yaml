description: >-
  The callers, near and far, by the chain of BP. For code that keeps none, likely_returns has the words of the stack
  that follow a call.
prefixed: false
toolset: analysis
effect: read
errors: [DEBUGGER_NOT_STOPPED]
examples:
  - {}
input:
  type: object
  properties:
    max_frames: {type: integer, format: uint32, minimum: 1, maximum: 1000, default: 32}
    session_id: {type: string}
output:
  type: object
  required: [frames, likely_returns, truncated]
  properties:
    frames: {type: array, items: {$ref: '#/$defs/StackFrame'}}
    likely_returns: {type: array, items: {type: string}}
    truncated: {type: boolean}
