description: 'Snapshots a range (default: all user RAM), then lists the bytes that changed.'
toolset: analysis
effect: read
errors: []
examples:
  - {action: snapshot}
input:
  type: object
  required: [action]
  properties:
    action: {type: string, enum: [snapshot, compare, drop, list]}
    start: {$ref: '#/$defs/Address'}
    end: {$ref: '#/$defs/Address'}
    address: {$ref: '#/$defs/Address'}
    size: {type: integer, format: uint32, minimum: 1, maximum: 67108864}
    handle: {type: string}
    session_id: {type: string}
output:
  type: object
  required: [changes, handles]
  properties:
    handle: {type: string}
    start: {$ref: '#/$defs/Hex'}
    size_bytes: {type: integer, format: uint32}
    checksum: {type: string}
    changed_count: {type: integer, format: uint32}
    truncated: {type: boolean}
    changes: {type: array, items: {$ref: '#/$defs/ByteChange'}}
    dropped: {type: boolean}
    handles: {type: array, items: {$ref: '#/$defs/Snapshot'}}
    count: {type: integer, format: uint32}
    max_snapshots: {type: integer, format: uint32}
