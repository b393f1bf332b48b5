description: >-
  The files that the game has opened, read and written, with each buffer and caller. With address, only the reads that
  reached it, and the file and offset that lie behind it. An event takes some 400 bytes, so give a limit.
prefixed: false
toolset: core
effect: read
errors: []
examples:
  - {operation: read}
input:
  type: object
  properties:
    limit: {type: integer, format: uint32, minimum: 1, maximum: 1000, default: 1000}
    after_event_id: {type: integer, format: uint32}
    operation: {$ref: '#/$defs/FileOperation'}
    path_glob: {type: string, maxLength: 256}
    address: {$ref: '#/$defs/Address'}
    session_id: {type: string}
output:
  type: object
  required: [events, dropped_events, truncated]
  properties:
    events: {type: array, items: {$ref: '#/$defs/FileEvent'}}
    dropped_events: {type: integer, format: uint32}
    truncated: {type: boolean}
    origin: {$ref: '#/$defs/Origin'}
