description: Which disc file and offset the bytes at an address came from, and how sure that is.
toolset: text
effect: read
errors: []
examples:
  - {address: '0x0880530C'}
input:
  type: object
  required: [address]
  properties:
    address: {$ref: '#/$defs/Address'}
    size: {type: integer, format: uint32, minimum: 4, maximum: 4096, default: 32, description: bytes to compare}
    session_id: {type: string}
output:
  type: object
  required: [address, method, confidence, candidates, note]
  properties:
    address: {$ref: '#/$defs/Hex'}
    file: {type: string}
    offset: {$ref: '#/$defs/Hex'}
    sector: {type: integer, format: uint64}
    method: {type: string, enum: [none, read_tag, sector_tag, executable, content]}
    confidence: {type: string, enum: [none, certain, likely, ambiguous]}
    candidates: {type: array, items: {$ref: '#/$defs/DiscPlace'}}
    note: {type: string}
