description: Chooses what the file log keeps. It is on from the start.
prefixed: false
toolset: analysis
effect: control
errors: []
examples:
  - {enabled: true, path_globs: ['*.DAT']}
input:
  type: object
  required: [enabled]
  properties:
    enabled: {type: boolean}
    operations: {type: array, items: {$ref: '#/$defs/FileOperation'}, maxItems: 5}
    path_globs: {type: array, items: {type: string}, maxItems: 64}
    include_failed: {type: boolean, default: true}
    max_events: {type: integer, format: uint32, minimum: 100, maximum: 100000, default: 10000}
    session_id: {type: string}
output:
  type: object
  required: [enabled, max_events]
  properties:
    enabled: {type: boolean}
    max_events: {type: integer, format: uint32}
