description: >-
  Bytes of the VGA's planes, and its registers. A stock DOSBox-X cannot show the latches, and this overwrites them.
prefixed: false
toolset: graphics
effect: read
errors: []
examples:
  - {regions: [{plane: 0, offset: '0', length: 80}]}
input:
  type: object
  required: [regions]
  properties:
    regions: {type: array, items: {$ref: '#/$defs/PlaneRequest'}, maxItems: 64}
    session_id: {type: string}
output:
  type: object
  required: [layout, plane_size_bytes, latch, registers, regions]
  properties:
    layout: {type: string}
    plane_size_bytes: {type: integer, format: uint32}
    latch: {anyOf: [{type: string}, {type: 'null'}]}
    registers: {type: object, additionalProperties: {type: array, items: {type: string}}}
    regions: {type: array, items: {$ref: '#/$defs/PlaneRegion'}}
