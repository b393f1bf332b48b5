description: >-
  Finds a pattern, a text or a number in memory. To find a variable, give value (or op any), play, and call again with
  scan_handle and an op or a new value.
prefixed: false
toolset: core
effect: read
errors: [TEXT_UNENCODABLE]
examples:
  - {start_address: '0000:0000', length: 655360, text: SCORE}
input:
  type: object
  x-needs: {'*': [pattern|text|value|op|scan_handle]}
  properties:
    start_address: {$ref: '#/$defs/Address', description: 'default 0000:0000'}
    length: {type: integer, format: uint32, minimum: 1, maximum: 67108864, default: 655360}
    pattern: {type: array, items: {type: string, maxLength: 18, x-integer-as-hex: true, x-null-as: '??'}, maxItems: 4096, description: 'bytes, with ?? for any'}
    text: {type: string, maxLength: 4096}
    encoding: {type: string, maxLength: 256, description: 'of text, default cp437'}
    case_sensitive: {type: boolean, default: true}
    max_matches: {type: integer, format: uint32, minimum: 1, maximum: 100000, default: 1000}
    value: {type: number}
    width: {type: integer, format: uint32, minimum: 1, maximum: 4, default: 2, description: 'of a value, in bytes'}
    op: {type: string, enum: [eq, ne, lt, gt, changed, unchanged, increased, decreased, any]}
    scan_handle: {type: string, maxLength: 40}
    session_id: {type: string}
output:
  type: object
  required: [matches, scanned_bytes, unreadable_regions, truncated]
  properties:
    matches: {type: array, items: {type: string}}
    scanned_bytes: {type: integer, format: uint32}
    unreadable_regions: {type: array, items: {$ref: '#/$defs/Gap'}}
    truncated: {type: boolean}
    scan_handle: {type: string}
    count: {type: integer, format: uint32, description: Of the candidates that are left.}
    candidates: {type: array, items: {$ref: '#/$defs/Candidate'}}
