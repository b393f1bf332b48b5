description: Removes a breakpoint or a watch. The others keep their ids.
prefixed: false
toolset: core
effect: control
errors: [BREAKPOINT_NOT_FOUND]
examples:
  - {breakpoint_id: 0}
input:
  type: object
  required: [breakpoint_id]
  properties:
    breakpoint_id: {type: integer, format: uint32}
    session_id: {type: string}
output:
  type: object
  required: [id, deleted]
  properties:
    id: {type: integer, format: uint32}
    deleted: {type: boolean}
