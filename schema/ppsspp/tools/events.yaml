description: >-
  What happened since a cursor: stops, log-only hits, module loads, game output, crashes, when the game sampled a press,
  and file I/O once watched.
toolset: core
effect: read
errors: []
examples:
  - {watch: [io]}
input:
  type: object
  properties:
    cursor: {type: integer, format: uint64, default: 0}
    kinds: {type: array, items: {$ref: '#/$defs/EventKind'}, maxItems: 8}
    contains: {type: string, maxLength: 256}
    limit: {type: integer, format: uint32, minimum: 1, maximum: 1000, default: 50}
    watch: {type: array, items: {$ref: '#/$defs/Tap'}, maxItems: 2, description: what to record from now
        on}
    unwatch: {type: array, items: {$ref: '#/$defs/Tap'}, maxItems: 2}
    session_id: {type: string}
output:
  type: object
  required: [events, cursor, dropped, truncated, watching]
  properties:
    events: {type: array, items: {$ref: '#/$defs/Event'}}
    cursor: {type: integer, format: uint64}
    dropped: {type: integer, format: uint64}
    truncated: {type: boolean}
    watching: {type: array, items: {$ref: '#/$defs/Tap'}}
