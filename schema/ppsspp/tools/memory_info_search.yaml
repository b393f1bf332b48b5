description: 'Searches the emulator''s memory tags: allocations, file reads (IoRead), textures.'
toolset: analysis
effect: read
errors: []
examples:
  - {match: IoRead}
input:
  type: object
  required: [match]
  properties:
    match: {type: string, maxLength: 256}
    address: {$ref: '#/$defs/Address'}
    end: {$ref: '#/$defs/Address'}
    type: {type: string, maxLength: 32, description: 'alloc, suballoc, write or texture'}
    session_id: {type: string}
output:
  type: object
  required: [regions, count, text, truncated]
  properties:
    regions: {type: array, items: {$ref: '#/$defs/MemoryTag'}}
    count: {type: integer, format: uint32}
    text: {type: string}
    truncated: {type: boolean}
