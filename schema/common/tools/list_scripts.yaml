description: Lists the project's scripts.
toolset: project
effect: read
errors: [MANIFEST_ERROR]
examples:
  - {}
input:
  type: object
  properties:
    category: {type: string, maxLength: 256}
output:
  type: object
  required: [scripts, count, category]
  properties:
    scripts: {type: array, items: {$ref: '#/$defs/Script'}}
    count: {type: integer, format: uint32}
    category: {anyOf: [{type: string}, {type: 'null'}]}
