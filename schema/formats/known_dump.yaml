title: The settings of a sheet, in dumps/NAME.json, which CSV and XLSX have no place for
type: object
required: [version, samples]
additionalProperties: false
properties:
  version: {const: 1, description: Of this file and of its sheet.}
  set: {type: string}
  samples: {type: array, items: {type: integer}, description: 'The CRC-32 of the offset and source of some lines, by which a renamed sheet is known.'}
  encoding: {type: string}
  file: {type: string}
  base: {type: string}
  table: {type: string}
  pointers: {type: integer}
  entries: {type: array, maxItems: 0}
