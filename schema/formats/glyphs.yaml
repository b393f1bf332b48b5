title: The glyphs that builds draw into a font, in glyphs/NAME.yaml
type: object
required: [font, table, draw]
additionalProperties: false
properties:
  version: {const: 1}
  font: {type: string, description: The name of its description.}
  table: {type: string, description: The table that has their codes.}
  wide: {type: boolean, description: ASCII has codes of two bytes.}
  dropped: {type: string, description: 'The codes, in hex, whose entries a list gives up.'}
  draw:
    type: array
    items:
      type: object
      required: [face, size, baseline, characters]
      additionalProperties: false
      properties:
        face: {type: string}
        size: {type: integer, minimum: 1, maximum: 1024}
        baseline: {type: integer, minimum: -1024, maximum: 1024, description: The rows of a cell that lie above it.}
        outline: {type: boolean}
        by_hand: {type: boolean, description: They stay whether or not a translation has them.}
        characters: {type: string}
