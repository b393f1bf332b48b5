description: Memory regions and loaded modules.
toolset: analysis
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output:
  type: object
  required: [ranges, mapping, text]
  properties:
    ranges: {type: array, items: {$ref: '#/$defs/MemoryRegion'}}
    mapping: {type: object, additionalProperties: {type: string}}
    text: {type: string}
