description: The project's addresses.yaml. Its names work as addresses.
toolset: project
effect: read
errors: []
examples:
  - {section: known_functions}
input:
  type: object
  properties:
    section: {type: string, maxLength: 256}
output:
  type: object
  required: [sections, count, section_filter]
  properties:
    sections: {type: object, additionalProperties: {$ref: '#/$defs/Section'}}
    count: {type: integer, format: uint32}
    section_filter: {anyOf: [{type: string}, {type: 'null'}]}
